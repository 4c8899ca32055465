//! Rewrites JSON from one revision's shape to another's.

use super::{ConvertError, handshake};
use crate::json::{Members, Node};
use crate::shape::{Member, Object, PathAllowance, Presence, Shape, Union, Violation, refusal};
use crate::syntax::read::{Clue, excerpt, push_segment};

pub const META: &str = "_meta";
const REQUEST_META: &str = "RequestMetaObject";

/// Stands for free-form JSON where an object's members are looked up.
const UNDECLARED: Object = Object {
    name: "",
    family: "",
    members: &[],
    keeps_unknown: true,
};

pub struct Rewrite<'a> {
    /// The target's version as a JSON string.
    pub target_json: &'a str,
    going_down: bool,
    request_meta: Option<Node<'a>>,
    path: String,
    pub dropped: Vec<String>,
    pub allowance: PathAllowance,
}

pub type Rewritten<T> = Result<T, ConvertError>;

impl<'a> Rewrite<'a> {
    pub fn new(
        target_json: &'a str,
        allowance: PathAllowance,
        going_down: bool,
        request_meta: Option<Node<'a>>,
    ) -> Self {
        Self {
            target_json,
            going_down,
            request_meta,
            path: String::new(),
            dropped: Vec::new(),
            allowance,
        }
    }

    fn cannot_say_at(&self, path: String, reason: &str) -> ConvertError {
        let target = self.target_json.trim_matches('"');
        super::error(path, &format!("cannot be said in {target}: {reason}"))
    }

    pub fn cannot_say(&self, reason: &str) -> ConvertError {
        self.cannot_say_at(self.path.clone(), reason)
    }

    /// For a violation found in the value under the current path.
    pub fn cannot_say_below(&self, violation: &Violation) -> ConvertError {
        self.cannot_say_at(self.path.clone() + &violation.path, &violation.reason)
    }

    pub fn at<T>(&mut self, key: &str, step: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.path.len();
        push_segment(&mut self.path, key);
        let outcome = step(self);
        self.path.truncate(length);
        outcome
    }

    pub fn note_dropped(&mut self) {
        if self.allowance.spend(&self.path) {
            self.dropped.push(self.path.clone());
        }
    }

