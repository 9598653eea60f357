# The system's users and groups.
module Etc
  VERSION = "1.4.6".freeze
  Passwd = Struct.new(:name, :passwd, :uid, :gid, :gecos, :dir, :shell)
  Group = Struct.new(:name, :passwd, :gid, :mem)

  class << self
    def getlogin = ENV["LOGNAME"] || ENV["USER"]
    def sysconfdir = "/etc"
    def systmpdir = "/tmp"

    def getpwuid(id = Process.uid) = user(number(id))
    def getpwnam(name) = user(text(name))
    def getgrgid(id = Process.gid) = one_group(number(id))
    def getgrnam(name) = one_group(text(name))

    def getpwent = (@users ||= users).shift
    def getgrent = (@groups ||= groups).shift
    def setpwent = @users = nil
    def setgrent = @groups = nil
    alias endpwent setpwent
    alias endgrent setgrent

    def passwd(&block) = block ? iterate(:passwd, users, &block) : getpwent
    def group(&block) = block ? iterate(:group, groups, &block) : getgrent

    private

    def iterate(list, rows, &)
      raise "parallel #{list} iteration" if (@iterating ||= []).include?(list)

      begin
        @iterating << list
        rows.each(&) && nil
      ensure
        @iterating.delete(list)
      end
    end

    def users(*key) = user_rows(*key).map { |row| Passwd.new(*row) }
    def groups(*key) = group_rows(*key).map { |row| Group.new(*row) }
    def user(key) = users(key).first || raise(ArgumentError, "can't find user for #{key}")
    def one_group(key) = groups(key).first || raise(ArgumentError, "can't find group for #{key}")

    def number(id) = Integer.try_convert(id) || raise(TypeError, "no implicit conversion of #{id.class} into Integer")
    def text(name) = String.try_convert(name) || raise(TypeError, "no implicit conversion of #{name.class} into String")
  end

  # A class that includes the module has the same functions, as private methods.
  singleton_methods.each do |name|
    private define_method(name) { |*arguments, &block| Etc.public_send(name, *arguments, &block) }
  end
end
