//! Where a walk is. It lives on the call stack, and becomes text only when something is listed.

use std::fmt::Write;

use super::Violation;
use crate::json::Key;
use crate::syntax::read::push_segment;

#[derive(Clone, Copy)]
pub enum Path<'a> {
    Root,
    Key(&'a Path<'a>, &'a Key<'a>),
    Name(&'a Path<'a>, &'a str),
    Index(&'a Path<'a>, usize),
}

impl Path<'_> {
    /// The JSON Pointer.
    pub fn pointer(&self) -> String {
        let mut pointer = String::with_capacity(self.likely_length());
        self.push_to(&mut pointer);
        pointer
    }

    /// Leaves room for an escape or two in each key.
    fn likely_length(&self) -> usize {
        match *self {
            Self::Root => 0,
            Self::Key(parent, key) => parent.likely_length() + key.quoted.len(),
            Self::Name(parent, name) => parent.likely_length() + name.len() + 2,
            Self::Index(parent, index) => {
                parent.likely_length() + index.max(1).ilog10() as usize + 2
            }
        }
    }

    fn push_to(&self, pointer: &mut String) {
        match *self {
            Self::Root => {}
            Self::Key(parent, key) => Path::Name(parent, &key.name()).push_to(pointer),
            Self::Name(parent, name) => {
                parent.push_to(pointer);
                push_segment(pointer, name);
            }
            Self::Index(parent, index) => {
                parent.push_to(pointer);
                let _ = write!(pointer, "/{index}");
            }
        }
    }
}

/// How many more bytes of JSON Pointers may be listed for one value.
///
/// Each pointer repeats the keys above it, so one long key over many members would otherwise take
/// time and memory that grow with the square of the input.
pub struct PathAllowance(Option<usize>);

impl PathAllowance {
    pub fn of(json: &str) -> Self {
        Self(Some(json.len().saturating_mul(32).saturating_add(1 << 20)))
    }

    /// The pointer of `path`, if it may still be listed.
    pub fn spend(&mut self, path: &Path<'_>) -> Option<String> {
        let left = self.0?;
        let pointer = path.pointer();
        self.0 = left.checked_sub(pointer.len());
        self.0.map(|_| pointer)
    }

    /// Fails if a path went unlisted.
    pub fn check(&self) -> Result<(), Violation> {
        self.0.map(drop).ok_or_else(|| Violation {
            path: String::new(),
            reason: "the paths to list pass the limit of 32 times the value's size plus 1 MiB"
                .to_owned(),
        })
    }
}