    pub fn value(
        &mut self,
        node: Node<'a>,
        from: &'static Shape,
        to: &'static Shape,
    ) -> Rewritten<Node<'a>> {
        match (node, from, to) {
            (node, Shape::Union(union), _) => match union.resolve(&node) {
                Some((from, clues)) => self.variant(node, from, clues, to),
                None => self.value(node, &Shape::Any, to),
            },
            (node, _, Shape::Union(union)) => match self.counterpart(&node, from, union)? {
                Some(arm) => self.arm(node, from, arm, union),
                None => Ok(node),
            },
            (Node::Array(elements), _, Shape::Array(to, _)) => {
                let from = item(from);
                let elements = elements.into_iter().enumerate().map(|(index, element)| {
                    self.at(&index.to_string(), |this| this.value(element, from, to))
                });
                elements.collect::<Rewritten<_>>().map(Node::Array)
            }
            (Node::Object(members), Shape::Object(from), Shape::Object(to)) => {
                handshake::rewrite(self, members, from, to).map(Node::Object)
            }
            (Node::Object(members), _, Shape::Object(to)) => {
                self.object(members, &UNDECLARED, to).map(Node::Object)
            }
            (Node::Object(members), Shape::Object(from), Shape::Map(_)) if self.going_down => {
                self.object(members, from, &UNDECLARED).map(Node::Object)
            }
            (Node::Object(members), _, Shape::Map(to)) => {
                let from = item(from);
                let members = members.into_iter().map(|(key, value)| {
                    let value = self.at(&key, |this| this.value(value, from, to))?;
                    Ok((key, value))
                });
                members.collect::<Rewritten<_>>().map(Node::Object)
            }
            (node, ..) => Ok(node),
        }
    }

    /// A variant that lost its telling member would silently turn into another.
    fn variant(
        &mut self,
        node: Node<'a>,
        from: &'static Shape,
        clues: &[Clue],
        to: &'static Shape,
    ) -> Rewritten<Node<'a>> {
        let telling = |clue: &&Clue| !matches!(clue, Clue::Is(..)) && clue.is_in(&node);
        let clue = clues.iter().find(telling).filter(|_| !has_family(to, from));
        let output = self.value(node, from, to)?;
        match clue {
            Some(clue) if !clue.is_in(&output) => {
                Err(self.at(clue.key(), |this| this.no_such(from)))
            }
            _ => Ok(output),
        }
    }

    /// A value that its arm refuses would silently be read as another, such as the generic result.
    fn arm(
        &mut self,
        node: Node<'a>,
        from: &'static Shape,
        arm: &'static Shape,
        union: &Union,
    ) -> Rewritten<Node<'a>> {
        let output = self.value(node, from, arm)?;
        let has_rival = union.candidates(&output).nth(1).is_some();
        match has_rival.then(|| refusal(&output, arm)).flatten() {
            Some(violation) => Err(self.cannot_say_below(&violation)),
            None => Ok(output),
        }
    }

    fn no_such(&self, shape: &Shape) -> ConvertError {
        match shape {
            Shape::Object(object) => self.cannot_say(&format!("it has no {} here", object.name)),
            _ => self.cannot_say("it has no such value here"),
        }
    }

    /// The arm of the target's union for a value of the source's shape.
    fn counterpart(
        &mut self,
        node: &Node<'a>,
        from: &Shape,
        union: &Union,
    ) -> Rewritten<Option<&'static Shape>> {
        let related = union
            .candidates(node)
            .map(|arm| arm.shape)
            .find(|arm| has_family(arm, from));
        match (
            related.or_else(|| Some(union.resolve(node)?.0)),
            from,
            union.tag,
        ) {
            (None, Shape::Object(_), Some((tag, _))) => {
                Err(self.at(tag, |this| this.no_such(from)))
            }
            (shape, ..) => Ok(shape),
        }
    }

    pub fn object(
        &mut self,
        members: Members<'a>,
        from: &Object,
        to: &Object,
    ) -> Rewritten<Members<'a>> {
        let mut output = Vec::with_capacity(members.len());
        for (key, value) in members {
            let kept = self.at(&key, |this| {
                this.member(value, from.member(&key), to.member(&key), to)
            })?;
            output.extend(kept.map(|value| (key, value)));
        }
        for member in to.members {
            if !output.iter().any(|(key, _)| key == member.key) {
                let filled = self.at(member.key, |this| this.fill(member, to))?;
                output.extend(filled.map(|value| (member.key.into(), value)));
            }
        }
        Ok(output)
    }

    fn member(
        &mut self,
        value: Node<'a>,
        from: Option<&Member>,
        to: Option<&Member>,
        owner: &Object,
    ) -> Rewritten<Option<Node<'a>>> {
        match (from, to) {
            // The target would read this `null` as absent.
            (_, Some(to)) if value.is_null() && !to.shape.admits(&value) => {}
            (_, Some(to)) => {
                let from = from.map_or(&Shape::Any, |from| from.shape);
                return self.value(value, from, to.shape).map(Some);
            }
            (None, None) if owner.keeps_unknown => return Ok(Some(value)),
            // It holds vendors' data, and only older peers are strict about unknown members.
            (Some(from), None) if from.key == META && owner.keeps_unknown && !self.going_down => {
                return Ok(Some(value));
            }
            (Some(from), None) if changes_meaning(from, &value) => {
                return Err(
                    self.cannot_say(&format!("it has no {}", excerpt(&value.to_string(), 40)))
                );
            }
            (_, None) => {}
        }
        self.note_dropped();
        Ok(None)
    }

    /// The value of a member that the source lacks.
    fn fill(&mut self, member: &Member, owner: &Object) -> Rewritten<Option<Node<'a>>> {
        let required = member.presence == Presence::Required;
        match (member.presence, &self.request_meta) {
            (Presence::Defaulted(json) | Presence::Implied(json), _) => Ok(Some(Node::new(json))),
            (_, Some(meta)) if owner.family == REQUEST_META => Ok(meta.get(member.key).cloned()),
            (_, None) if required && owner.family == REQUEST_META => {
                Err(self.cannot_say("the request needs the context of its `LegacySession`"))
            }
            _ if required && leads_to_request_meta(member.shape) => {
                let empty = Node::Object(Vec::new());
                self.value(empty, &Shape::Any, member.shape).map(Some)
            }
            _ => Ok(None),
        }
    }
}

fn item(shape: &'static Shape) -> &'static Shape {
    match shape {
        Shape::Array(item, _) | Shape::Map(item) => item,
        _ => &Shape::Any,
    }
}

/// Whether `shape` is, or has as an arm, an object of the same family as `other`.
fn has_family(shape: &Shape, other: &Shape) -> bool {
    match (shape, other) {
        (Shape::Object(a), Shape::Object(b)) => a.family == b.family,
        (Shape::Union(union), _) => union.arms.iter().any(|arm| has_family(arm.shape, other)),
        _ => false,
    }
}

/// Whether the value says what the object is, so that it would be another thing without it.
fn changes_meaning(member: &Member, value: &Node<'_>) -> bool {
    match (member.presence, member.shape) {
        (Presence::Implied(json), _) => *value != Node::new(json),
        (Presence::Required, Shape::Text(_) | Shape::Code(_)) => member.key != "jsonrpc",
        _ => false,
    }
}

fn leads_to_request_meta(shape: &Shape) -> bool {
    let Shape::Object(object) = shape else {
        return false;
    };
    let mut required = object
        .members
        .iter()
        .filter(|member| member.presence == Presence::Required);
    object.family == REQUEST_META || required.any(|member| leads_to_request_meta(member.shape))
}
