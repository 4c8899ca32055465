//! Finds what the schema lets through, though the specification forbids it or it is surely a slip.

mod input_schema;
mod rules;
mod skill;
#[rustfmt::skip]
#[path = "../../revisions/lints.rs"]
mod table;

use std::collections::HashSet;

use super::{Object, Path, PathAllowance, Shape, Violation};
use crate::json::{Broken, Cursor};
use crate::syntax::read::{excerpt, is_respelling};
use rules::Lint;
pub use skill::{path_in_skill, skill_faults};
use table::lint_of;

/// For JSON that we wrote. If that is too deep, validation says so.
pub fn slips(json: &str, shape: &Shape) -> Vec<Violation> {
    let (allowance, found) = (PathAllowance::of(json), Vec::new());
    let mut walk = Walk { allowance, found };
    let _ = walk.value(&mut Cursor::new(json), shape, &Path::Root);
    walk.found.extend(walk.allowance.check().err());
    walk.found
}

type Step = Result<(), Broken>;

struct Walk {
    allowance: PathAllowance,
    found: Vec<Violation>,
}

impl Walk {
    fn report(&mut self, path: &Path<'_>, reason: impl Into<String>) {
        if let Some(path) = self.allowance.spend(path) {
            let reason = reason.into();
            self.found.push(Violation { path, reason });
        }
    }

    fn value(&mut self, json: &mut Cursor<'_>, shape: &Shape, path: &Path<'_>) -> Step {
        match (shape, json.peek()) {
            (Shape::Nullable(inner) | Shape::Kept(inner), _) => self.value(json, inner, path),
            (Shape::Union(union), _) => {
                let arm = union.resolve(*json).map_or(&Shape::Any, |pick| pick.shape);
                self.value(json, arm, path)
            }
            (Shape::Object(object), b'{') => {
                self.asks(*json, object, path);
                if (object.members.iter()).any(|it| lint_of(object.name, it.key) == Lint::Skill) {
                    self.skill(*json, path);
                    self.skill_limits(*json, path);
                }
                self.members(json, Some(object), &Shape::Any, path)
            }
            (Shape::Map(item), b'{') => self.members(json, None, item, path),
            (_, b'{') => self.members(json, None, &Shape::Any, path),
            (Shape::Array(item, _), b'[') => self.elements(json, item, path),
            (_, b'[') => self.elements(json, &Shape::Any, path),
            _ => json.skip().map(drop),
        }
    }

    fn elements(&mut self, json: &mut Cursor<'_>, item: &Shape, path: &Path<'_>) -> Step {
        json.enter()?;
        let mut index = 0;
        while json.next_element()? {
            self.value(json, item, &Path::Index(path, index))?;
            index += 1;
        }
        Ok(())
    }

    /// Members that `object` does not declare have the shape `other`.
    fn members(
        &mut self,
        json: &mut Cursor<'_>,
        object: Option<&Object>,
        other: &Shape,
        path: &Path<'_>,
    ) -> Step {
        let mut seen = HashSet::new();
        json.enter()?;
        while let Some(key) = json.next_key()? {
            let (name, path) = (key.name(), Path::Key(path, &key));
            let member = object.and_then(|object| object.member(&name));
            if let Some(object) = object {
                let mut declared = object.members.iter().filter(|_| member.is_none());
                if let Some(meant) = declared.find(|meant| is_respelling(&name, meant.key)) {
                    self.report(&path, format!("expected the spelling {:?}", meant.key));
                }
                self.apply(lint_of(object.name, &name), *json, &path);
            }
            if !seen.insert(name) {
                self.report(&path, "expected this member once, found it twice");
            }
            self.value(json, member.map_or(other, |member| member.shape), &path)?;
        }
        Ok(())
    }

    fn asks(&mut self, json: Cursor<'_>, object: &Object, path: &Path<'_>) {
        let keys = object.members.iter().map(|member| member.key);
        let asking: Vec<&str> = keys
            .filter(|key| lint_of(object.name, key) == Lint::Asks)
            .collect();
        let asks = |key: &&str| {
            json.get_set(key)
                .is_some_and(|value| !value.starts_with("{}"))
        };
        if !asking.is_empty() && !asking.iter().any(asks) {
            self.report(
                path,
                format!("expected something in one of {asking:?}, found nothing"),
            );
        }
    }

    fn apply(&mut self, lint: Lint, json: Cursor<'_>, path: &Path<'_>) {
        match lint {
            Lint::None | Lint::Asks | Lint::Skill => {}
            Lint::InputSchema => self.input_schema(json, path),
            Lint::MetaKeys | Lint::ExtensionIds => {
                for (key, _) in json.members() {
                    self.text(lint, &key.name(), &Path::Key(path, &key));
                }
            }
            Lint::UniqueNames => {
                let mut seen = HashSet::new();
                for (index, item) in json.elements().enumerate() {
                    let name = item.get("name").and_then(Cursor::string);
                    if name.is_some_and(|name| !seen.insert(name)) {
                        let reason = "expected a name that no earlier item has";
                        self.report(&Path::Name(&Path::Index(path, index), "name"), reason);
                    }
                }
            }
            Lint::Uri | Lint::FileUri | Lint::ImageUri | Lint::ToolName => {
                if let Some(text) = json.string() {
                    self.text(lint, &text, path);
                }
                for (index, item) in json.elements().enumerate() {
                    self.apply(lint, item, &Path::Index(path, index));
                }
            }
        }
    }

    fn text(&mut self, lint: Lint, text: &str, path: &Path<'_>) {
        if let Some(expected) = lint.unmet_by(text) {
            self.unmet(expected, text, path);
        }
    }

    fn unmet(&mut self, expected: &str, found: &str, path: &Path<'_>) {
        let found = excerpt(found, 40);
        self.report(path, format!("expected {expected}, found \"{found}\""));
    }
}
