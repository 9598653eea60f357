# Users and groups, as /etc/passwd and /etc/group list them.
module Etc
  Passwd = Struct.new(:name, :passwd, :uid, :gid, :gecos, :dir, :shell)
  Group = Struct.new(:name, :passwd, :gid, :mem)

  class << self
    def getlogin = ENV["LOGNAME"] || ENV["USER"]
    def sysconfdir = "/etc"
    def systmpdir = "/tmp"

    def getpwuid(id = Process.uid) = look_up(users, :uid, number(id), "user")
    def getpwnam(name) = look_up(users, :name, text(name), "user")
    def getgrgid(id = Process.gid) = look_up(groups, :gid, number(id), "group")
    def getgrnam(name) = look_up(groups, :name, text(name), "group")

    def getpwent = (@users ||= users).shift
    def getgrent = (@groups ||= groups).shift
    def setpwent = @users = nil
    def setgrent = @groups = nil
    alias endpwent setpwent
    alias endgrent setgrent

    def passwd(&block) = block ? users.each(&block) && nil : getpwent
    def group(&block) = block ? groups.each(&block) && nil : getgrent

    private

    def rows(path) = File.readlines(path, chomp: true).grep(/\A[^#+-]/).map { |line| line.split(":", -1) }

    def users
      rows("/etc/passwd").map do |name, word, id, group, *rest|
        Passwd.new(name, word, id.to_i, group.to_i, *rest.first(3))
      end
    end

    def groups
      rows("/etc/group").map { |name, word, id, names| Group.new(name, word, id.to_i, names.to_s.split(",")) }
    end

    def look_up(entries, field, value, kind)
      entries.find { |entry| entry[field] == value } or raise ArgumentError, "can't find #{kind} for #{value}"
    end

    def number(id) = Integer.try_convert(id) || raise(TypeError, "no implicit conversion of #{id.class} into Integer")
    def text(name) = String.try_convert(name) || raise(TypeError, "no implicit conversion of #{name.class} into String")
  end
end
