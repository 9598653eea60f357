# Makes Inlay the `ruby` of the programs that a tool starts, by way of a folder on PATH.
#
# The folder has links to Inlay, and a stand-in for each of the installed Ruby's own tools. It is kept from run to run,
# since a child may outlive this process or replace it.
module Inlay
  module Tools
    # Enough of a script to hold its `#!` line for Ruby, which may follow one for the shell.
    HEAD_BYTES = 1024

    class << self
      def take_over
        folder = make_folder
        link(folder)
        add_stand_ins(folder) if programs
        ENV["INLAY_STDLIB"] = RbConfig::CONFIG["rubylibdir"] if programs
        put_on_path(folder)
      end

      private

      # The installed Ruby's `bin`.
      def programs
        folder = File.expand_path("../../../bin", RbConfig::CONFIG["rubylibdir"])
        folder if File.directory?(RbConfig::CONFIG["rubylibdir"]) && File.directory?(folder)
      end

      # Each pair of an Inlay and an installed Ruby has its own.
      def make_folder
        name = "#{RbConfig.ruby}:#{programs}".each_byte.inject { |sum, byte| (sum * 257 + byte) % ((1 << 61) - 1) }
        make_private(File.join(cache, "bin-#{name.to_s(36)}"))
      end

      def cache
        home = ENV.fetch("XDG_CACHE_HOME", "")
        home = File.join(Dir.home, ".cache") unless home.start_with?("/")
        Dir.mkdir(home, 0o700) unless File.directory?(home)
        make_private(File.join(home, "inlay"))
      rescue SystemCallError, ArgumentError
        make_private(File.join(ENV.fetch("TMPDIR", "/tmp"), "inlay-#{Process.euid}"))
      end

      def make_private(folder)
        begin
          Dir.mkdir(folder, 0o700)
        rescue Errno::EEXIST
          raise Errno::EACCES, folder unless File.lstat(folder).owned? && File.writable?(folder)
        end
        folder
      end

      def link(folder)
        ["ruby", File.basename(RbConfig.ruby)].each do |name|
          File.symlink(RbConfig.ruby, File.join(folder, name))
        rescue Errno::EEXIST
          next
        end
      end

      # A stamp with the time of the installed Ruby's folder saves reading its scripts again.
      def add_stand_ins(folder)
        stamp = File.join(folder, ".stamp")
        time = File.mtime(programs).to_r.to_s
        return if File.exist?(stamp) && File.read(stamp) == time

        tools = Dir.children(programs).select { |name| ruby_script?(File.join(programs, name)) }
        Dir.glob("*", base: folder).each { |name| remove_stand_in(File.join(folder, name)) unless tools.include?(name) }
        tools.each { |name| write_stand_in(folder, name) }
        File.write(stamp, time)
      end

      def ruby_script?(file)
        return false unless File.file?(file) && File.executable?(file) && File.readable?(file)

        head = File.binread(file, HEAD_BYTES).to_s
        head.start_with?("#!") && head.match?(/^#!.*ruby/)
      end

      # Another Inlay may be running the file or writing it, so it appears whole.
      def write_stand_in(folder, name)
        return if File.symlink?(File.join(folder, name))

        draft = File.join(folder, ".#{name}.#{Process.pid}")
        File.write(draft, "#!/usr/bin/env ruby\nload($0 = #{File.join(programs, name).dump})\n", perm: 0o700)
        File.rename(draft, File.join(folder, name))
      end

      def remove_stand_in(file)
        File.delete(file) unless File.symlink?(file)
      rescue Errno::ENOENT
        nil
      end

      # It goes just ahead of the other Ruby, so that it hides nothing else.
      def put_on_path(folder)
        folders = ENV.fetch("PATH", "/usr/local/bin:/usr/bin:/bin").split(":", -1) - [folder]
        place = folders.index { |other| File.executable?(File.join(other, "ruby")) } || folders.size
        ENV["PATH"] = folders.insert(place, folder).join(":")
      end
    end
  end

  Tools.take_over
  private_constant :Tools
end
