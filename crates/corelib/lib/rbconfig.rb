# How this runtime was built and where it is. There is no C compiler's setting here.
#
# The folders for libraries are the installed Ruby's. The others, and all of them if there is no Ruby, are the usual ones
# beside the program. Inlay itself keeps nothing in them, so they need not exist.
module RbConfig
  cpu, system = RUBY_PLATFORM.split("-", 2)
  major, minor, teeny = RUBY_VERSION.split(".")
  program = executable || "inlay"
  prefix = File.dirname(program, 2)
  version = "#{major}.#{minor}.0"
  library = installed_library || File.join(prefix, "lib", "inlay", version)
  libraries = File.dirname(library)
  site, vendor = %w[site_ruby vendor_ruby].map { |name| File.join(libraries, name) }
  site_library, vendor_library = [site, vendor].map { |folder| File.join(folder, File.basename(library)) }
  extensions = File.join(library, RUBY_PLATFORM)

  CONFIG = {
    "MAJOR" => major, "MINOR" => minor, "TEENY" => teeny, "PATCHLEVEL" => RUBY_PATCHLEVEL.to_s,
    "ruby_version" => version, "RUBY_PROGRAM_VERSION" => RUBY_VERSION,
    "RUBY_API_VERSION" => "#{major}.#{minor}", "RUBY_BASE_NAME" => RUBY_ENGINE,
    "ruby_install_name" => File.basename(program), "RUBY_INSTALL_NAME" => File.basename(program),
    "bindir" => File.dirname(program), "prefix" => prefix, "sysconfdir" => "/etc",
    "libdir" => File.join(prefix, "lib"), "datadir" => File.join(prefix, "share"),
    "mandir" => File.join(prefix, "share", "man"), "rubylibprefix" => libraries, "rubylibdir" => library,
    "archdir" => extensions, "rubyarchdir" => extensions, "topdir" => extensions,
    "sitedir" => site, "sitelibdir" => site_library, "sitearchdir" => File.join(site_library, RUBY_PLATFORM),
    "vendordir" => vendor, "vendorlibdir" => vendor_library,
    "vendorarchdir" => File.join(vendor_library, RUBY_PLATFORM),
    "exec_prefix" => prefix, "datarootdir" => File.join(prefix, "share"),
    "ridir" => File.join(prefix, "share", "ri"), "localstatedir" => "/var",
    "UNICODE_VERSION" => "17.0.0", "UNICODE_EMOJI_VERSION" => "17.0",
    "platform" => RUBY_PLATFORM, "target" => RUBY_PLATFORM, "host_vendor" => "unknown", "target_vendor" => "unknown",
    "build_cpu" => cpu, "build_os" => system, "configure_args" => "", "CROSS_COMPILING" => "no",
    "SOEXT" => system == "darwin" ? "dylib" : "so", "LIBEXT" => "a", "OBJEXT" => "o",
    "arch" => RUBY_PLATFORM, "sitearch" => RUBY_PLATFORM, "host" => RUBY_PLATFORM, "build" => RUBY_PLATFORM,
    "host_cpu" => cpu, "host_os" => system, "target_cpu" => cpu, "target_os" => system,
    "EXEEXT" => "", "EXECUTABLE_EXTS" => "", "DLEXT" => system == "darwin" ? "bundle" : "so",
    "PATH_SEPARATOR" => File::PATH_SEPARATOR, "ENABLE_SHARED" => "no"
  }.transform_values(&:dup)
  MAKEFILE_CONFIG = CONFIG.transform_values(&:dup)
  TOPDIR = CONFIG["prefix"]
  DESTDIR = ""

  def self.ruby = File.join(CONFIG["bindir"], CONFIG["ruby_install_name"])

  def self.expand(text, config = CONFIG)
    text.replace(text.gsub(/\$[({](\w+)[)}]/) { |whole| config.fetch(Regexp.last_match(1), whole) })
  end
end

CROSS_COMPILING = nil unless defined?(CROSS_COMPILING)
