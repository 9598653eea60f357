# frozen_string_literal: true

module SQLite3
  private_constant :Native

  SQLITE_VERSION, SQLITE_VERSION_NUMBER = Native.version.each(&:freeze)
  SQLITE_LOADED_VERSION = SQLITE_VERSION
  SQLITE_PACKAGED_LIBRARIES = true
  SQLITE_PRECOMPILED_LIBRARIES = false

  # A string that is stored as a blob, whatever its encoding.
  class Blob < String; end

  module Constants
    # SQLite's flags for opening a database.
    module Open
      {
        READONLY: 0x1, READWRITE: 0x2, CREATE: 0x4, DELETEONCLOSE: 0x8, EXCLUSIVE: 0x10, AUTOPROXY: 0x20, URI: 0x40,
        MEMORY: 0x80, MAIN_DB: 0x100, TEMP_DB: 0x200, TRANSIENT_DB: 0x400, MAIN_JOURNAL: 0x800, TEMP_JOURNAL: 0x1000,
        SUBJOURNAL: 0x2000, SUPER_JOURNAL: 0x4000, MASTER_JOURNAL: 0x4000, NOMUTEX: 0x8000, FULLMUTEX: 0x10000,
        SHAREDCACHE: 0x20000, PRIVATECACHE: 0x40000, WAL: 0x80000
      }.each { |name, flag| const_set(name, flag) }
    end
  end

  def self.libversion = SQLITE_VERSION_NUMBER
  def self.sqlcipher? = false
  def self.threadsafe = 1

  def self.status(counter, resets = false)
    current, highwater = Native.status(counter, resets) || raise(Native.error(Native::MISUSE))
    { current:, highwater: }
  end

  module Native
    OK, BUSY, MISUSE, DONE = 0, 5, 21, 101
    # The gem's classes for SQLite's codes, from one.
    ERRORS = %w[SQL Internal Permission Abort Busy Locked Memory ReadOnly Interrupt IO Corrupt NotFound Full CantOpen
                Protocol Empty SchemaChanged TooBig Constraint Mismatch Misuse Unsupported Authorization Format Range
                NotADatabase].freeze

    def self.error(code, message = describe(code), **details)
      error = SQLite3.const_get("#{ERRORS[(code & 0xFF) - 1]}Exception").new(message)
      { code:, **details }.each { |name, value| error.instance_variable_set(:"@#{name}", value) }
      error
    end

    def self.string(value)
      String.try_convert(value) or raise TypeError, "no implicit conversion of #{value.nil? ? "nil" : value.class} into String"
    end

    def self.utf8(value) = string(value).then { it.encoding == Encoding::BINARY ? it : it.encode(Encoding::UTF_8) }
    def self.internal(text) = Encoding.default_internal && text&.encoding == Encoding::UTF_8 ? text.encode(Encoding.default_internal) : text

    # What SQLite can store for a value, or else what the block gives.
    def self.storable(value)
      case value
      when Blob then value.b
      when String then value.encoding == Encoding::UTF_8 ? value : utf8(value)
      when Integer then value.bit_length < 64 ? value : value.to_f
      when Float, nil then value
      else yield
      end
    end
  end

  # Copies one open database into another.
  class Backup
    PAGES_AT_ONCE = 256
    private_constant :PAGES_AT_ONCE

    def initialize(target, target_name, source, source_name)
      raise ArgumentError, "cannot backup to a closed database" if target.closed?
      raise ArgumentError, "cannot backup from a closed database" if source.closed?

      @handle, @remaining, @pages = Native::Backup.new, 0, 0
      target.__check(@handle.start(target.__open, target_name, source.__open, source_name))
    end

    # A negative count copies all, in parts, so that limits and threads get their turn.
    def step(count)
      loop do
        code, *counts = __open.step(count < 0 ? PAGES_AT_ONCE : count)
        @remaining, @pages = counts unless counts.empty?
        return code unless count < 0 && code == Native::OK
      end
    end

    def remaining = __open.then { @remaining }
    def pagecount = __open.then { @pages }

    def finish
      __open.close
      @handle = nil
    end

    def __open = @handle || raise(SQLite3::Exception, "cannot use a closed backup")
    __conceal
  end
end

require "sqlite3/native_database"
require "sqlite3/native_statement"
