module Prism
  # Gives each comment to the node or the location nearest to it.
  module Attachment
    class << self
      def attach(root, comments)
        comments.each do |comment|
          before, around, after = neighbours(root, comment.location)
          if before && (comment.trailing? || !after)
            place(before).trailing_comment(comment)
          else
            place(after || around).leading_comment(comment)
          end
        end
      end

      private

      def place(target) = target.is_a?(Node) ? target.location : target

      # The innermost node around `spot`, between those of its parts that come before and after.
      def neighbours(node, spot)
        loop do
          parts = parts_of(node)
          inner = parts.find do |part|
            part.is_a?(Node) && part.start_offset <= spot.start_offset && spot.end_offset <= part.end_offset
          end
          next node = inner if inner

          before = parts.select { |part| part.end_offset <= spot.start_offset }.max_by(&:start_offset)
          return [before, node, parts.select { |part| part.start_offset >= spot.end_offset }.min_by(&:start_offset)]
        end
      end

      def parts_of(node) = node.comment_targets.flat_map { |part| part.is_a?(StatementsNode) ? part.body : [part] }
    end
  end
  private_constant :Attachment
end
