# frozen_string_literal: true

module OpenSSL
  module SSL
    # The cipher suites that rustls has, and OpenSSL's language for choosing among them.
    module Suites
      WORDS_FOR_ALL = %w[ALL DEFAULT PROFILE=SYSTEM HIGH TLSv1.2 ECDH ECDHE EECDH kECDHE kEECDH].freeze

      Suite = Struct.new(:number, :name, :version) do
        def bits = name.include?("128") ? 128 : 256
        def protocol = version == TLS1_3_VERSION ? "TLSv1.3" : "TLSv1.2"
        def to_a = [name, protocol, bits, bits]

        # Whether one word of a list takes it in.
        def called?(word)
          signer = name.include?("ECDSA") ? %w[ECDSA aECDSA] : %w[aRSA]
          cipher = name.include?("AES") ? %W[AES AESGCM AES#{bits}] : %w[CHACHA20]
          [name, *signer, *cipher, *WORDS_FOR_ALL].include?(word)
        end
      end

      TLS13 = { 0x1302 => "TLS_AES_256_GCM_SHA384", 0x1303 => "TLS_CHACHA20_POLY1305_SHA256",
                0x1301 => "TLS_AES_128_GCM_SHA256" }.map { Suite.new(*it, TLS1_3_VERSION) }.freeze
      TLS12 = { 0xC02C => "ECDHE-ECDSA-AES256-GCM-SHA384", 0xC030 => "ECDHE-RSA-AES256-GCM-SHA384",
                0xCCA9 => "ECDHE-ECDSA-CHACHA20-POLY1305", 0xCCA8 => "ECDHE-RSA-CHACHA20-POLY1305",
                0xC02B => "ECDHE-ECDSA-AES128-GCM-SHA256", 0xC02F => "ECDHE-RSA-AES128-GCM-SHA256" }
                .map { Suite.new(*it, TLS1_2_VERSION) }.freeze

      def self.numbered(number) = (TLS13 + TLS12).find { it.number == number }
      def self.words(list) = list.is_a?(Array) ? list.map { Array(it).first.to_s } : list.to_s.split(/[:, ]+/)

      # A word adds suites. After "-" it drops them, after "!" it drops them for good, and after "+" it moves them last.
      def self.choose(words)
        banned = []
        words.inject([]) do |chosen, word|
          parts = word.sub(/\A[-!+]/, "").sub(/@.*/, "").split("+")
          named = TLS12.select { |suite| parts.any? && parts.all? { suite.called?(it) } }
          banned += named if word.start_with?("!")
          next chosen - named if word.start_with?("!", "-")

          word.start_with?("+") ? chosen - named + (chosen & named) : chosen | (named - banned)
        end
      end
    end
    private_constant :Suites
  end
end
