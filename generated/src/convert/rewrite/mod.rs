//! Rewrites compact JSON from one revision's shape to another's, in one pass and with no tree.

mod handshake;
mod messages;
mod objects;
mod renames;
mod repeats;
mod request_meta;
mod stand_ins;
mod unions;
mod values;

use std::borrow::Cow;
use std::fmt;

use super::tables::{Answer, Sender, Tables};
use super::{Change, ChangeKind, Conversion, ConvertError, Convertible};
use crate::json::{Broken, Cursor, Key};
use crate::message::ProtocolVersion;
use crate::shape::{Path, PathAllowance, Shape, Violation, check_depth, written};
use crate::syntax::read::{Fault, Heap};

/// What fills the gaps in a request's `_meta`. Its type belongs to a revision, above this floor.
pub trait SessionMeta: fmt::Debug + Sync {
    fn json(&self) -> Result<Cow<'static, str>, Violation>;

    /// The revision that it is written in, and its shape there.
    fn origin(&self) -> (&'static ProtocolVersion, &'static Shape);
}

impl<T: Convertible + fmt::Debug + Sync> SessionMeta for T {
    fn json(&self) -> Result<Cow<'static, str>, Violation> {
        written(self).map(Cow::Owned)
    }

    fn origin(&self) -> (&'static ProtocolVersion, &'static Shape) {
        (const { &T::VERSION }, T::SHAPE)
    }
}

pub struct Plan<'a> {
    pub source: &'static Tables,
    pub target: &'static Tables,
    pub stand_ins: bool,
    pub keeps_meta: bool,
    pub session: Option<&'a dyn SessionMeta>,
    pub answers: Option<&'a str>,
    /// For the list of changes.
    pub heap: Heap,
}

/// What the text is.
#[derive(Clone, Copy)]
pub enum Root {
    Message(Sender),
    /// A response to the method that the plan names.
    Response,
    /// The params of a client's request with the method that the plan names.
    Params,
    Value(&'static Shape, &'static Shape),
    /// A value whose paths start with this key.
    Member(&'static str, &'static Shape, &'static Shape),
}

impl Plan<'_> {
    /// Converts JSON that we wrote.
    pub fn rewrite(&self, json: &str, root: Root) -> Result<Conversion<String>, ConvertError> {
        let mut rewrite = Rewrite::new(self, json, Trust::Written);
        let Err(halt) = rewrite.root(&mut Cursor::new(json), root) else {
            return Ok(rewrite.finish());
        };
        check_depth(json).map_err(ConvertError::of_violation)?;
        rewrite
            .allowance
            .check()
            .map_err(ConvertError::of_violation)?;
        if let Err(problem) = rewrite.heap.check() {
            return Err(ConvertError::new(
                String::new(),
                Fault { at: 0, problem }.describe(""),
            ));
        }
        Err(match (halt, rewrite.error) {
            (Halt::Unsayable, Some(error)) => error,
            _ => ConvertError::new(String::new(), "the outcome would nest too deep".to_owned()),
        })
    }

    /// Converts a whole message that we wrote. One for its own revision is not copied.
    pub fn rewrite_message(
        &self,
        mut json: String,
        root: Root,
    ) -> Result<Conversion<String>, ConvertError> {
        if !std::ptr::eq(self.source, self.target) || self.session.is_some() {
            return self.rewrite(&json, root);
        }
        check_depth(&json).map_err(ConvertError::of_violation)?;
        if self.target.error_needs_id {
            messages::add_missing_id(&mut json);
        }
        Ok(Conversion::unchanged(json))
    }

    /// Converts a peer's text, if it is compact, fits its schema and can be said in the target.
    pub fn rewrite_if_clean(&self, line: &str, root: Root) -> Option<Conversion<String>> {
        let (mut rewrite, mut json) = (
            Rewrite::new(self, line, Trust::Unchecked),
            Cursor::new(line),
        );
        let is_clean = rewrite.root(&mut json, root).is_ok() && json.is_at_end();
        is_clean.then(|| rewrite.finish())
    }

    /// How the source answers the method that the plan names.
    pub fn source_answer(&self) -> &'static Answer {
        let known = self
            .answers
            .and_then(|method| self.source.answer(method, self.target));
        known.unwrap_or(&self.source.custom_answer)
    }

    #[inline]
    fn has_renames(&self) -> bool {
        !std::ptr::eq(self.source.names, self.target.names)
    }

    fn is_going_down(&self) -> bool {
        self.target.version < self.source.version
    }
}

/// What it means when the text breaks the source's own shape.
#[derive(Clone, Copy, PartialEq)]
enum Trust {
    /// The walk stops: it is for the typed reader to mend or refuse a peer's text.
    Unchecked,
    /// The value stays as it came, but it may show that a union's arm was guessed wrong.
    Written,
    /// Nothing: this is free-form JSON.
    Free,
}

