//! What a conversion needs of a revision that is known only at run time.

use super::ConvertError;
use crate::message::{Keys, ProtocolVersion};
use crate::shape::{Object, Shape, Shaped};
use crate::syntax::read::excerpt;

#[derive(Clone, Copy, PartialEq)]
pub enum Sender {
    Client,
    Server,
}

pub trait Sent {
    const BY: Sender;
}

pub struct Tables {
    pub version: ProtocolVersion,
    pub client: Side,
    pub server: Side,
    pub answers: &'static [Answer],
    /// The answer to a method that the revision lacks.
    pub custom_answer: Answer,
    /// A client's request with such a method.
    pub custom_request: &'static Object,
    pub error_needs_id: bool,
    pub names: &'static Names,
}

/// What a revision calls all that was ever renamed. Each thing has one index in every revision.
pub struct Names {
    /// A family, and the keys that lead from its object to the member. None, if it lacks that.
    pub members: &'static [(&'static str, Keys)],
    pub methods: &'static [&'static str],
    pub constants: &'static [&'static str],
}

/// One sender's unions.
pub struct Side {
    pub requests: &'static Shape,
    pub notifications: &'static Shape,
    pub results: &'static Shape,
    pub capabilities: &'static Shape,
}

pub struct Answer {
    pub method: &'static str,
    pub shape: &'static Shape,
    pub has_rounds: bool,
}

pub const fn answer<T: Shaped>(method: &'static str) -> Answer {
    Answer {
        method,
        shape: T::SHAPE,
        has_rounds: false,
    }
}

impl Answer {
    pub const fn with_rounds(self) -> Self {
        let has_rounds = true;
        Self { has_rounds, ..self }
    }
}

impl Side {
    #[inline]
    pub fn request(&self, method: &str) -> Option<&'static Object> {
        call_named(self.requests, method)
    }

    #[inline]
    pub fn notification(&self, method: &str) -> Option<&'static Object> {
        call_named(self.notifications, method)
    }
}

#[inline]
fn call_named(calls: &Shape, method: &str) -> Option<&'static Object> {
    match calls {
        Shape::Union(union) => union.arm_tagged(method),
        _ => None,
    }
}

impl ConvertError {
    pub(super) fn not_enabled(version: &ProtocolVersion) -> Self {
        let version = excerpt(version.as_str(), 40);
        Self::new(
            String::new(),
            format!("the revision {version} is not enabled"),
        )
    }
}

impl Tables {
    pub fn of(version: &ProtocolVersion) -> Result<&'static Self, ConvertError> {
        Self::find(version).ok_or_else(|| ConvertError::not_enabled(version))
    }

    pub fn side(&self, sender: Sender) -> &Side {
        match sender {
            Sender::Client => &self.client,
            Sender::Server => &self.server,
        }
    }

    /// What this revision calls the method that `other` calls `method`.
    #[inline]
    pub fn method_for<'m>(&self, method: &'m str, other: &Self) -> &'m str {
        let mut names = other.names.methods.iter().zip(self.names.methods);
        let found = names.find(|(theirs, _)| **theirs == method);
        found.map_or(method, |(_, ours)| ours)
    }

    /// The answer to `method`, or to its twin if only `other` knows it by that name.
    pub fn answer(&self, method: &str, other: &Self) -> Option<&'static Answer> {
        let named = |tables: &Self, name| tables.answers.iter().find(|it| it.method == name);
        named(self, self.method_for(method, other)).or_else(|| {
            let twin = named(other, method)?.shape.as_object()?;
            let mut answers = self.answers.iter();
            answers.find(|answer| answer.shape.has_family(twin))
        })
    }
}
