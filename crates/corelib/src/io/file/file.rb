# Kernel's one-letter questions about files.
module Kernel
  module_function

  def test(command, *paths)
    letter = Integer === command ? command.chr : command[0]
    comparison = { "=" => :==, "<" => :<, ">" => :> }[letter]
    question = {
      "b" => :blockdev?, "c" => :chardev?, "d" => :directory?, "e" => :exist?, "f" => :file?, "g" => :setgid?,
      "G" => :grpowned?, "k" => :sticky?, "l" => :symlink?, "o" => :owned?, "O" => :owned?, "p" => :pipe?,
      "r" => :readable?, "R" => :readable_real?, "s" => :size?, "S" => :socket?, "u" => :setuid?,
      "w" => :writable?, "W" => :writable_real?, "x" => :executable?, "X" => :executable_real?, "z" => :zero?,
      "A" => :atime, "M" => :mtime, "C" => :ctime, "-" => :identical?
    }[letter]
    raise ArgumentError, "unknown command '#{letter}'" unless comparison || question

    wanted = comparison || letter == "-" ? 2 : 1
    if paths.size != wanted
      raise ArgumentError, "wrong number of arguments (given #{paths.size + 1}, expected #{wanted + 1})"
    end
    return File.public_send(question, *paths) if question

    paths.all? { |path| File.exist?(path) } && File.mtime(paths[0]).public_send(comparison, File.mtime(paths[1]))
  end
end
