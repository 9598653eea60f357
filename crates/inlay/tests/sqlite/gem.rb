# The least that the native half needs of the gem's own Ruby, which is not in this repository.
module SQLite3
  class Exception < StandardError
    attr_reader :code, :sql_offset
  end
  %w[SQL Abort Busy Locked Memory ReadOnly Interrupt CantOpen Constraint Misuse Authorization NotADatabase Range].each do |kind|
    const_set("#{kind}Exception", Class.new(SQLite3::Exception))
  end
end

require "sqlite3/sqlite3_native"

class SQLite3::Statement
  def initialize(database, sql) = prepare(database, sql)
end

class SQLite3::Database
  attr_reader :collations

  def initialize(name = ":memory:", flags = 6)
    @collations = {}
    open_v2(name, flags, nil)
  end

  def rows(sql, *values)
    statement = SQLite3::Statement.new(self, sql)
    values.each.with_index(1) { |value, index| statement.bind_param(index, value) }
    Enumerator.produce { statement.step }.take_while(&:itself)
  ensure
    statement&.close
  end

  def batch(sql) = exec_batch(sql, false)
  def aggregate(name, aggregator) = define_aggregator2(aggregator, name)
end

def failure
  yield
rescue SQLite3::Exception, RuntimeError => e
  "#{e.class.name.delete_prefix("SQLite3::")}: #{e.message}"
end

DB = SQLite3::Database.new
