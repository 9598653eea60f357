# Changing the users and groups that the process runs as.
module Process
  # The system allows no more than this at first.
  def self.__most_groups = @most_groups || 65_536

  def self.__set_most_groups(count)
    raise ArgumentError, "maxgroups #{count} should be positive" if count <= 0

    @most_groups = [count, 65_536].min
  end

  module_function

  def maxgroups = Process.__most_groups

  def maxgroups=(count)
    Process.__set_most_groups(__as_index(count))
  end

  def uid=(user)
    Process.__set_ids(:uid, user, -1, -1)
  end

  def euid=(user)
    Process.__set_ids(:uid, -1, user, -1)
  end

  def gid=(group)
    Process.__set_ids(:gid, group, -1, -1)
  end

  def egid=(group)
    Process.__set_ids(:gid, -1, group, -1)
  end

  def groups=(groups)
    most = Process.__most_groups
    raise TypeError, "wrong argument type #{__class_name_of(groups)} (expected Array)" unless Array === groups
    raise ArgumentError, "too many groups, #{most} max" if groups.size > most

    Process.__set_groups(groups)
  end
end
