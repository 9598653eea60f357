# frozen_string_literal: true

module SQLite3
  # The part of the gem's Statement that talks to SQLite.
  class Statement
    COUNTERS = { fullscan_steps: 1, sorts: 2, autoindexes: 3, vm_steps: 4, reprepares: 5, runs: 6, filter_misses: 7,
                 filter_hits: 8 }.freeze
    MEMORY_COUNTER = 99
    private_constant :COUNTERS, :MEMORY_COUNTER

    def close
      __open.close
      @handle = nil
      self
    end

    def closed? = @handle.nil?
    def done? = @is_done

    def step
      handle = __open
      return if @is_done

      row = @database.__patiently { handle.step(@database) }
      raise __failure(row) if row.is_a?(Integer)

      @is_done = row.nil?
      row.map! { it.is_a?(String) ? Native.internal(it).freeze : it } if row && Encoding.default_internal
      row.freeze
    end

    def reset!
      @database.__check(__open.reset)
      @is_done = false
      self
    end

    def clear_bindings!
      @database.__check(__open.clear_bindings)
      @is_done = false
      self
    end

    def bind_param(key, value)
      index = key.is_a?(String) || key.is_a?(Symbol) ? __open.parameter_index(key.start_with?(":") ? key.to_s : ":#{key}") : key
      raise SQLite3::Exception, "no such bind parameter" if index == 0

      @database.__check(__open.bind(index, Native.storable(value) { raise "can't prepare #{value.class}" }))
      self
    end

    def bind_parameter_count = __open.parameter_count
    def column_count = __open.column_count
    def column_name(index) = Native.internal(__open.describe_column(index)[0])&.-@
    def column_decltype(index) = __open.describe_column(index)[1]
    def database_name(index) = __open.describe_column(index)[2]
    def sql = __open.sql(false).freeze
    def expanded_sql = __open.sql(true).freeze
    def memused = __open.counter(MEMORY_COUNTER)

    def __open = @handle || raise(SQLite3::Exception, "cannot use a closed statement")

    # Gives what follows the first statement. If there is none, this is closed.
    def __prepare(database, sql)
      handle, connection = Native::Statement.new, database.__open
      rest = database.__patiently { handle.prepare(connection, sql, database) }
      database.__check(rest, sql) if rest.is_a?(Integer)
      @database, @handle, @is_done = database, (handle if handle.open?), false
      rest
    end

    def __failure(code) = @database.__error(code).tap { @handle&.reset }

    def __rows_as_text(as_hashes)
      names, rows = Array.new(column_count) { column_name(it) }, []
      while (row = step)
        texts = row.map { it&.to_s }
        rows << (as_hashes ? names.zip(texts).to_h : texts)
      end
      rows
    end

    __conceal

    private

    def prepare(database, sql) = __prepare(database, Native.string(sql))
    def stats_as_hash = COUNTERS.transform_values { __open.counter(it) }

    def stat_for(key)
      raise TypeError, "non-symbol given" unless key.is_a?(Symbol)

      __open.counter(COUNTERS.fetch(key) { raise ArgumentError, "unknown key: #{key}" })
    end
  end
end
