# The exceptions' constructors and readers. The VM sets the same hidden variables on those that it raises itself.
class Exception
  def self.exception(...) = new(...)

  def initialize(message = nil, *)
    @message = message
  end

  def exception(message = self) = __identical?(message, self) ? self : clone(freeze: false).__with_message(message)

  def __with_message(message)
    @message = message
    self
  end

  def __message = @message
  def to_s = @message.nil? ? __class_name_of(self) : __text_of(@message)
  def message = __text_of(self.to_s)
  def __text_of(object) = String === object ? object : "#{object}"
  def cause = @cause

  def inspect
    text = "#{self}"
    return __class_name_of(self) if text.empty?

    text.include?("\n") ? "#<#{__class_name_of(self)}:#{text.inspect}>" : "#<#{__class_name_of(self)}: #{text}>"
  end

  def ==(other)
    __identical?(self, other) ||
      (Exception === other && self.class == other.class && @message == other.__message && backtrace == other.backtrace)
  end
end

class NameError
  def initialize(message = nil, name = nil, receiver: (no_receiver = true))
    @message = message
    @name = name
    @receiver = receiver unless no_receiver
  end

  def name = @name
  def local_variables = @locals || []
  def receiver = defined?(@receiver) ? @receiver : raise(ArgumentError, "no receiver is available")
end

class NoMethodError
  def initialize(message = nil, name = nil, args = nil, private = false, **options)
    super(message, name, **options)
    @args = args
    @private_call = private
  end

  def args = @args
  def private_call? = @private_call ? true : false
end

class FrozenError
  def initialize(message = nil, receiver: (no_receiver = true))
    @message = message
    @receiver = receiver unless no_receiver
  end

  def receiver = defined?(@receiver) ? @receiver : raise(ArgumentError, "no receiver is available")
end

class KeyError
  def initialize(message = nil, receiver: (no_receiver = true), key: (no_key = true))
    @message = message
    @receiver = receiver unless no_receiver
    @key = key unless no_key
  end

  def receiver = defined?(@receiver) ? @receiver : raise(ArgumentError, "no receiver is available")
  def key = defined?(@key) ? @key : raise(ArgumentError, "no key is available")
end

class NoMatchingPatternKeyError
  def initialize(message = nil, key: (no_key = true), matchee: (no_matchee = true))
    @message = message
    @key = key unless no_key
    @matchee = matchee unless no_matchee
  end

  def key = defined?(@key) ? @key : raise(ArgumentError, "no key is available")
  def matchee = defined?(@matchee) ? @matchee : raise(ArgumentError, "no matchee is available")
end

class StopIteration
  def result = @result
end

class LocalJumpError
  def reason = @reason
  def exit_value = @exit_value
end

class UncaughtThrowError
  def tag = @tag
  def value = @value
end

class LoadError
  def path = @path
end

class SyntaxError
  def initialize(message = "compile error")
    @message = message
  end

  def path = @path
end

class SystemExit
  def initialize(*arguments)
    @status = case arguments[0]
              when true then arguments.shift && 0
              when false then arguments.shift || 1
              when Integer then arguments.shift
              else 0
              end
    @message = arguments[0]
  end

  def status = @status
  def success? = @status == 0
end

class SignalException
  def initialize(signal, name = (no_name = true))
    if (number = __try_integer(signal))
      raise ArgumentError, "invalid signal number (#{number})" unless number.between?(0, 64)

      @signo = number
      @message = no_name ? "SIG#{Signal.signame(number) || number}" : name
    else
      raise ArgumentError, "wrong number of arguments (given 2, expected 1)" unless no_name

      __initialize_by_name(signal)
    end
  end

  def signo = @signo
  def signm = message

  def __initialize_by_name(signal)
    name = Symbol === signal ? signal.name : String.try_convert(signal)
    raise ArgumentError, "bad signal type: '#{__class_name_of(signal)}'" unless name

    @message = "SIG#{name.delete_prefix("SIG")}"
    @signo = Signal.list[@message[3..]] || raise(ArgumentError, "unsupported signal '#{@message}'")
  end
end

class Interrupt
  def initialize(message = "Interrupt") = super(2, message)
end

class SystemCallError
  def initialize(*arguments)
    if instance_of?(SystemCallError)
      raise ArgumentError, "wrong number of arguments (given 0, expected 1..3)" if arguments.empty?

      arguments.unshift(nil) if Integer === arguments[0] && arguments.size == 1
      detail, @errno, function = arguments
    else
      detail, function = arguments
      @errno = self.class::Errno
    end
    @message = @errno ? __describe(__as_integer(@errno)) : "unknown error"
    detail = String.new(detail) if detail
    @message = "#{@message}#{" @ #{function}" if function} - #{detail}" if detail
  end

  def errno = @errno
end

class Thread
  class Backtrace
    class Location
      def absolute_path = __real_path_of(path)
      def inspect = to_s.inspect
    end
  end
end
