# How this runtime was built and where it is. There is no C compiler's setting here.
#
# The folders are the usual ones beside the program. Inlay itself keeps nothing in them, so they need not exist.
module RbConfig
  cpu, system = RUBY_PLATFORM.split("-", 2)
  major, minor, teeny = RUBY_VERSION.split(".")
  program = executable || "inlay"
  prefix = File.dirname(program, 2)
  libraries = File.join(prefix, "lib", "inlay")

  CONFIG = {
    "MAJOR" => major, "MINOR" => minor, "TEENY" => teeny, "PATCHLEVEL" => RUBY_PATCHLEVEL.to_s,
    "ruby_version" => "#{major}.#{minor}.0", "RUBY_PROGRAM_VERSION" => RUBY_VERSION,
    "RUBY_API_VERSION" => "#{major}.#{minor}", "RUBY_BASE_NAME" => RUBY_ENGINE,
    "ruby_install_name" => File.basename(program), "RUBY_INSTALL_NAME" => File.basename(program),
    "bindir" => File.dirname(program), "prefix" => prefix, "sysconfdir" => "/etc",
    "libdir" => File.join(prefix, "lib"), "datadir" => File.join(prefix, "share"),
    "mandir" => File.join(prefix, "share", "man"), "rubylibprefix" => libraries, "rubylibdir" => libraries,
    "archdir" => libraries, "rubyarchdir" => libraries, "sitedir" => libraries, "sitelibdir" => libraries,
    "sitearchdir" => libraries, "vendordir" => libraries, "vendorlibdir" => libraries,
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
