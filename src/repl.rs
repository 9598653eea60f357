//! The prompt on a terminal: line editing, history and completion.

use std::cell::RefCell;
use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use inlay::internal::{self, Invocation, Outcome, Prompt, Settings};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::Validator;
use rustyline::{CompletionType, Config, Context, Helper};

use crate::switches::RubyOptions;

const FIRST_LINE: &str = ">> ";
const NEXT_LINE: &str = ".. ";
const HISTORY_FILE: &str = ".inlay_history";
const HISTORY_LENGTH: usize = 1000;

type Editor<'a> = rustyline::Editor<Names<'a>, FileHistory>;

/// Whether someone is typing, and no option needs the whole program at once.
pub fn suits(ruby: &RubyOptions) -> bool {
    let switches = ruby.invocation.switches;
    io::stdin().is_terminal() && !(ruby.checks || ruby.skips_preamble || switches.loops || switches.prints)
}

pub fn run(invocation: &Invocation, settings: Settings) -> Result<Outcome, String> {
    let mut prompt = RefCell::new(Prompt::new(settings)?);
    if let Some(outcome) = prompt.get_mut().start(invocation) {
        return Ok(outcome);
    }
    crate::print(&format!(
        "{}\nTab completes a name, _ is the last value, and Ctrl-D leaves.\n",
        internal::description()
    ))?;
    match converse(&prompt) {
        Ok(Some(outcome)) => Ok(outcome),
        ended => {
            let outcome = prompt.into_inner().finish();
            ended.map(|_| outcome).map_err(|error| format!("inlay: cannot read from the terminal: {error}"))
        }
    }
}

/// Runs entries until one ends the program, or else until the input ends.
fn converse(prompt: &RefCell<Prompt>) -> rustyline::Result<Option<Outcome>> {
    let config = Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LENGTH)?.build();
    let mut editor = Editor::with_config(config)?;
    editor.set_helper(Some(Names(prompt)));
    let mut history = env::home_dir().map(|home| home.join(HISTORY_FILE));
    if let Some(path) = &history {
        // The first run has none.
        let _ = editor.load_history(path);
    }
    loop {
        let entry = match read_entry(&mut editor, prompt) {
            Ok(entry) if entry.trim().is_empty() => continue,
            Ok(entry) => entry,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(None),
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                warn("that line is not UTF-8");
                continue;
            }
            Err(error) => return Err(error),
        };
        editor.add_history_entry(entry.trim_end())?;
        save_history(&mut editor, &mut history);
        if let Some(outcome) = prompt.borrow_mut().run(&entry) {
            return Ok(Some(outcome));
        }
    }
}

fn read_entry(editor: &mut Editor<'_>, prompt: &RefCell<Prompt>) -> rustyline::Result<String> {
    let mut entry = editor.readline(FIRST_LINE)? + "\n";
    while prompt.borrow_mut().is_unfinished(&entry) {
        match editor.readline(NEXT_LINE) {
            Ok(line) => entry += &(line + "\n"),
            // Running it shows what it lacks.
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error),
        }
    }
    Ok(entry)
}

/// Saves each entry before it runs, so that a kill loses none. One failure ends the saving.
fn save_history(editor: &mut Editor<'_>, history: &mut Option<PathBuf>) {
    if let Some(path) = history
        && let Err(error) = editor.append_history(path)
    {
        warn(&format!("cannot keep the history in {}: {error}", path.display()));
        *history = None;
    }
}

fn warn(message: &str) {
    // There is nowhere left to report a failure to write this.
    let _ = writeln!(io::stderr(), "inlay: {message}");
}

/// Completes the name before the cursor.
struct Names<'a>(&'a RefCell<Prompt>);

impl Completer for Names<'_> {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let typed = &line[..cursor];
        let before = typed.trim_end_matches(|letter: char| letter.is_alphanumeric() || "_@$".contains(letter));
        Ok((before.len(), self.0.borrow_mut().completions(before, &typed[before.len()..])))
    }
}

impl Hinter for Names<'_> {
    type Hint = String;
}

impl Highlighter for Names<'_> {}
impl Validator for Names<'_> {}
impl Helper for Names<'_> {}
