//! The options that the command shares with `ruby`. They cluster, and attach their values, in ways that clap cannot
//! read, and they also come from `RUBYOPT` and from a `#!` line.

use inlay::internal::{Invocation, Verbosity};

pub type Word = Vec<u8>;

pub const HELP: &str = "\
Ruby's options:
  -e CODE          Run this line of Ruby; repeat it for more lines
  -I FOLDER        Add a folder to $LOAD_PATH
  -r LIBRARY       Require a library first
  -n               Run the program for each line of the input, which is in $_
  -p               As -n, and print $_ after each round
  -a               With -n or -p, split each line into $F
  -FPATTERN        What -a splits at
  -l               Chomp each line that is read, and end each print with a newline
  -0[OCTAL]        The byte that ends a line; -00 reads paragraphs, and -0777 whole files
  -i[EXTENSION]    Edit the input files in place, keeping a copy if there is an extension
  -s               Turn the program's own -name and -name=value into $name
  -S               Look for the program on PATH, and keep the Ruby programs that it starts on Inlay
  -x[FOLDER]       Skip the text before the #! line
  -C, -X FOLDER    Change to a folder first
  -E EX[:IN]       Set the default external and internal encodings; also --encoding
  -U               Make the internal encoding UTF-8
  -K[a|e|n|s|u]    Set the program's and the external encoding: binary, EUC-JP, binary, Windows-31J or UTF-8
  --external-encoding NAME, --internal-encoding NAME
                   Set one of them
  -c               Check the syntax only
  -d, --debug      Set $DEBUG and $VERBOSE
  -w, --verbose    Set $VERBOSE, and warn of what is deprecated
  -W[0|1|2]        Give no warnings, the usual ones, or all
  -W:[no-]CATEGORY Turn one category of warnings on or off
  --backtrace-limit N
                   Show at most this many callers in the report of an exception
  -v               Print the version, and act as -w
  --enable=FEATURE, --disable=FEATURE
                   gems, did_you_mean, error_highlight, frozen-string-literal, rubyopt, jit or all";

/// Features of `ruby` that are accepted so that its command lines work, and that Inlay has no switch for.
const IDLE_FEATURES: [&str; 3] = ["syntax-suggest", "yjit", "zjit"];

/// Where options are read from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    CommandLine,
    Environment,
    FirstLine,
}

#[derive(Default)]
pub struct RubyOptions {
    pub invocation: Invocation,
    /// The lines that `-e` gave.
    pub lines: Vec<Word>,
    /// The folders to change to, in turn.
    pub folders: Vec<Word>,
    pub checks: bool,
    pub shows_version: bool,
    pub skips_preamble: bool,
    pub takes_variables: bool,
    pub ignores_environment: bool,
    pub disables_jit: bool,
    pub source_encoding: Option<&'static str>,
    pub warnings: Vec<String>,
    /// The options that are Inlay's own, with their values.
    pub others: Vec<Word>,
}

type Words<'a> = std::iter::Peekable<std::slice::Iter<'a, Word>>;
type Result<T = ()> = std::result::Result<T, String>;

fn text(word: &[u8]) -> String {
    String::from_utf8_lossy(word).into_owned()
}

/// An option's value: what is attached to it, or else the next word.
fn value(option: &str, attached: &[u8], words: &mut Words<'_>) -> Result<Word> {
    if attached.is_empty() {
        words.next().cloned().ok_or(format!("missing argument for {option}"))
    } else {
        Ok(attached.into())
    }
}

impl RubyOptions {
    /// Reads the options at the start of `words`, and returns the rest. `has_value` knows Inlay's own long options.
    pub fn read(&mut self, words: &[Word], origin: Origin, has_value: &dyn Fn(&str) -> bool) -> Result<Vec<Word>> {
        let mut words = words.iter().peekable();
        while let Some(word) = words.next_if(|word| word.len() > 1 && word[0] == b'-') {
            match &word[1..] {
                b"-" => break,
                [b'-', long @ ..] if !self.read_long(&text(long), &mut words)? => {
                    self.others.push(word.clone());
                    self.others.extend(words.next_if(|_| has_value(&text(long))).cloned());
                }
                [b'-', ..] => {}
                mut cluster => {
                    while let [letter, rest @ ..] = cluster {
                        cluster = self.read_short(*letter, rest, &mut words, origin)?;
                    }
                }
            }
        }
        Ok(words.cloned().collect())
    }

