# frozen_string_literal: true

module OpenSSL
  module X509
    # One of the names that an extension lists: a host, an address, a URI or a distinguished name.
    class GeneralName
      EMAIL = 0x81
      DNS = 0x82
      DIRECTORY = 0xA4
      URI = 0x86
      IP = 0x87
      LABELS = { EMAIL => "email", DNS => "DNS", URI => "URI" }.freeze

      def self.read(reader) = new(reader.tag, reader.take)

      # Of "DNS:example.com" and the like. In a constraint, an address has its mask after a slash.
      def self.parse(text)
        label, _, value = text.partition(":").map(&:strip)
        label = label.sub(/\.\d+\z/, "")
        if label == "IP"
          return new(IP, value.split("/").map { Native.ip_address(it) || DER.malformed("bad ip address") }.join)
        end

        DER.malformed("missing value") if value.empty?
        new(LABELS.key(label) || DER.malformed("unsupported option: #{label}"), value.b)
      end

      attr_reader :tag, :value

      def initialize(tag, value)
        @tag = tag
        @value = value
      end

      def to_der = DER.element(tag, value)

      def to_s
        case tag
        when IP then masked? ? "IP:#{halves.map { address(it) }.join("/")}" : "IP Address:#{address(value)}"
        when DIRECTORY then "DirName:#{Name.new(value)}"
        else LABELS.key?(tag) ? "#{LABELS[tag]}:#{value}" : "othername:<unsupported>"
        end
      end

      # Whether `name`, of the same kind, lies under this one as a constraint. It is nil if that cannot be told.
      def covers?(name)
        case tag
        when DNS then covers_host?(name.value, subdomains: true)
        when EMAIL then value.include?("@") ? value.casecmp?(name.value) : covers_host?(name.value.rpartition("@").last)
        when URI then name.value[%r{\A[^:]+://([^/:?#@]+)(?::\d*)?(?:[/?#]|\z)}n, 1]&.then { covers_host?(it) }
        when IP then covers_address?(name.value)
        when DIRECTORY then covers_directory?(Name.new(name.value))
        end
      end

      private

      def halves = value.unpack("a#{value.size / 2}a*")
      def masked? = value.size == 8 || value.size == 32

      def address(bytes)
        bytes.size == 4 ? bytes.bytes.join(".") : bytes.unpack("n*").map { it.to_s(16).upcase }.join(":")
      end

      def covers_directory?(name)
        base = Name.new(value).to_a
        Name.new(base) == Name.new(name.to_a.first(base.size))
      end

      def covers_host?(host, subdomains: false)
        host = host.downcase
        base = value.downcase
        return host.end_with?(base) if base.empty? || base.start_with?(".")

        host == base || (subdomains && host.end_with?(".#{base}"))
      end

      def covers_address?(bytes)
        base, mask = halves.map { DER.unsigned(it) }
        value.size == bytes.size * 2 && (DER.unsigned(bytes) ^ base).nobits?(mask)
      end
    end
    private_constant :GeneralName
  end
end
