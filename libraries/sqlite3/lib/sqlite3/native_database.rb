# frozen_string_literal: true

module SQLite3
  # The part of the gem's Database that talks to SQLite.
  class Database
    def close
      @handle&.close
      @handle = nil
      self
    end

    def closed? = @handle.nil?
    def changes = __open.changes[0]
    def total_changes = __open.changes[1]
    def last_insert_row_id = __open.changes[2]
    def errcode = __open.last_error[0]
    def errmsg = __open.last_error[1]
    def transaction_active? = __open.in_transaction?
    def complete?(sql) = Native.complete?(sql)
    def interrupt = tap { __open.interrupt }

    def extended_result_codes=(is_on)
      __check(__open.use_extended_codes(is_on))
    end

    def statement_timeout=(milliseconds)
      __open.set_step_timeout(milliseconds)
    end

    def busy_timeout=(milliseconds)
      __check(__open.set_busy_timeout(milliseconds))
      @busy_handler = nil
    end

    # The handler runs outside SQLite, so other threads run while it sleeps.
    def busy_handler(handler = nil, &block)
      @busy_handler = handler || block
      __check(@busy_handler ? __open.leave_waiting_to_ruby : __open.set_busy_timeout(0))
    end

    def trace(tracer = nil, &block)
      @tracer = tracer || block
      __check(__open.trace(@tracer))
    end

    def authorizer=(authorizer)
      __check(__open.ask_authority(authorizer))
      @authorizer = authorizer
    end

    def define_function(name, &block) = define_function_with_flags(name, 0, &block)

    def define_function_with_flags(name, flags, &block)
      raise ArgumentError, "tried to create Proc object without a block" unless block

      __define(name, block.arity < 0 ? -1 : block.arity, flags, block, false)
    end

    def collation(name, comparator)
      __check(__open.define_collation(name, comparator && __number_for([:collation, name.dup], comparator)))
      collations[name] = comparator
      self
    end

    def enable_load_extension(is_on)
      raise NotImplementedError, "Inlay's SQLite loads no extensions" if is_on && is_on != 0

      self
    end

    def __open = @handle || raise(SQLite3::Exception, "cannot use a closed database")

    def __check(code, sql = nil)
      raise __error(code, sql) if code

      self
    end

    def __error(code, sql = nil)
      last, message, offset = @handle&.last_error
      message, offset = Native.describe(code), -1 unless last && last & 0xFF == code & 0xFF
      Native.error(code, message, **(sql ? { sql:, sql_offset: offset } : {}))
    end

    # Runs the block again for as long as it gives the code of a lock that the busy handler waits for.
    def __patiently
      waits = 0
      while (outcome = yield).is_a?(Integer) && outcome & 0xFF == Native::BUSY && @busy_handler && @handle&.wanted_to_wait?
        break if @busy_handler.call(waits) == false

        waits += 1
      end
      outcome
    end

    # What replaces a function or a collation takes its number, so that the old one can be collected.
    def __number_for(key, callable)
      number = (@numbers[key] ||= @numbers.size)
      @callables[number] = callable
      number
    end

    def __define(name, arity, flags, callable, is_aggregate)
      handle, key = __open, [Native.string(name).downcase, arity, is_aggregate]
      __check(handle.define_function(name, arity, flags, __number_for(key, callable), is_aggregate))
    end

    def __answer(question, number, groups, group, *arguments)
      callable = @callables[number]
      case question
      when :function then __result(callable.call(*arguments))
      when :step then (groups[group] ||= callable.new).step(*arguments).then { nil }
      when :finish then __result((groups.delete(group) || callable.new).finalize)
      when :collate then Integer(callable.compare(*arguments.map { Native.internal(it) })) <=> 0
      when :trace then @tracer&.call(*arguments).then { nil }
      when :authorize then __verdict(@authorizer.call(*arguments))
      end
    end

    def __result(value) = Native.storable(value) { raise "can't return #{value.class}" }
    def __verdict(answer) = answer.is_a?(Integer) ? answer : { true => 0, false => 1 }.fetch(answer, 2)

    __conceal

    private

    def open_v2(name, flags, vfs)
      handle = Native::Connection.new
      code = handle.open(name, flags, vfs && Native.string(vfs))
      raise Native.error(code) if code

      @handle, @numbers, @callables = handle, {}, []
      self
    end

    def open16(name)
      name = name.dup.force_encoding(Encoding::UTF_16LE) if name.encoding == Encoding::BINARY
      open_v2(name.encode(Encoding::UTF_8), Constants::Open::READWRITE | Constants::Open::CREATE, nil)
      exec_batch("PRAGMA encoding = 'UTF-16'", false)
    end

    def disable_quirk_mode = __open.be_strict.nil?
    def db_filename(name) = __open.file_name(name)
    def load_extension_internal(_path) = enable_load_extension(true)

    def define_aggregator2(aggregator, name)
      arity = aggregator.respond_to?(:arity) ? aggregator.arity : -1
      raise ArgumentError, "aggregator's arity=#{arity} out of range -1..127" unless arity.between?(-1, 127)

      __define(name, arity, 0, aggregator, true)
    end

    # Runs every statement, and gives all their rows, in which each value is text or nil.
    def exec_batch(sql, as_hashes)
      rows, sql = [], Native.utf8(sql)
      until sql.empty?
        statement = Statement.allocate
        sql = statement.__prepare(self, sql)
        next if statement.closed?

        begin
          rows.concat(statement.__rows_as_text(as_hashes))
        ensure
          statement.close
        end
      end
      rows
    end
  end
end
