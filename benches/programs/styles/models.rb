# Measures a framework's style: class macros, `define_method`, `method_missing`, `instance_exec`, callbacks and `super`.

module Attributes
  def self.included(model) = model.extend(Macros)

  module Macros
    def fields = @fields ||= superclass.respond_to?(:fields) ? superclass.fields.dup : {}
    def checks = @checks ||= superclass.respond_to?(:checks) ? superclass.checks.dup : []
    def validate(message, &check) = checks << [message, check]

    def field(name, type, default: nil)
      fields[name] = default
      define_method(name) { instance_variable_get("@#{name}") }
      define_method("#{name}=") do |value|
        changes[name] = [public_send(name), value]
        instance_variable_set("@#{name}", value.nil? ? nil : Kernel.public_send(type.name, value))
      end
    end
  end

  def initialize(**given) = self.class.fields.merge(given).each { |name, value| send(:"#{name}=", value) }
  def changes = @changes ||= {}
  def errors = self.class.checks.reject { |_, check| instance_exec(&check) }.map(&:first)
  def to_h = self.class.fields.keys.to_h { [it, public_send(it)] }
  def save! = errors.empty? ? changes.clear : raise(ArgumentError, errors.join(", "))
  def respond_to_missing?(name, _all = false) = name.end_with?("_changed?")
  def method_missing(name, *) = name =~ /\A(\w+)_changed\?\z/ ? changes.key?($1.to_sym) : super
end

module Audited
  def save!
    (@log ||= []) << changes.keys.sort.join("+")
    super
  end
end

class Person
  include Attributes
  field :name, String
  field :age, Integer, default: 0
  validate("name is blank") { !name.to_s.strip.empty? }
  validate("age is out of range") { (0..120).cover?(age) }
end

class Member < Person
  prepend Audited
  field :balance, Float, default: "0.5"
  validate("balance is negative") { balance >= 0 }
end

outcomes = Hash.new(0)
(25_000 * Float(ARGV[0] || 1)).ceil.times do |number|
  record = (number.even? ? Member : Person).new(name: number % 50 == 0 ? " " : "person #{number}", age: (number % 130).to_s)
  record.save!
  record.age += 1
  outcomes[[record.age_changed?, record.name_changed?, record.to_h.size]] += 1
rescue ArgumentError => e
  outcomes[e.message] += 1
end
outcomes.each { |outcome, count| puts "#{outcome}: #{count}" }
