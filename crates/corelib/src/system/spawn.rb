# The ways to run another program, which all read `[env,] command [, *arguments] [, options]`.
module Process
  def self.spawn(*arguments) = __start(arguments, {})
  def self.exec(*arguments) = __start(arguments, { replace: true })

  def self.warmup
    GC.compact
    true
  end

  def self.__start(arguments, settings)
    options = (arguments.pop if arguments.size > 1 && !(String === arguments[-1]) && __hash_like?(arguments[-1]))
    variables = __hash_like?(arguments[0]) ? arguments.shift.to_hash : {}
    words = __command_words(arguments)
    opened = []
    descriptors = __read_options(options.to_h, settings, opened)
    mask = File.umask(settings.delete(:umask)) if settings[:umask]
    __launch(words, variables, descriptors, **settings)
  rescue SystemCallError
    __set_status(0, 127 << 8)
    raise
  ensure
    File.umask(mask) if mask
    opened&.each(&:close)
  end

  # A child leaves no status while its signal is ignored, or if a trap has waited for it first.
  def self.__wait_for_command(pid)
    wait(pid)
  rescue Errno::ECHILD
    __set_status(-1, 0) unless $?&.pid == pid
  end

  def self.__hash_like?(object) = __responds?(object, :to_hash)

  # The program, its name for itself, and its arguments.
  def self.__command_words(arguments)
    raise ArgumentError, "wrong number of arguments (given 0, expected 1+)" if arguments.empty?

    first, *rest = arguments
    if (pair = __try_array(first))
      raise ArgumentError, "wrong first argument" unless pair.size == 2

      return [File.path(pair[0]), pair[1], *rest]
    end
    command = File.path(first)
    return [command, command, *rest] unless rest.empty?

    words = command.b.split
    __needs_shell?(command.b, words[0] ||= "") ? ["/bin/sh", "sh", "-c", command] : [words[0], *words]
  end

  def self.__needs_shell?(command, first)
    shell_words = "! . : alias bg break case cd command continue do done elif else esac eval exec exit export fc fg " \
                  "fi for getopts hash if in jobs read readonly return set shift then times trap type ulimit umask " \
                  "unalias unset until wait while"
    command.count("*?{}[]<>()~&|$;'`\"\n#\\\\") > 0 || first.include?("=") || shell_words.split.include?(first)
  end

  # Moves the settings among `options` to `settings`, and returns what the child is to have under each number.
  def self.__read_options(options, settings, opened)
    descriptors = {}
    options.each do |key, value|
      case key
      when :chdir then settings[key] = File.path(value)
      when :umask, :uid, :gid then settings[key] = value
      when :pgroup then settings[key] = __process_group(value)
      when :unsetenv_others, :close_others
        __check_flag(key, value)
        settings[key] = value
      else
        resource = __resource_for(key)
        resource ? __limit(settings, resource, value) : __redirect(descriptors, key, value, opened)
      end
    end
    descriptors.transform_values { |source| __follow_child(descriptors, source) }
  end

  # The resource that an option such as `rlimit_core` names.
  def self.__resource_for(key)
    name = key.upcase if Symbol === key && key.start_with?("rlimit_") && key == key.downcase
    const_get(name) if name && constants.include?(name)
  end

  def self.__limit(settings, resource, value)
    amounts = __try_array(value) || [value]
    raise ArgumentError, "wrong exec rlimit option" unless amounts.size == 1 || amounts.size == 2

    (settings[:limits] ||= []).push(resource, amounts[0], amounts[-1])
  end

  def self.__check_flag(name, value)
    raise ArgumentError, "expected true or false as #{name}: #{value.inspect}" unless !value || value == true
  end

  def self.__process_group(value)
    return value ? 0 : nil if !value || value == true
    raise ArgumentError, "negative process group ID : #{value}" if __as_index(value) < 0

    value
  end

  def self.__redirect(descriptors, key, value, opened)
    raise ArgumentError, "wrong exec option symbol: #{key}" if Symbol === key && !%i[in out err].include?(key)
    raise ArgumentError, "wrong exec option" if String === key

    numbers = (Array === key ? key : [key]).map { |item| __descriptor_number(item) }
    source = __redirection_source(value, numbers.all? { |number| number == 1 || number == 2 }, opened)
    numbers.each do |number|
      raise ArgumentError, "fd #{number} specified twice" if descriptors.key?(number)

      descriptors[number] = source
    end
  end

  def self.__descriptor_number(item)
    number = Integer === item ? item : %i[in out err].index(item) || IO.try_convert(item)&.fileno
    number && number >= 0 ? number : raise(ArgumentError, "wrong exec redirect")
  end

  # An IO, a number, `nil` to close it, or `[number]` for whatever the child has under that.
  def self.__redirection_source(value, is_output, opened)
    case value
    when :close then nil
    when :in, :out, :err, Integer then __descriptor_number(value)
    when Symbol then raise ArgumentError, "wrong exec redirect symbol: #{value}"
    when String then __redirection_source([value, is_output ? "w" : "r"], is_output, opened)
    when Array
      return [__descriptor_number(value[1])] if value[0] == :child

      opened.push(File.new(value[0], value[1] || "r", value[2] || 0o644)).last
    else IO.try_convert(value) or raise ArgumentError, "wrong exec redirect action"
    end
  end

  def self.__follow_child(descriptors, source)
    descriptors.size.times { source = descriptors.fetch(source[0], source[0]) if Array === source }
    Array === source ? raise(ArgumentError, "cyclic child fd redirection") : source
  end

  module_function

  def wait2(...) = (pid = Process.wait(...)) && [pid, $?]
  alias waitpid2 wait2

  def waitall
    ended = []
    loop { ended << Process.wait2 }
  rescue Errno::ECHILD
    ended
  end

  def detach(pid)
    pid = __as_index(pid)
    waiter = Process::Waiter.start do
      Process.wait2(pid)[1]
    rescue Errno::ECHILD
      Process::Status.__send__(:new, pid, 0)
    end
    waiter[:pid] = pid
    waiter
  end

  def kill(signal, *pids)
    raise ArgumentError, "wrong number of arguments (given 1, expected 2+)" if pids.empty?

    number = Integer === signal ? signal : Process.__signal_number(signal)
    pids.each { |pid| Process.__signal(number.abs, number < 0 ? -__as_index(pid) : pid) }
    Thread.current.__handle_interrupts(true)
    pids.size
  end

  def self.__signal_number(signal)
    text = Symbol === signal ? signal.name : String.try_convert(signal)
    raise ArgumentError, "bad signal type #{__class_name_of(signal)}" unless text

    name = text.delete_prefix("-").delete_prefix("SIG")
    number = Signal.list[name] or raise ArgumentError, "unsupported signal 'SIG#{name}'"
    text.start_with?("-") ? -number : number
  end

  def getpgrp = Process.getpgid(0)
  def setpgrp = Process.setpgid(0, 0)
  def times = Process::Tms.new(*Process.__times)
