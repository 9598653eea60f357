//! Internal to Inlay: values, classes and the interpreter.
