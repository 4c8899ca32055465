//! What an extension adds to the flat form: the results of its requests, and wider outcomes.

use serde_json::{Value, json};

use super::Flat;
use super::protocol::{method, result_of, variants};
use crate::Error;
use crate::error::Place;
use crate::input::config::Naming;
use crate::input::document::reference_to;
use crate::input::extension::{AddedResult, ExtensionEntry};

/// `own` is the place of the extension's definitions.
pub fn extend(
    flat: &mut Flat,
    own: &Place,
    entry: &ExtensionEntry,
    naming: &Naming,
) -> Result<(), Error> {
    let mut requests = Vec::new();
    for (name, definition) in &mut flat.definitions {
        if !definition.place.is_in_file_of(own) {
            continue;
        }
        // It needs a type of its own to be a result or a capability, and to gain members later.
        let schema = &mut definition.schema;
        if schema["type"] == "object" && schema["additionalProperties"] == json!({}) {
            crate::input::document::take(schema, "additionalProperties");
            schema["properties"] = json!({});
        }
        match method(schema) {
            Some(_) if name.ends_with("Request") => requests.push(name.clone()),
            Some(_) if !name.ends_with("Notification") => {
                let reason = "the name of what has a method ends in `Request` or `Notification`";
                return definition.place.fail(reason);
            }
            _ => {}
        }
    }
    for (index, added) in entry.result.iter().enumerate() {
        add_outcome(flat, own, added, &entry.place().join("result").join(index))?;
    }
    for request in requests {
        let result = result_of(flat, naming, &request)?;
        flat.results.insert(request, result);
    }
    Ok(())
}

fn add_outcome(
    flat: &mut Flat,
    own: &Place,
    added: &AddedResult,
    place: &Place,
) -> Result<(), Error> {
    let mut answered = flat.results.iter();
    let Some((request, result)) =
        answered.find(|(request, _)| method(flat.schema(request)) == Some(&added.method))
    else {
        return place
            .join("method")
            .fail("stale entry: the base has no such request");
    };
    let is_own = |name| {
        flat.definitions
            .get(name)
            .is_some_and(|found| found.place.is_in_file_of(own))
    };
    if !is_own(&added.also) {
        return place
            .join("also")
            .fail("stale entry: the extension has no such definition");
    }
    let mut names = [added.request(), added.outcome()].into_iter();
    if let Some(taken) = names.find(|name| flat.definitions.contains_key(name)) {
        return place
            .join("name")
            .fail(format!("name clash: `{taken}` is taken"));
    }
    let arms = variants(flat, result)
        .into_iter()
        .chain([added.also.clone()]);
    let arms: Vec<Value> = arms.map(|name| reference_to(&name)).collect();
    let description = format!("What answers a {{@link {request}}} that declares the extension.");
    let schema = json!({ "description": description, "oneOf": arms });
    flat.add(&added.outcome(), schema, own.join(&added.also));
    Ok(())
}
