# frozen_string_literal: true

# The real, effective and saved ids of the process's user and group, in a portable form and as the system's calls.
module Process
  { UID: :uid, GID: :gid }.each do |name, role|
    const_set(name, Module.new).module_eval do
      module_function

      define_method(:rid) { Process.__ids(role)[0] }
      define_method(:eid) { Process.__ids(role)[1] }
      define_method(:from_name) { |account| Process.__id_of(role, account) }
      define_method(:re_exchangeable?) { true }
      define_method(:sid_available?) { true }

      define_method(:change_privilege) do |account|
        Process.__set_ids(role, account, account, account)
        account
      end

      define_method(:grant_privilege) do |account|
        id = Process.__id_of(role, account)
        Process.__set_ids(role, -1, id, id == Process.__ids(role)[0] ? -1 : id)
        account
      end
      singleton_class.alias_method(:eid=, :grant_privilege)

      define_method(:re_exchange) do
        real, effective = Process.__ids(role)
        Process.__set_ids(role, effective, real, real)
        real
      end

      define_method(:switch) do |&block|
        real, effective, saved = Process.__ids(role)
        raise Errno::EPERM if real == effective && real == saved

        Process.__set_ids(role, -1, real == effective ? saved : real, -1)
        next effective unless block

        begin
          block.call
        ensure
          Process.__set_ids(role, -1, effective, -1)
        end
      end
    end
  end

  module Sys
    module_function

    %i[uid gid].each do |role|
      define_method(:"get#{role}") { Process.__ids(role)[0] }
      define_method(:"gete#{role}") { Process.__ids(role)[1] }
      define_method(:"sete#{role}") { |id| Process.__set_ids(role, -1, id, -1) }
      define_method(:"setres#{role}") { |real, effective, saved| Process.__set_ids(role, real, effective, saved) }

      # Only the superuser changes all three.
      define_method(:"set#{role}") do |id|
        Process.euid == 0 ? Process.__set_ids(role, id, id, id) : Process.__set_ids(role, -1, id, -1)
      end

      # The saved id follows the effective one, unless that only goes back to the real one.
      define_method(:"setre#{role}") do |real, effective|
        real, effective = [real, effective].map { |account| Process.__id_of(role, account) }
        unchanged = Process.__id_of(role, -1)
        old_real, old_effective = Process.__ids(role)
        keeps_saved = real == unchanged && [unchanged, old_real].include?(effective)
        saved = effective == unchanged ? old_effective : effective
        Process.__set_ids(role, real, effective, keeps_saved ? -1 : saved)
      end
    end
  end
end
