//! Says with few branches what many say.

use serde_json::{Value, json};

use super::tidy::{BRANCHES, Keywords};

/// They say nothing of what fits.
const NOTES: [&str; 5] = ["default", "deprecated", "description", "examples", "title"];

/// A schema that takes what any of `schemas` takes.
pub fn union(schemas: Vec<Value>) -> Value {
    let mut distinct: Vec<Keywords> = Vec::new();
    for schema in schemas.into_iter().flat_map(branches_of) {
        let Value::Object(schema) = schema else {
            continue;
        };
        let is_same = |other: &&mut Keywords| {
            rules(other).count() == rules(&schema).count()
                && rules(&schema).all(|(name, rule)| other.get(name) == Some(rule))
        };
        match distinct.iter_mut().find(is_same) {
            Some(same) => {
                same.retain(|name, note| name == "description" || schema.get(name) == Some(note));
                describe(same, text(&schema, "description").unwrap_or_default());
            }
            None => distinct.push(schema),
        }
    }
    if let [only] = distinct.as_mut_slice() {
        return std::mem::take(only).into();
    }
    let mut keywords = Keywords::from_iter([("anyOf".to_owned(), json!(distinct))]);
    join_choices(&mut keywords);
    keywords.into()
}

fn branches_of(schema: Value) -> Vec<Value> {
    let only = schema.as_object().filter(|keywords| keywords.len() == 1);
    let branches = only.and_then(|keywords| keywords.get("anyOf")?.as_array().cloned());
    branches.unwrap_or_else(|| vec![schema])
}

fn rules(schema: &Keywords) -> impl Iterator<Item = (&String, &Value)> {
    (schema.iter()).filter(|(name, _)| !NOTES.contains(&name.as_str()))
}

/// Makes one `enum` of the branches that only list values, with their comments in its description.
pub fn join_choices(keywords: &mut Keywords) {
    for keyword in BRANCHES {
        let Some(Value::Array(branches)) = keywords.get_mut(keyword) else {
            continue;
        };
        let mut kinds = branches.iter().filter_map(|it| as_choice(it)?.get("type"));
        let Some(kind) = kinds.next().cloned() else {
            continue;
        };
        if branches.len() > 1 && !kinds.any(|other| *other == kind) {
            continue;
        }
        let (choices, others): (Vec<Value>, Vec<Value>) = (std::mem::take(branches).into_iter())
            .partition(|it| as_choice(it).is_some() && it.get("type") == Some(&kind));
        let (mut values, mut lines) = (Vec::new(), Vec::new());
        for choice in choices.iter().filter_map(Value::as_object) {
            let listed = choice.get("enum").and_then(Value::as_array);
            let new = listed
                .into_iter()
                .flatten()
                .filter(|it| !values.contains(*it));
            let new = Vec::from_iter(new.cloned());
            let names = Vec::from_iter(new.iter().map(Value::to_string)).join(", ");
            lines.extend(
                comment(choice).map(|it| match it.starts_with("- ") && new.len() > 1 {
                    // It was joined before.
                    true => it,
                    false => item(&format!("{names}: {it}")),
                }),
            );
            values.extend(new);
        }
        let mut joined = Keywords::new();
        let target = if others.is_empty() {
            &mut *keywords
        } else {
            &mut joined
        };
        target.remove(keyword);
        target.insert("type".to_owned(), kind);
        target.insert("enum".to_owned(), values.into());
        describe(target, &lines.join("\n"));
        if !others.is_empty() {
            keywords.insert(
                keyword.to_owned(),
                [vec![joined.into()], others].concat().into(),
            );
        }
    }
}

fn as_choice(branch: &Value) -> Option<&Keywords> {
    let branch = branch.as_object()?;
    let only_lists = rules(branch).all(|(name, _)| name == "enum" || name == "type");
    (only_lists && branch.contains_key("enum")).then_some(branch)
}

fn text<'a>(schema: &'a Keywords, keyword: &str) -> Option<&'a str> {
    schema.get(keyword)?.as_str()
}

/// All that a variant's author says of it.
pub fn comment(branch: &Keywords) -> Option<String> {
    let is_deprecated = branch.get("deprecated") == Some(&true.into());
    let parts = [
        is_deprecated.then_some("Deprecated."),
        text(branch, "title"),
        text(branch, "description"),
    ];
    Some(Vec::from_iter(parts.into_iter().flatten()).join("\n")).filter(|it| !it.is_empty())
}

/// An item of a Markdown list, which no line of `text` can end.
pub fn item(text: &str) -> String {
    format!("- {}", text.replace('\n', "\n  "))
}

/// Adds a paragraph to the description, unless it is there.
pub fn describe(schema: &mut Keywords, paragraph: &str) {
    let description = match text(schema, "description") {
        _ if paragraph.is_empty() => return,
        Some(said) if said.contains(paragraph) => return,
        Some(said) => format!("{said}\n\n{paragraph}"),
        None => paragraph.to_owned(),
    };
    schema.insert("description".to_owned(), description.into());
}
