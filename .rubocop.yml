# Lints the Ruby that is compiled into the core library, and the tools.
AllCops:
  TargetRubyVersion: 3.1
  NewCops: disable
  SuggestExtensions: false
  # Tests do odd things on purpose.
  Exclude:
    - crates/*/tests/**/*

# These files define the very methods that the cops take for granted.
Lint/MissingSuper:
  Enabled: false
Lint/RescueException:
  Enabled: false
# A parameter's name is part of a core method's signature, used or not.
Lint/UnusedMethodArgument:
  Enabled: false
# Scripts can see what `initialize`, `each` and `[]=` return, and core methods compare floats exactly.
Lint/ReturnInVoidContext:
  Enabled: false
Lint/Void:
  Enabled: false
Lint/FloatComparison:
  Enabled: false
