//! Internal to Inlay: Ruby's core classes.
