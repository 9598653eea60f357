# Lints the project's Ruby: the core library, the tools, the examples and the tests.
AllCops:
  TargetRubyVersion: 3.1
  NewCops: disable
  SuggestExtensions: false
  Exclude:
    - "**/target/**/*"
    # These do odd things on purpose.
    - crates/inlay/tests/awkward/*
    - tests/cases/{hard,hot,language,object-model}/**/*
    - tests/cases/format/directives.rb
    - tests/cases/regexp/syntax.rb
    - tests/differential/*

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
