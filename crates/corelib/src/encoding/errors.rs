//! The exceptions of a conversion that fails.

use super::options::flag;
use super::transcoder::{Problem, Transcoder};
use crate::prelude::*;

pub fn dumped(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&crate::string::quoted(Encoding::BINARY, bytes)).into_owned()
}

pub fn no_converter(cx: &Cx<'_>, from: &str, to: &str, flags: u32) -> Error {
    let decorators: Vec<_> = flag::NAMES.iter().filter(|(bit, _)| flags & bit != 0).map(|&(_, name)| name).collect();
    let parts = [
        if from.is_empty() && to.is_empty() { String::new() } else { format!("{from} to {to}") },
        decorators.join(","),
    ];
    let wanted = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" with ");
    cx.error(class::CONVERTER_NOT_FOUND_ERROR, format!("code converter not found ({wanted})"))
}

/// How Ruby's converters spell an encoding.
fn step_name(encoding: Encoding) -> String {
    match encoding.name() {
        name if name.starts_with("Windows-") && encoding.is_single_byte() => name.to_ascii_uppercase(),
        name => name.into(),
    }
}

impl Transcoder {
    /// The step in which `problem` arose: the one to UTF-8, or the one from it.
    fn failed_step(&self, problem: &Problem) -> (Encoding, Encoding) {
        match problem {
            Problem::Unwritable(_) => (Encoding::UTF_8, self.to),
            _ if self.from == Encoding::UTF_8 => (self.from, self.to),
            _ => (self.from, Encoding::UTF_8),
        }
    }

    fn undefined_message(&self, shown: &str, (from, to): (Encoding, Encoding)) -> String {
        if (step_name(from).as_str(), step_name(to).as_str()) == (self.from.name(), self.to.name()) {
            return format!("{shown} from {} to {}", from.name(), to.name());
        }
        let mut path = vec![self.from.name().into()];
        path.extend((self.from != Encoding::UTF_8 && self.to != Encoding::UTF_8).then(|| "UTF-8".into()));
        path.push(step_name(self.to));
        format!("{shown} to {} in conversion from {}", step_name(to), path.join(" to "))
    }

    /// The character that an undefined conversion is about.
    pub fn culprit<'s>(&self, cx: &Cx<'s>, problem: &Problem) -> Result<Option<Str<'s>>> {
        match problem {
            Problem::Unreadable(bytes) => cx.string_in(self.from, bytes).map(Some),
            Problem::Unwritable(letter) => cx.string(letter.to_string()).map(Some),
            _ => Ok(None),
        }
    }

    pub fn error(&self, cx: &mut Cx<'_>, problem: &Problem) -> Error {
        self.try_error(cx, problem).unwrap_or_else(|error| error)
    }

    fn try_error(&self, cx: &mut Cx<'_>, problem: &Problem) -> Result<Error> {
        let step @ (from, to) = self.failed_step(problem);
        let mut details =
            vec![(sym!("%source"), super::object(cx, from)?), (sym!("%destination"), super::object(cx, to)?)];
        let (class, message) = match problem {
            Problem::BadReplacement => return Ok(no_converter(cx, self.from.name(), self.to.name(), self.flags())),
            Problem::Unreadable(bytes) => {
                (class::UNDEFINED_CONVERSION_ERROR, self.undefined_message(&dumped(bytes), step))
            }
            Problem::Unwritable(letter) => {
                (class::UNDEFINED_CONVERSION_ERROR, self.undefined_message(&format!("U+{:04X}", *letter as u32), step))
            }
            Problem::Incomplete(bytes) | Problem::Invalid { bytes, .. } => {
                let mut shown = dumped(bytes);
                match problem {
                    Problem::Invalid { read_ahead, .. } if read_ahead.is_empty() => {}
                    Problem::Invalid { read_ahead, .. } => {
                        details.push((sym!("%read_ahead"), cx.string_in(Encoding::BINARY, read_ahead)?.value()));
                        shown = format!("{shown} followed by {}", dumped(read_ahead));
                    }
                    _ => shown = format!("incomplete {shown}"),
                }
                details.push((sym!("%bytes"), cx.string_in(Encoding::BINARY, bytes)?.value()));
                details.push((sym!("%incomplete"), matches!(problem, Problem::Incomplete(_)).into()));
                (class::INVALID_BYTE_SEQUENCE_ERROR, format!("{shown} on {}", self.from.name()))
            }
        };
        details.extend(self.culprit(cx, problem)?.map(|character| (sym!("%character"), character.value())));
        Ok(cx.error_with(class, message, &details))
    }
}
