//! Checks a value against the letter of its schema, in one pass over its JSON.

use std::fmt;
use std::ops::Range;

use super::{Bounds, MISSING, Object, Path, PathAllowance, Presence, Shape, Shaped, Union};
use crate::json::{Broken, Cursor};
use crate::syntax::read::{MAX_DEPTH, Reader, located, pointer_at};
use crate::syntax::write;

/// For those who want the letter of the schema, where reading is tolerant.
///
/// Every wire type has it. It cannot be implemented outside this crate.
///
/// ```
/// # #[cfg(feature = "2026_07_28")] {
/// use mcp_wire::v2026_07_28::*;
///
/// let text = TextContent::new("hi").with_annotations(Annotations::new().with_priority(7));
/// assert_eq!(text.validate()[0].path(), "/annotations/priority");
/// # }
/// ```
pub trait Validate: Shaped {
    /// Everything in the value's JSON that its schema rejects: numbers out of range, lists of the
    /// wrong size, catch-all variants and odd tool schemas. A `format`, such as `uri`, is not checked.
    ///
    /// Once the paths pass 32 times the value's size plus 1 MiB, a last entry says so.
    #[must_use]
    fn validate(&self) -> Vec<Violation> {
        match written(self) {
            Ok(json) => violations(&json, Self::SHAPE),
            Err(violation) => vec![violation],
        }
    }

    /// All that [`Self::validate`] gives, and then what the schema lets through though the
    /// specification's prose forbids it or it is surely a slip:
    ///
    /// - a declared key in another spelling, such as `is_error`, and a key twice in free-form JSON;
    /// - a URI without a scheme, or a root that is no `file://` URI;
    /// - an icon with another scheme than `https`, `http` or `data`, such as `javascript`;
    /// - a bad tool name, or one that a list has twice;
    /// - a form in a tool's input schema that a model provider refuses, such as `oneOf` at the root;
    /// - a bad key in `_meta`, and an extension's id that is bad or has no prefix;
    /// - a skill's entry that a host must not load, or need not for its size;
    /// - a result that requires input and asks for none.
    ///
    /// ```
    /// # #[cfg(feature = "2026_07_28")] {
    /// use mcp_wire::v2026_07_28::*;
    ///
    /// let result = CallToolResult::from_json(r#"{"content":[],"is_error":true}"#).unwrap();
    /// assert_eq!((result.is_error, result.validate()), (None, vec![]));
    /// assert_eq!(result.lint()[0].to_string(), r#"/is_error: expected the spelling "isError""#);
    /// # }
    /// ```
    #[must_use]
    fn lint(&self) -> Vec<Violation> {
        match written(self) {
            Ok(json) => [
                violations(&json, Self::SHAPE),
                super::lint::slips(&json, Self::SHAPE),
            ]
            .concat(),
            Err(violation) => vec![violation],
        }
    }
}

impl<T: Shaped> Validate for T {}

/// The JSON of a value, unless it was built with a NaN.
pub fn written(value: &impl Shaped) -> Result<String, Violation> {
    write::json_of(value.json_view()).map_err(|fault| Violation {
        path: fault.path,
        reason: fault.cause.to_string(),
    })
}

/// A value built in code can nest deeper than any that was read.
pub fn check_depth(json: &str) -> Result<(), Violation> {
    Reader::check(json).map_err(|fault| Violation {
        path: pointer_at(json, fault.at),
        reason: format!("nesting is deeper than the limit of {MAX_DEPTH} levels"),
    })
}

/// One way in which a value breaks its schema.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub(crate) path: String,
    pub(crate) reason: String,
}

impl Violation {
    /// A JSON Pointer to the member, from the value that was validated.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What was expected and what was found, without the path.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&located(&self.path, &self.reason))
    }
}

impl std::error::Error for Violation {}

/// Every violation in JSON that we wrote.
pub fn violations(json: &str, shape: &Shape) -> Vec<Violation> {
    let mut walk = Walk::new(Some(PathAllowance::of(json)));
    match walk.check(&mut Cursor::new(json), shape, &Path::Root) {
        Ok(()) => {
            let excess = walk.allowance.and_then(|left| left.check().err());
            walk.found.extend(excess);
            walk.found
        }
        Err(Broken) => check_depth(json).err().into_iter().collect(),
    }
}

/// Whether `value` has no violation that reading does not tolerate.
pub fn is_readable(mut value: Cursor<'_>, shape: &Shape) -> bool {
    let mut walk = Walk::new(None);
    walk.check(&mut value, shape, &Path::Root).is_ok() && walk.refusals == 0
}

type Step = Result<(), Broken>;

/// A member's bit, and where its violations stand in the list.
type Run = (u64, Range<usize>);

struct Walk {
    /// `None` where refusals are only counted.
    allowance: Option<PathAllowance>,
    found: Vec<Violation>,
    refusals: usize,
    /// Whether the object that was closed last had unknown members.
    met_unknown: bool,
}

impl Walk {
    fn new(allowance: Option<PathAllowance>) -> Self {
        Self {
            allowance,
            found: Vec::new(),
            refusals: 0,
            met_unknown: false,
        }
    }

