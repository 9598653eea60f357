# For `mspec-run -B`: collects and compacts at every safepoint that follows an allocation, while an example runs.
# Loading mspec and the fixtures that way too would take far longer, and is the same for every file.

class StressAction
  def before(_state) = GC.stress = true
  def after(_state) = GC.stress = false
end

MSpec.register :before, StressAction.new
MSpec.register :after, StressAction.new
