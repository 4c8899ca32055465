//! Makes one object of an enum's variants, and says in words which members go together.

use schemars::Schema;
use serde_json::Value;

use super::choices::{comment, describe, item, union};
use super::tidy::{BRANCHES, Keywords};

pub const FOR_OTHER_MEMBERS: [&str; 2] = ["additionalProperties", "unevaluatedProperties"];

#[derive(Default)]
struct Object {
    properties: Keywords,
    required: Vec<String>,
    /// The schema of any other member.
    others: Option<Value>,
    /// Each is a choice among variants.
    notes: Vec<String>,
}

/// `whole` is what references point into.
pub fn merge(schema: &mut Keywords, whole: &Schema) {
    let is_part = |name: &str| ["$ref", "allOf"].contains(&name) || BRANCHES.contains(&name);
    if !schema.keys().any(|name| is_part(name)) {
        return;
    }
    let object = Object::of(schema, whole, &[]);
    schema.retain(|name, _| !is_part(name) && !FOR_OTHER_MEMBERS.contains(&name.as_str()));
    schema.insert("properties".to_owned(), object.properties.into());
    if !object.required.is_empty() {
        schema.insert("required".to_owned(), object.required.into());
    }
    schema.extend(
        object
            .others
            .map(|it| ("additionalProperties".to_owned(), it)),
    );
    describe(schema, &object.notes.join("\n\n"));
}

fn list<'a>(schema: &'a Keywords, keyword: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    (schema.get(keyword).and_then(Value::as_array).into_iter()).flatten()
}

/// The branches that are objects. One that is only a choice itself, as an `Option` holds, gives its own.
fn variants<'a>(schema: &'a Keywords, keyword: &str, found: &mut Vec<&'a Keywords>) {
    for branch in list(schema, keyword).filter_map(Value::as_object) {
        let mut choices = BRANCHES.iter().filter(|it| branch.contains_key(**it));
        match (choices.next(), choices.next()) {
            _ if branch.get("type").is_some_and(|kind| kind != "object") => {}
            (Some(inner), None) if !branch.contains_key("properties") => {
                variants(branch, inner, found);
            }
            _ => found.push(branch),
        }
    }
}

impl Object {
    /// `followed` has the references that led here.
    fn of(schema: &Keywords, whole: &Schema, followed: &[&str]) -> Self {
        let properties = schema.get("properties").and_then(Value::as_object);
        let required = list(schema, "required").filter_map(Value::as_str);
        let mut object = Self {
            properties: properties.cloned().unwrap_or_default(),
            required: Vec::from_iter(required.map(str::to_owned)),
            others: (FOR_OTHER_MEMBERS.iter().find_map(|&it| schema.get(it))).cloned(),
            notes: Vec::new(),
        };
        if schema.contains_key("patternProperties") {
            object.others = None;
        }
        let reference = schema.get("$ref").and_then(Value::as_str);
        if let Some(reference) = reference.filter(|it| !followed.contains(it)) {
            if let Some(Value::Object(target)) = whole.pointer(reference) {
                object.add(Self::of(target, whole, &[followed, &[reference]].concat()));
            }
        }
        for part in list(schema, "allOf").filter_map(Value::as_object) {
            object.add(Self::of(part, whole, followed));
        }
        for keyword in BRANCHES {
            let mut branches = Vec::new();
            variants(schema, keyword, &mut branches);
            let variants =
                (branches.into_iter()).map(|it| (Self::of(it, whole, followed), comment(it)));
            object.add(Self::any_of(&Vec::from_iter(variants)));
        }
        object
    }

    fn add(&mut self, part: Self) {
        for (name, property) in part.properties {
            self.properties.entry(name).or_insert(property);
        }
        for name in part.required {
            if !self.required.contains(&name) {
                self.required.push(name);
            }
        }
        self.others = self.others.take().or(part.others);
        self.notes.extend(part.notes);
    }

    /// Each variant comes with its doc comment.
    fn any_of(variants: &[(Self, Option<String>)]) -> Self {
        let all = || variants.iter().map(|(variant, _)| variant);
        let Some(first) = all().next() else {
            return Self::default();
        };
        let mut properties = Keywords::new();
        for name in all().flat_map(|it| it.properties.keys()) {
            let schemas =
                all().filter_map(|it| it.properties.get(name).or(it.others.as_ref()).cloned());
            (properties.entry(name)).or_insert_with(|| union(schemas.collect()));
        }
        let mut required = first.required.clone();
        required.retain(|name| all().all(|it| it.required.contains(name)));
        let others = Option::<Vec<Value>>::from_iter(all().map(|it| it.others.clone()));
        let others = others.map(|schemas| match schemas.iter().all(|it| *it == false) {
            true => false.into(),
            false => union(schemas),
        });
        let items = variants
            .iter()
            .map(|(it, comment)| it.item(&properties, comment.as_deref()));
        let items = Vec::from_iter(items).join("\n");
        Self {
            properties,
            required,
            others,
            notes: vec![format!("Give the members of one of these:\n{items}")],
        }
    }

    /// As in ``- `kind`: "circle", `radius`, optionally `colour`. A round shape.``
    fn item(&self, joined: &Keywords, comment: Option<&str>) -> String {
        let member = |name: &String| {
            let own = self.properties.get(name).unwrap_or(&Value::Null);
            let is_one_of_several = joined.get(name).is_some_and(|it| it.get("anyOf").is_some());
            match (
                own.get("enum").and_then(Value::as_array).map(Vec::as_slice),
                own.get("type"),
            ) {
                (Some([tag]), _) => format!("`{name}`: {tag}"),
                (_, Some(Value::String(kind))) if is_one_of_several => format!("`{name}` ({kind})"),
                _ => format!("`{name}`"),
            }
        };
        let mut members = Vec::from_iter(self.required.iter().map(member));
        let optional = self
            .properties
            .keys()
            .filter(|it| !self.required.contains(it));
        members.extend(optional.map(|name| format!("optionally {}", member(name))));
        let is_open = self.others.as_ref().is_some_and(|it| *it != false);
        members.extend(is_open.then(|| "members of any name".to_owned()));
        let members = match members.is_empty() {
            true => "none of them".to_owned(),
            false => members.join(", "),
        };
        let line = comment.map_or(members.clone(), |comment| format!("{members}. {comment}"));
        item(&[vec![line], self.notes.clone()].concat().join("\n"))
    }
}
