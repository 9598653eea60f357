# frozen_string_literal: true

module Psych
  module Visitors
    # How YAMLTree writes scalars, so that each loads as what it was. The emitter may still quote where syntax needs it.
    module ScalarStyle
      private

      def plain(text) = @emitter.scalar(text, nil, nil, true, false, Nodes::Scalar::ANY)
      def tagged(tag, text, style = Nodes::Scalar::ANY) = @emitter.scalar(text, nil, tag, false, false, style)

      def float_text(float)
        return float.to_s if float.finite?

        { 1 => ".inf", -1 => "-.inf" }.fetch(float.infinite?, ".nan")
      end

      def time_text(time, is_utc) = time.strftime(is_utc ? "%F %T.%9N Z" : "%F %T.%9N %:z")

      def string_scalar(string, tag)
        if string.encoding == Encoding::BINARY && !string.ascii_only?
          return tagged(tag || "!binary", [string].pack("m0"), Nodes::Scalar::LITERAL)
        end
        return tagged(tag || "tag:yaml.org,2002:str", string, Nodes::Scalar::SINGLE_QUOTED) if string == "<<"

        text = string.ascii_only? ? string : string.encode(Encoding::UTF_8)
        raise ArgumentError, "invalid byte sequence in UTF-8" unless text.valid_encoding?

        @emitter.scalar(text, nil, tag, tag.nil?, tag.nil?, string_style(text))
      end

      def string_style(text)
        return Nodes::Scalar::LITERAL if text.match?(/\n(?!\Z)/)
        return Nodes::Scalar::DOUBLE_QUOTED if text.match?(/\A[yn]\z/i)
        return Nodes::Scalar::FOLDED if @fold_width && text.size > @fold_width
        return Nodes::Scalar::DOUBLE_QUOTED if text.match?(/^[^[:word:]][^"]*$/)

        means_itself = @scanner.tokenize(text).is_a?(String) && !text.match?(/\A0[0-7]*[89]/)
        means_itself ? Nodes::Scalar::PLAIN : Nodes::Scalar::SINGLE_QUOTED
      end
    end
    private_constant :ScalarStyle
  end
end