    /// Returns what is left of the cluster.
    fn read_short<'w>(
        &mut self,
        letter: u8,
        rest: &'w [u8],
        words: &mut Words<'_>,
        origin: Origin,
    ) -> Result<&'w [u8]> {
        let (option, invocation) = (format!("-{}", text(&[letter])), &mut self.invocation);
        if origin == Origin::Environment && !b"dvwWIrEUK".contains(&letter) {
            return Err(format!("invalid switch in RUBYOPT: {option}"));
        }
        match letter {
            b'a' => invocation.switches.splits = true,
            b'n' => invocation.switches.loops = true,
            b'p' => invocation.switches.prints = true,
            b'l' => {
                invocation.switches.chomps = true;
                invocation.output_separator = invocation.line_separator.clone().unwrap_or(Some(b"\n".into()));
            }
            b'c' => self.checks = true,
            b'd' => invocation.is_debugging = true,
            b'h' => self.others.push(b"-h".into()),
            b's' => self.takes_variables = true,
            b'S' => invocation.is_tool = true,
            b'U' => invocation.internal_encoding = Some(b"UTF-8".into()),
            b'v' | b'w' => {
                self.shows_version |= letter == b'v';
                self.set_verbosity(Verbosity::All);
            }
            b'K' => return Ok(self.read_source_encoding(rest)),
            b'W' => return Ok(self.read_warnings(rest)),
            b'0' => return Ok(self.read_line_separator(rest)),
            _ => return self.read_with_value(letter, &option, rest, words).map(|()| &[][..]),
        }
        Ok(rest)
    }

    fn read_with_value(&mut self, letter: u8, option: &str, attached: &[u8], words: &mut Words<'_>) -> Result {
        let invocation = &mut self.invocation;
        match letter {
            b'e' => self.lines.push(value(option, attached, words)?),
            b'r' => invocation.libraries.push(value(option, attached, words)?),
            b'I' => invocation.load_path.extend(folders(&value(option, attached, words)?)),
            b'C' | b'X' => self.folders.push(value(option, attached, words)?),
            b'E' => self.set_encodings(&value(option, attached, words)?)?,
            b'F' => invocation.field_separator = Some(attached.into()),
            b'i' => invocation.backup_extension = Some(attached.into()),
            b'x' => {
                self.skips_preamble = true;
                self.folders.extend((!attached.is_empty()).then(|| attached.into()));
            }
            _ => return Err(format!("invalid option {option}")),
        }
        Ok(())
    }

    /// Returns whether the option is one of Ruby's.
    fn read_long(&mut self, long: &str, words: &mut Words<'_>) -> Result<bool> {
        let (name, attached) = match long.split_once('-') {
            Some((verb @ ("enable" | "disable"), feature)) => (verb, Some(feature)),
            _ => long.split_once('=').map_or((long, None), |(name, attached)| (name, Some(attached))),
        };
        let mut given = || match attached {
            Some("") => Err(format!("missing argument for --{name}")),
            _ => value(&format!("--{name}"), attached.unwrap_or_default().as_bytes(), words),
        };
        match (name, attached) {
            ("enable" | "disable", _) => {
                text(&given()?).split(',').for_each(|feature| self.set_feature(feature, name == "enable"));
            }
            ("encoding", _) => self.set_encodings(&given()?)?,
            ("external-encoding", _) => self.invocation.external_encoding = Some(given()?),
            ("internal-encoding", _) => self.invocation.internal_encoding = Some(given()?),
            ("backtrace-limit", _) => {
                let limit = text(&given()?).parse::<i32>().ok().filter(|&limit| limit >= -1);
                self.invocation.backtrace_limit = limit.ok_or("wrong limit for backtrace length")?.try_into().ok();
            }
            ("debug", None) => self.invocation.is_debugging = true,
            ("verbose", None) => self.set_verbosity(Verbosity::All),
            ("jit" | "yjit" | "zjit", None) => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn set_feature(&mut self, name: &str, is_on: bool) {
        match &*name.replace('_', "-").to_ascii_lowercase() {
            "all" => {
                for feature in ["gems", "did-you-mean", "error-highlight", "frozen-string-literal", "rubyopt"] {
                    self.set_feature(feature, is_on);
                }
            }
            "gem" | "gems" => self.invocation.disabled.gems = !is_on,
            "did-you-mean" => self.invocation.disabled.did_you_mean = !is_on,
            "error-highlight" => self.invocation.disabled.error_highlight = !is_on,
            "frozen-string-literal" => self.invocation.switches.frozen_literals = Some(is_on),
            "rubyopt" => self.ignores_environment = !is_on,
            "jit" => self.disables_jit = !is_on,
            other if IDLE_FEATURES.contains(&other) => {}
            _ => self
                .warnings
                .push(format!("unknown argument for --{}: '{name}'", if is_on { "enable" } else { "disable" })),
        }
    }

    fn set_verbosity(&mut self, verbosity: Verbosity) {
        self.invocation.verbosity = verbosity;
        self.invocation.warnings.push(("deprecated".into(), verbosity == Verbosity::All));
    }

    fn read_warnings<'w>(&mut self, rest: &'w [u8]) -> &'w [u8] {
        let (verbosity, rest) = match rest {
            [b':', category @ ..] => {
                let name = category.strip_prefix(b"no-");
                self.invocation.warnings.push((text(name.unwrap_or(category)), name.is_none()));
                return &[];
            }
            [b'0', rest @ ..] => (Verbosity::None, rest),
            [b'1', rest @ ..] => (Verbosity::Usual, rest),
            [b'2'..=b'7', rest @ ..] | rest => (Verbosity::All, rest),
        };
        self.set_verbosity(verbosity);
        rest
    }

    /// A letter that stands for no encoding is ignored.
    fn read_source_encoding<'w>(&mut self, rest: &'w [u8]) -> &'w [u8] {
        let [letter, rest @ ..] = rest else { return rest };
        let name = match letter.to_ascii_lowercase() {
            b'a' | b'n' => "BINARY",
            b'e' => "EUC-JP",
            b's' => "Windows-31J",
            b'u' => "UTF-8",
            _ => return rest,
        };
        self.source_encoding = Some(name);
        self.invocation.external_encoding.get_or_insert_with(|| name.into());
        rest
    }

    fn read_line_separator<'w>(&mut self, rest: &'w [u8]) -> &'w [u8] {
        let (digits, rest) =
            rest.split_at(rest.iter().take(3).take_while(|digit| (b'0'..=b'7').contains(digit)).count());
        let number = digits.iter().fold(0, |number, digit| number * 8 + u32::from(digit - b'0'));
        let is_paragraph = number == 0 && !digits.is_empty();
        self.invocation.line_separator =
            Some(u8::try_from(number).ok().map(|byte| if is_paragraph { vec![] } else { vec![byte] }));
        rest
    }

    fn set_encodings(&mut self, names: &[u8]) -> Result {
        let mut names = names.split(|&byte| byte == b':');
        for encoding in [&mut self.invocation.external_encoding, &mut self.invocation.internal_encoding] {
            *encoding = names.next().filter(|name| !name.is_empty()).map(Word::from).or(encoding.take());
        }
        names.next().map_or(Ok(()), |extra| Err(format!("extra argument for -E: {}", text(extra))))
    }
}

/// The folders of a list such as `RUBYLIB`.
pub fn folders(list: &[u8]) -> impl Iterator<Item = Word> {
    list.split(|&byte| byte == b':').filter(|folder| !folder.is_empty()).map(Word::from)
}

pub fn split_words(line: &[u8]) -> impl Iterator<Item = Word> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).map(Word::from)
}

/// The words from the first option on, if `line` is a `#!` line that names Ruby or Inlay.
pub fn first_line_options(line: &[u8]) -> Option<Vec<Word>> {
    let mut words = split_words(line.strip_prefix(b"#!")?);
    words.find(|word| ["ruby", "inlay"].iter().any(|name| text(word).contains(name)))?;
    // An editor's `-*- coding: utf-8 -*-` may follow them.
    Some(words.skip_while(|word| word[0] != b'-').take_while(|word| !word.starts_with(b"-*")).collect())
}