#[derive(Clone, Copy, PartialEq)]
enum Halt {
    Unclean,
    /// [`Rewrite::error`] says what.
    Unsayable,
    /// The list of changes would pass the limit of its paths, or of the heap.
    TooManyPaths,
}

impl From<Broken> for Halt {
    fn from(Broken: Broken) -> Self {
        Self::Unclean
    }
}

type Step<T = ()> = Result<T, Halt>;

/// How much had been written and listed.
#[derive(Clone, Copy)]
struct Mark(usize, usize);

struct Rewrite<'a> {
    plan: &'a Plan<'a>,
    /// Each finished item is followed by a comma, until its container is closed.
    out: String,
    changes: Vec<Change>,
    error: Option<ConvertError>,
    allowance: PathAllowance,
    heap: Heap,
    trust: Trust,
    /// How often the source was of a kind that its reader refuses.
    refusals: usize,
    /// Whether the object that was closed last had members that the source does not declare.
    met_unknown: bool,
    /// Whether a flaw that the source had too is one too many.
    is_strict: bool,
    in_capabilities: bool,
}

impl<'a> Rewrite<'a> {
    fn new(plan: &'a Plan<'a>, json: &str, trust: Trust) -> Self {
        let room = if plan.session.is_some() { 384 } else { 64 };
        Self {
            plan,
            out: String::with_capacity(json.len() + room),
            changes: Vec::new(),
            error: None,
            allowance: PathAllowance::of(json),
            heap: plan.heap,
            trust,
            refusals: 0,
            met_unknown: false,
            is_strict: false,
            in_capabilities: false,
        }
    }

    fn root(&mut self, json: &mut Cursor<'_>, root: Root) -> Step {
        match root {
            Root::Message(sender) => self.message(json, Some(sender)),
            Root::Response => self.message(json, None),
            Root::Params => self.params(json),
            Root::Value(from, to) => self.value(json, from, to, &Path::Root),
            Root::Member(key, from, to) => {
                self.value(json, from, to, &Path::Name(&Path::Root, key))
            }
        }
    }

    fn finish(self) -> Conversion<String> {
        let (value, changes) = (self.out, self.changes);
        Conversion { value, changes }
    }

    fn mark(&self) -> Mark {
        Mark(self.out.len(), self.changes.len())
    }

    fn rewind(&mut self, Mark(written, listed): Mark) {
        self.out.truncate(written);
        self.changes.truncate(listed);
    }

    #[inline(always)]
    fn push_key(&mut self, key: &Key<'_>) {
        self.out.push_str(key.quoted);
        self.out.push(':');
    }

    #[inline]
    fn push_name(&mut self, name: &str) {
        self.out.push('"');
        self.out.push_str(name);
        self.out.push_str("\":");
    }

    fn push_member(&mut self, name: &str, json: &str) {
        self.push_name(name);
        self.out.push_str(json);
        self.out.push(',');
    }

    #[inline]
    fn close(&mut self, bracket: char) {
        if self.out.ends_with(',') {
            self.out.pop();
        }
        self.out.push(bracket);
    }

    fn note(&mut self, kind: ChangeKind, path: &Path<'_>) -> Step {
        let path = self.allowance.spend(path).ok_or(Halt::TooManyPaths)?;
        let room = (self.heap.make_room(&mut self.changes)).and(self.heap.take(path.capacity()));
        room.or(Err(Halt::TooManyPaths))?;
        self.changes.push(Change { path, kind });
        Ok(())
    }

    #[cold]
    fn cannot_say<T>(&mut self, path: &Path<'_>, reason: &str) -> Step<T> {
        let path = self.allowance.spend(path).ok_or(Halt::TooManyPaths)?;
        let reason = format!("cannot be said in {}: {reason}", self.plan.target.version);
        self.error = Some(ConvertError::new(path, reason));
        Err(Halt::Unsayable)
    }

    #[cold]
    fn has_no<T>(&mut self, path: &Path<'_>, what: &str) -> Step<T> {
        self.cannot_say(path, &format!("it has no {what} here"))
    }

    /// Stops unless the typed reader has seen the text.
    #[inline]
    fn require_checked(&self) -> Step {
        match self.trust {
            Trust::Unchecked => Err(Halt::Unclean),
            Trust::Written | Trust::Free => Ok(()),
        }
    }

    /// Notes that the text breaks the source's own shape.
    fn source_flaw(&mut self, is_tolerated: bool) -> Step {
        self.refusals += usize::from(!is_tolerated && self.trust == Trust::Written);
        self.require_checked()
    }

    fn with_trust(&mut self, trust: Trust, walk: impl FnOnce(&mut Self) -> Step) -> Step {
        let outer = std::mem::replace(&mut self.trust, trust);
        let outcome = walk(self);
        self.trust = outer;
        outcome
    }
}
