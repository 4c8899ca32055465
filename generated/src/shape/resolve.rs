//! Finds the arm of a union that a JSON value belongs to.

use std::borrow::Cow;

use super::{Arm, Shape, Union, refusal};
use crate::json::Node;
use crate::syntax::read::Clue;

impl Clue {
    pub fn is_in(self, node: &Node<'_>) -> bool {
        let object = match node {
            Node::Array(elements) => elements.first(),
            _ => Some(node),
        };
        let member = object.and_then(|object| object.get(self.key()));
        let is_set = |value: Option<&Node<'_>>| value.is_some_and(|value| !value.is_null());
        match self {
            Self::Has(_) => is_set(member),
            Self::Within(_, inner) => is_set(member.and_then(|member| member.get(inner))),
            Self::Is(_, text) => member
                .and_then(Node::as_str)
                .is_some_and(|found| found == text),
        }
    }
}

impl Shape {
    /// Whether `node` is the right kind of JSON value.
    pub fn admits(&self, node: &Node<'_>) -> bool {
        match (self, node) {
            (Self::Nullable(_), Node::Null) => true,
            (Self::Nullable(inner) | Self::Kept(inner), _) => inner.admits(node),
            (Self::Union(union), _) => union.arms.iter().any(|arm| arm.shape.admits(node)),
            (Self::Any, _)
            | (Self::Boolean, Node::Boolean(_))
            | (Self::Integer(_) | Self::Number(_) | Self::Code(_), Node::Number(_))
            | (Self::String(_) | Self::Listed(_) | Self::Text(_), Node::String(_))
            | (Self::Array(..), Node::Array(_))
            | (Self::Map(_) | Self::Object(_), Node::Object(_)) => true,
            _ => false,
        }
    }
}

impl Union {
    pub fn tag_of<'a>(&self, node: &Node<'a>) -> Option<Cow<'a, str>> {
        let (key, absent) = self.tag?;
        match node.get(key) {
            None | Some(Node::Null) => absent.map(Cow::Borrowed),
            Some(tag) => tag.as_str(),
        }
    }

    /// The arms that `node` has the kind and tag for.
    pub fn candidates(&self, node: &Node<'_>) -> impl Iterator<Item = &'static Arm> {
        let tag = self.tag_of(node);
        self.arms.iter().filter(move |arm| {
            let tagged = tag.as_deref().is_some_and(|tag| arm.tags.contains(&tag));
            (tagged || arm.tags.is_empty()) && arm.shape.admits(node)
        })
    }

    /// The shape that `node` is read as, with the clues that chose it. `None` is the catch-all.
    pub fn resolve(&self, node: &Node<'_>) -> Option<(&'static Shape, &'static [Clue])> {
        let told =
            |arm: &&Arm| arm.clues.is_empty() || arm.clues.iter().any(|clue| clue.is_in(node));
        let arms: Vec<&Arm> = self.candidates(node).filter(told).collect();
        let readable = |arm: &&&Arm| refusal(node, arm.shape).is_none();
        let arm = match arms.as_slice() {
            [] => return self.otherwise.map(|shape| (shape, &[] as &[Clue])),
            [only] => only,
            [first, ..] => arms.iter().find(readable).unwrap_or(first),
        };
        Some((arm.shape, arm.clues))
    }
}
