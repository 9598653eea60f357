# Ruby's older way to its parser, made here from Prism's tokens and trees.
require "ripper/core"
require "ripper/lexer"
require "ripper/filter"
require "ripper/sexp"
