# What `io/console` adds to a StringIO, so that one can stand in for a terminal.
class StringIO
  def getch(*) = getc

  def getpass(prompt = nil)
    print(prompt)
    line = gets("\n")
    puts
    line&.chomp
  end
end
