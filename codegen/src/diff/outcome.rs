//! What a conversion does with one thing.

use std::fmt;

/// From the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    Keep,
    Rename,
    Fill,
    Drop,
    Refuse,
}

#[derive(Clone, PartialEq)]
pub struct Outcome {
    /// `None` where the source cannot have the thing.
    pub verb: Option<Verb>,
    note: String,
}

impl Outcome {
    pub const NONE: Self = Self {
        verb: None,
        note: String::new(),
    };

    pub fn noting(note: impl Into<String>) -> Self {
        let note = note.into();
        Self { note, ..Self::NONE }
    }
}

impl Verb {
    pub fn with(self, note: impl Into<String>) -> Outcome {
        let verb = Some(self);
        Outcome {
            verb,
            ..Outcome::noting(note)
        }
    }
}

impl From<Verb> for Outcome {
    fn from(verb: Verb) -> Self {
        verb.with("")
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Keep => "keep",
            Self::Rename => "rename",
            Self::Fill => "fill",
            Self::Drop => "drop",
            Self::Refuse => "refuse",
        })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = self.verb.map(|verb| verb.to_string()).unwrap_or_default();
        formatter.write_str(format!("{verb} {}", self.note).trim())
    }
}
