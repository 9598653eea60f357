# A site that has made many objects still refuses a singleton class.
class Plain; end

def make(kind) = kind.new

3000.times { make(Plain) }
begin
  make(Plain.new.singleton_class)
rescue TypeError => e
  p e
end
