# What RubyGems must know of Inlay. RubyGems requires this file, by the engine's name, before it reads any gem.
module Inlay
  module Gems
    # The gems that are built in, with the versions that they follow.
    BUILT_IN = {
      "base64" => "0.3.0", "benchmark" => "0.5.0", "bigdecimal" => "4.0.1", "date" => "3.5.1", "delegate" => "0.6.1",
      "digest" => "3.2.1", "english" => "0.8.1", "etc" => "1.4.6", "fcntl" => "1.3.0", "forwardable" => "1.4.0",
      "io-console" => "0.8.2", "io-nonblock" => "0.3.2", "io-wait" => "0.4.0", "json" => "2.18.0",
      "openssl" => "4.0.2", "pp" => "0.6.3", "prettyprint" => "0.2.0", "prism" => "1.8.1", "psych" => "5.3.1",
      "securerandom" => "0.4.1", "singleton" => "0.3.0", "stringio" => "3.2.0", "strscan" => "3.1.6",
      "time" => "0.4.2", "timeout" => "0.6.0", "yaml" => "0.4.0", "zlib" => "3.2.3"
    }.freeze

    # Other gems whose extension is built in or optional, with the versions of which that is true.
    WITHOUT_EXTENSION = {
      "cgi" => ">= 0", "erb" => ">= 0", "pathname" => ">= 0", "racc" => ">= 0", "sqlite3" => "~> 2.0"
    }.freeze

    def self.runs_without_extension?(spec)
      return true if BUILT_IN.key?(spec.name)

      versions = WITHOUT_EXTENSION[spec.name]
      versions ? Gem::Requirement.new(versions).satisfied_by?(spec.version) : false
    end

    def self.default_specifications
      @default_specifications ||= BUILT_IN.map do |name, version|
        Gem::Specification.new(name, version) do |spec|
          spec.summary = "#{name}, as it is built into Inlay"
          spec.authors = ["The Inlay developers"]
          spec.loaded_from = File.join(Gem.default_specifications_dir, "#{name}-#{version}.gemspec")
        end
      end
    end

    module Settings
      # The program's name has no `ruby` in it to derive a format from.
      def default_exec_format = "%s"

      # The installed Ruby's extensions are never loaded, but finding one lets the LoadError say what it is.
      def extension_api_version
        static = "#{ruby_api_version}-static"
        @extension_api_version ||=
          Dir.glob("extensions/*/#{static}", base: default_dir).empty? ? ruby_api_version : static
      end

      private

      # The standard library is not on the load path, where RubyGems would look for it.
      def default_gem_load_paths = [RbConfig::CONFIG["rubylibdir"]]
    end

    module DefaultGems
      def default_stubs(pattern = "*.gemspec")
        installed = super
        built_in = Gems.default_specifications.select { |spec| File.fnmatch?(pattern, spec.spec_name) }
        (installed + built_in).uniq(&:full_name)
      end
    end

    # An extension is of no use whether it was built or not, and a gem may well run without it.
    module NothingToBuild
      def missing_extensions? = false
      def build_extensions = nil
    end

    # Bundler ignores a gem unless this path exists. It is a folder, which nothing deletes as it would that file.
    module CountingAsBuilt
      def gem_build_complete_path = File.dirname(loaded_from)
    end

    module Installing
      # Leaves no mark that an extension is built, since the installed Ruby may share the folder.
      def build_extensions
        return super if spec.extensions.empty? || !Gems.runs_without_extension?(spec)

        FileUtils.mkdir_p(spec.extension_dir)
      end

      # An extension that is only a Rakefile may compile nothing, so that is left to run.
      def pre_install_checks
        if spec.extensions.grep_v(/rakefile|mkrf_conf/i).any? && !Gems.runs_without_extension?(spec)
          raise Gem::InstallError, "#{spec.full_name} has a C extension, which Inlay cannot build or load"
        end

        super
      end
    end

    # The installer is large, and is loaded only by the programs that install.
    module AwaitingInstaller
      private

      def const_added(name)
        super
        const_get(name).prepend(Installing) if name == :Installer && !autoload?(name)
      end
    end

    # Gems are kept by the version of the Ruby that installed them.
    installed = File.basename(RbConfig::CONFIG["rubylibdir"])
    RbConfig::CONFIG["ruby_version"] = installed if installed.match?(/\A\d/)
    # RubyGems puts an active gem just ahead of this folder, and so behind those of `-I`.
    $LOAD_PATH << RbConfig::CONFIG["sitelibdir"].dup

    Gem.singleton_class.prepend(Settings, AwaitingInstaller)
    Gem::Specification.singleton_class.prepend(DefaultGems)
    [Gem::Specification, Gem::StubSpecification].each { |kind| kind.prepend(NothingToBuild) }
    Gem::StubSpecification.prepend(CountingAsBuilt)
  end

  private_constant :Gems
end