    #[cold]
    fn report(&mut self, is_tolerated: bool, path: &Path<'_>, reason: &dyn Fn() -> String) {
        self.refusals += usize::from(!is_tolerated);
        if let Some(path) = self.allowance.as_mut().and_then(|left| left.spend(path)) {
            let reason = reason();
            self.found.push(Violation { path, reason });
        }
    }

    fn check(&mut self, json: &mut Cursor<'_>, shape: &Shape, path: &Path<'_>) -> Step {
        match (shape, json.peek()) {
            (Shape::String(Bounds(None, None)), b'"') => json.skip_string().map(drop),
            (Shape::Any, _) | (Shape::Map(Shape::Any), b'{') | (Shape::Nullable(_), b'n') => {
                json.skip().map(drop)
            }
            (Shape::Nullable(inner), _) => self.check(json, inner, path),
            (Shape::Kept(inner), _) => {
                let refusals = self.refusals;
                self.check(json, inner, path)?;
                self.refusals = refusals;
                Ok(())
            }
            (Shape::Array(item, bounds), b'[') => self.array(json, item, *bounds, shape, path),
            (Shape::Map(item), b'{') => {
                json.enter()?;
                while let Some(key) = json.next_key()? {
                    self.check(json, item, &Path::Key(path, &key))?;
                }
                Ok(())
            }
            (Shape::Object(object), b'{') => self.object(json, object, path),
            (Shape::Union(union), first) if shape.admits(first) => self.union(json, union, path),
            _ => {
                let value = json.skip()?;
                if let Some(flaw) = shape.flaw(value) {
                    self.report(flaw.is_tolerated(), path, &|| flaw.describe(shape, value));
                }
                Ok(())
            }
        }
    }

    fn array(
        &mut self,
        json: &mut Cursor<'_>,
        item: &Shape,
        bounds: Bounds,
        shape: &Shape,
        path: &Path<'_>,
    ) -> Step {
        let start = *json;
        if let Some(flaw) = bounds.flaw(|| start.elements().count() as f64) {
            self.report(true, path, &|| flaw.describe(shape, ""));
        }
        json.enter()?;
        let mut index = 0;
        while json.next_element()? {
            self.check(json, item, &Path::Index(path, index))?;
            index += 1;
        }
        Ok(())
    }

    fn object(&mut self, json: &mut Cursor<'_>, object: &Object, path: &Path<'_>) -> Step {
        let (listed, mut runs) = (self.found.len(), Vec::new());
        let (mut seen, mut met_unknown) = (0u64, false);
        json.enter()?;
        while let Some(key) = json.next_key()? {
            let Some((bit, member)) = object.find(&key) else {
                met_unknown = true;
                json.skip()?;
                continue;
            };
            seen |= bit;
            let start = self.found.len();
            self.check(json, member.shape, &Path::Key(path, &key))?;
            if self.found.len() > listed {
                runs.retain(|run: &Run| run.0 != bit);
                runs.push((bit, start..self.found.len()));
            }
        }
        for member in object.lacking(seen) {
            let (start, path) = (self.found.len(), Path::Name(path, member.key));
            self.report(member.presence != Presence::Required, &path, &|| {
                MISSING.into()
            });
            runs.push((object.bit_of(member.key), start..self.found.len()));
        }
        if !runs.is_empty() {
            self.put_in_order(listed, runs);
        }
        self.met_unknown = met_unknown;
        Ok(())
    }

    /// Violations are listed in the schema's order, and of a repeated key only the last counts.
    #[cold]
    fn put_in_order(&mut self, listed: usize, mut runs: Vec<Run>) {
        runs.retain(|run| !run.1.is_empty());
        let counted: usize = runs.iter().map(|run| run.1.len()).sum();
        if runs.is_sorted_by_key(|run| run.0) && listed + counted == self.found.len() {
            return;
        }
        runs.sort_by_key(|run| run.0);
        let mut unsorted: Vec<_> = self.found.drain(listed..).map(Some).collect();
        let places = runs.into_iter().flat_map(|run| run.1);
        let sorted = places.filter_map(|at| unsorted.get_mut(at - listed)?.take());
        self.found.extend(sorted);
    }

    fn union(&mut self, json: &mut Cursor<'_>, union: &Union, path: &Path<'_>) -> Step {
        let (start, listed, refusals) = (*json, self.found.len(), self.refusals);
        let Some(guess) = union.guess(start) else {
            self.stray(start, union, path);
            return json.skip().map(drop);
        };
        self.check(json, guess.shape, path)?;
        match union.reconsider(start, guess, self.refusals > refusals, self.met_unknown) {
            Some(right) => {
                self.found.truncate(listed);
                (self.refusals, *json) = (refusals, start);
                self.check(json, right.shape, path)
            }
            None => Ok(()),
        }
    }

    #[cold]
    fn stray(&mut self, value: Cursor<'_>, union: &Union, path: &Path<'_>) {
        let reason = || union.describe_stray(value);
        let is_kept = union.keeps(value);
        match union.wrong_tag(value) {
            Some(_) if union.open && is_kept => {}
            Some(key) => self.report(is_kept, &Path::Name(path, key), &reason),
            None => self.report(is_kept, path, &reason),
        }
    }
}