end

module Kernel
  module_function

  def spawn(*arguments) = Process.__start(arguments, {})
  def exec(*arguments) = Process.__start(arguments, { replace: true })

  def system(*arguments)
    options = Hash === arguments[-1] && arguments.size > 1 ? arguments.pop : {}
    Process.__check_flag(:exception, options[:exception])
    begin
      pid = Process.__start([*arguments, options.except(:exception)], {})
    rescue SystemCallError
      return options[:exception] ? raise : nil
    end
    Process.__wait_for_command(pid)
    return $?.success? == true if $?.success? || !options[:exception]

    command = arguments.find { |argument| !(Hash === argument) }
    raise "Command failed with #{$?.to_s.split(" ", 3).last}: #{Array === command ? command[0] : command}"
  end

  def `(command)
    text = String.try_convert(command)
    raise TypeError, "no implicit conversion of #{__class_name_of(command)} into String" unless text

    IO.popen(text, &:read)
  end
end

class IO
  def self.popen(*arguments)
    options = arguments.size > 1 && Process.__hash_like?(arguments[-1]) ? arguments.pop.to_hash : {}
    variables = Process.__hash_like?(arguments[0]) ? arguments.shift.to_hash : {}
    unless arguments.size == 1 || arguments.size == 2
      raise ArgumentError, "wrong number of arguments (given #{arguments.size}, expected 1..2)"
    end

    io = __open_child(variables, arguments[0], arguments[1], options)
    return io unless block_given?

    if io.nil?
      yield nil
      Process.exit!(0)
    end
    begin
      yield io
    ensure
      io.close
    end
  end

  # The IO to a new child. The command "-" forks, and gives `nil` in the child.
  def self.__open_child(variables, command, mode, options)
    Process.__check_fork if command == "-"
    if (words = __try_array(command)&.dup)
      options = options.merge(words.pop) if Hash === words[-1]
      variables = variables.merge(words.shift) if Hash === words[0]
      words[0] = [words[0], words[0]] unless words.empty? || __try_array(words[0])
    end
    own = %i[mode flags encoding external_encoding internal_encoding binmode textmode invalid undef replace newline]
    io = allocate
    mode = String.try_convert(mode) || mode
    reads, writes = io.__access(mode, options.slice(*own))
    pipes = { out: (IO.pipe if reads), in: (IO.pipe.reverse if writes) }.compact
    settings = options.except(*own).merge(pipes.transform_values(&:last))
    pid = command == "-" ? __fork_onto(settings) : Process.__start([variables, *(words || [command]), settings], {})
    pid && io.__attach(pid, pipes.values.map(&:first), mode, options.slice(*own))
  ensure
    pipes&.each_value { |ends| ends.each(&:close) }
  end

  def self.__fork_onto(streams)
    pid = Process.__send__(:_fork)
    return pid unless pid == 0

    STDIN.reopen(streams[:in]) if streams[:in]
    STDOUT.reopen(streams[:out]) if streams[:out]
    STDOUT.sync = true
    nil
  end
end
