# Lints the project's Ruby: the core and the libraries, the tools, the examples and the tests.
AllCops:
  TargetRubyVersion: 3.1
  NewCops: disable
  SuggestExtensions: false
  Exclude:
    - "**/target/**/*"
    # These do odd things on purpose.
    - crates/inlay/tests/awkward/*
    - tests/cases/{calls,frames,language,lookup,objects}/**/*
    - tests/cases/fiber/suspended_hot_frames.rb
    - tests/cases/format/directives.rb
    - tests/cases/memory/gc_identity.rb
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

# A case tries the edges of a method: `a <=> a`, `0.times`, a loop that is left at once.
Lint/BinaryOperatorWithIdenticalOperands:
  Exclude: ["tests/**/*", "libraries/*/tests/**/*"]
Lint/LiteralInInterpolation:
  Exclude: ["tests/**/*", "libraries/*/tests/**/*"]
Lint/UnreachableLoop:
  Exclude: ["tests/**/*", "libraries/*/tests/**/*"]
Lint/UselessTimes:
  Exclude: ["tests/**/*", "libraries/*/tests/**/*"]
# `p list.map { … }` is how a case prints.
Lint/AmbiguousBlockAssociation:
  Exclude: ["tests/**/*", "libraries/*/tests/**/*"]
# Programs still use the older names, so the cases do.
Lint/DeprecatedOpenSSLConstant:
  Exclude: ["libraries/openssl/tests/**/*"]
