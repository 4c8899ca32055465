//! Says a value in another form than it came in.

use std::collections::BTreeSet;

use super::objects::Pair;
use super::{Rewrite, Step};
use crate::convert::ChangeKind;
use crate::convert::tables::Tables;
use crate::json::Cursor;
use crate::shape::{MISSING, Meaning, Object, Path, Piece, Shape, StandIn, Union};
use crate::syntax::read::whole;
use crate::syntax::write::to_json;

const OPTIONS: &str = "oneOf";
const VALUES: &str = "enum";
const NAMES: &str = "enumNames";
const CONTENT: &str = "content";
const REQUIRED: &str = "required";
const CODE: &str = "code";

/// The arm that says a titled choice with `enum` and `enumNames`.
pub fn choice_for(source: &Object, union: &Union) -> Option<&'static Shape> {
    let has_names = |arm: &&Shape| {
        arm.as_object()
            .is_some_and(|arm| arm.member(NAMES).is_some())
    };
    let mut arms = union.arms.iter().map(|arm| arm.shape);
    matches!(source.meaning, Meaning::TitledChoice).then(|| arms.find(has_names))?
}

impl Rewrite<'_> {
    /// The best stand-in for `source` that `union` has an arm for, if stand-ins are wanted.
    pub(super) fn stand_in_for(
        &self,
        source: &Object,
        union: &Union,
    ) -> Option<(&'static StandIn, &'static Object)> {
        let (true, Meaning::StandIns(stand_ins)) = (self.plan.stand_ins, source.meaning) else {
            return None;
        };
        let mut stand_ins = stand_ins.iter();
        stand_ins.find_map(|stand_in| Some((stand_in, union.arm_tagged(stand_in.tag)?)))
    }

    pub(super) fn stand_in(
        &mut self,
        json: &mut Cursor<'_>,
        from: &Object,
        (stand_in, to): (&StandIn, &Object),
        path: &Path<'_>,
    ) -> Step {
        for piece in stand_in.pieces {
            let piece = match piece {
                Piece::Json(json) => json,
                Piece::Content(name) => {
                    let quoted = self.string_member(*json, name, path)?;
                    quoted.get(1..quoted.len() - 1).unwrap_or_default()
                }
            };
            self.out.push_str(piece);
        }
        self.note(ChangeKind::Replaced, path)?;
        self.members(json, Pair { from, to }, stand_in.keys, path)
    }

    /// The JSON of a member that must be a string.
    fn string_member<'j>(
        &mut self,
        object: Cursor<'j>,
        name: &str,
        path: &Path<'_>,
    ) -> Step<&'j str> {
        match object.get(name).filter(|value| value.peek() == b'"') {
            Some(mut value) => Ok(value.skip()?),
            None => self.cannot_say(&Path::Name(path, name), MISSING),
        }
    }

    /// `oneOf` with a title for each constant, as `enum` with `enumNames`.
    pub(super) fn named_choice(
        &mut self,
        json: &mut Cursor<'_>,
        pair: Pair<'_>,
        path: &Path<'_>,
    ) -> Step {
        let list = &Path::Name(path, OPTIONS);
        let Some(options) = json.get(OPTIONS).filter(|options| options.peek() == b'[') else {
            return self.cannot_say(list, MISSING);
        };
        for (name, part) in [(VALUES, "const"), (NAMES, "title")] {
            self.drop_if_present(*json, name, path)?;
            self.push_name(name);
            self.out.push('[');
            for (index, option) in options.elements().enumerate() {
                let text = self.string_member(option, part, &Path::Index(list, index))?;
                self.out.extend([text, ","]);
            }
            self.close(']');
            self.out.push(',');
        }
        for (index, option) in options.elements().enumerate() {
            let others = option
                .members()
                .filter(|(key, _)| !key.is("const") && !key.is("title"));
            for (key, _) in others {
                self.note(
                    ChangeKind::Dropped,
                    &Path::Key(&Path::Index(list, index), &key),
                )?;
            }
        }
        self.members(json, pair, &[OPTIONS, VALUES, NAMES], path)
    }

    /// A vendor's member gives way to one that has moved there.
    pub(super) fn drop_if_present(
        &mut self,
        object: Cursor<'_>,
        name: &str,
        path: &Path<'_>,
    ) -> Step {
        match object.get(name) {
            Some(_) => self.note(ChangeKind::Dropped, &Path::Name(path, name)),
            None => Ok(()),
        }
    }

    /// Gives a dropped structured value a place in the object written at `begin`, if it says nothing else.
    #[cold]
    pub(super) fn structured_as_text(&mut self, structured: &str, begin: usize) {
        let written = Cursor::new(self.out.get(begin..).unwrap_or_default());
        let empty = written
            .get(CONTENT)
            .filter(|content| content.starts_with("[]"));
        let at = empty.map(|content| begin + content.offset() + 1);
        if let Some((at, Ok(text))) = at.map(|at| (at, to_json(structured))) {
            self.out
                .insert_str(at, &[r#"{"type":"text","text":"#, &text, "}"].concat());
        }
    }

    /// The schemas of properties, where the target takes only objects.
    pub(super) fn subschemas(
        &mut self,
        json: &mut Cursor<'_>,
        from: &Shape,
        path: &Path<'_>,
    ) -> Step {
        let mut copied = json.offset();
        json.enter()?;
        while let Some(key) = json.next_key()? {
            let before = json.since(copied);
            let object = match json.skip()? {
                "true" | "[]" => "{}",
                "false" => r#"{"not":{}}"#,
                other if other.starts_with('{') => continue,
                // The source's schema rejects it too.
                _ if matches!(from, Shape::Map(_)) && !self.is_strict => continue,
                _ => return self.cannot_say(&Path::Key(path, &key), "expected a schema"),
            };
            self.out.extend([before, object]);
            copied = json.offset();
        }
        self.out.push_str(json.since(copied));
        Ok(())
    }

    /// The fields of `form`, less the optional ones that cannot be said.
    pub(super) fn fields(
        &mut self,
        json: &mut Cursor<'_>,
        form: Cursor<'_>,
        from: &'static Shape,
        to: &'static Shape,
        path: &Path<'_>,
    ) -> Step {
        let (Shape::Map(from), Shape::Map(to)) = (from, to) else {
            return self.value(json, from, to, path);
        };
        let names = form.get(REQUIRED).into_iter().flat_map(Cursor::elements);
        let mut required = BTreeSet::new();
        required.extend(names.filter_map(Cursor::string));
        self.map(json, from, to, Some(&required), path)
    }

    /// One string, as the list of its words.
    pub(super) fn words(
        &mut self,
        json: &mut Cursor<'_>,
        from: &'static Shape,
        path: &Path<'_>,
    ) -> Step {
        let text = json.string().unwrap_or_default();
        self.pass(json, from, path)?;
        let words: Vec<&str> = text.split_whitespace().collect();
        self.out.push_str(&to_json(&words).unwrap_or_default());
        Ok(())
    }

    /// An error, whose code the target may have retired.
    pub(super) fn rpc_error(
        &mut self,
        json: &mut Cursor<'_>,
        pair: Pair<'_>,
        path: &Path<'_>,
    ) -> Step {
        let code = json.get(CODE).filter(|code| code.peek() == b'-');
        let code = code.and_then(|code| i64::try_from(whole(code.json())?).ok());
        let sent = |tables: &Tables, code| tables.version.code_for(code);
        let is_retired = |&code: &i64| {
            sent(self.plan.source, code) == Some(code) && sent(self.plan.target, code) != Some(code)
        };
        match code
            .filter(is_retired)
            .map(|old| (old, sent(self.plan.target, old)))
        {
            None => self.members(json, pair, &[], path),
            Some((old, None)) => self.has_no(&Path::Name(path, CODE), &format!("error {old}")),
            Some((_, Some(new))) => {
                self.push_member(CODE, &new.to_string());
                self.members(json, pair, &[CODE], path)
            }
        }
    }
}
