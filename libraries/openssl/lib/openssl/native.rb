# frozen_string_literal: true

module OpenSSL
  class OpenSSLError < StandardError; end

  private_constant :Native
end
