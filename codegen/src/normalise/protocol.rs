//! What MCP's schemas say only by convention: who sends what, and what answers each request.

use serde_json::{Value, json};

use super::{Flat, Part, Sender, Side};
use crate::Error;
use crate::error::Place;
use crate::input::config::Naming;
use crate::input::document::{entries, list, reference_to, referent, take};
use crate::input::files::NAMING;

pub fn method(schema: &Value) -> Option<&str> {
    schema["properties"]["method"]["const"].as_str()
}

/// Leaves each request and notification a method and `params`, with the `_meta` of its base.
pub fn strip_envelopes(flat: &mut Flat) -> Result<(), Error> {
    let meta_of = |base: &str| {
        flat.schema(base)
            .pointer("/properties/params/properties/_meta")
            .cloned()
    };
    let bases = [Part::RequestBase, Part::NotificationBase].into_iter();
    let bases = bases.filter_map(|part| flat.roles.get(part));
    let bases: Vec<_> = bases.map(|base| (base.clone(), meta_of(base))).collect();
    for (name, definition) in &mut flat.definitions {
        let schema = &mut definition.schema;
        // The older files lost the `_meta` that schema.ts gives all params by inheritance.
        let inherited = bases
            .iter()
            .find_map(|(base, meta)| meta.as_ref().filter(|_| name.ends_with(base)));
        if let (Some(meta), Some(Value::Object(params))) = (
            inherited,
            schema.pointer_mut("/properties/params/properties"),
        ) {
            params.entry("_meta").or_insert_with(|| meta.clone());
        }
        if method(schema).is_none() {
            continue;
        }
        let members = &mut schema["properties"];
        take(members, "id");
        take(members, "jsonrpc");
        if members.get("params").is_none() {
            members["params"] = json!({ "type": "object", "additionalProperties": {} });
        }
        if members["params"].get("const").is_some() {
            let place = definition.place.join("properties").join("params");
            return place.fail("cannot honour constant `params`");
        }
        if let Some((key, _)) = entries(members)
            .into_iter()
            .find(|(key, _)| !["method", "params"].contains(&key.as_str()))
        {
            let place = definition.place.join("properties").join(key);
            return place.fail("cannot honour a member beside JSON-RPC's own: put it in `params`");
        }
    }
    Ok(())
}

/// With one kind of answer left, a schema has a reference to it or a copy in place of the union.
pub fn keep_input_responses_a_union(flat: &mut Flat) {
    let Some(union) = flat.roles.get(Part::InputResponses) else {
        return;
    };
    // An erratum may have changed the original and not the copy, so only the members' names count.
    let keys = |name: &str| {
        let members = entries(&flat.schema(name)["properties"]).into_iter();
        members.map(|(key, _)| key).collect::<Vec<_>>()
    };
    let mut others = flat.definitions.keys().filter(|name| *name != union);
    let original = others.find(|name| !keys(name).is_empty() && keys(name) == keys(union));
    let only = referent(flat.schema(union)).or(original.map(String::as_str));
    let only = only.map(reference_to);
    if let (Some(only), Some(definition)) = (only, flat.definitions.get_mut(union)) {
        definition.schema = json!({ "oneOf": [only] });
    }
}

/// Adds each sender's payload unions. The schema's own unions become aliases of them.
pub fn add_sides(flat: &mut Flat, naming: &Naming) -> Result<(), Error> {
    if flat.roles.get(Part::Requests(Sender::Client)).is_none() {
        return Ok(());
    }
    let listed = |part: Part| {
        let missing = || {
            Place::root(NAMING)
                .join("roles")
                .error(format!("`{}` is missing", part.key()))
        };
        naming.roles.get(&part.key()).ok_or_else(missing)
    };
    let sides = [Side::of(Sender::Client), Side::of(Sender::Server)];
    for side in &sides {
        let mut requests = listed(Part::Requests(side.sender))?.clone();
        // From 2026-07-28 a server's requests travel inside a result.
        if !flat.definitions.contains_key(&requests)
            && let Some(inputs) = flat.roles.get(Part::InputRequests).cloned()
        {
            let mut alias = reference_to(&inputs);
            alias["description"] = format!("A server's request, which in this revision is an {{@link {inputs}}}: it travels inside a result that asks for input, not as a message of its own.").into();
            flat.add(&requests, alias, flat.place_of(&inputs));
            requests = inputs;
        }
        add_payload(flat, &requests, &side.requests, &[], "request")?;
        let notifications = listed(Part::Notifications(side.sender))?;
        add_payload(
            flat,
            notifications,
            &side.notifications,
            &[],
            "notification",
        )?;
    }
    for (side, peer) in sides.iter().zip(sides.iter().rev()) {
        let mut answers = Vec::new();
        for request in variants(flat, &peer.requests) {
            let result = result_of(flat, naming, &request)?;
            answers.extend(variants(flat, &result));
            flat.results.insert(request, result);
        }
        answers.push(listed(Part::GenericResult)?.clone());
        add_payload(
            flat,
            listed(Part::Results(side.sender))?,
            &side.results,
            &answers,
            "result",
        )?;
    }
    flat.sides = sides.into();
    Ok(())
}

/// The definitions that `name` is a choice of.
pub fn variants(flat: &Flat, name: &str) -> Vec<String> {
    let name = flat.resolve(name);
    match list(&flat.schema(name)["oneOf"]) {
        [] => vec![name.to_owned()],
        arms => arms
            .iter()
            .filter_map(referent)
            .map(|arm| flat.resolve(arm).to_owned())
            .collect(),
    }
}

fn add_payload(
    flat: &mut Flat,
    union: &str,
    payload: &str,
    more: &[String],
    noun: &str,
) -> Result<(), Error> {
    let place = flat.place_of(union);
    if let Some(taken) = flat.definitions.get(payload) {
        return taken.place.fail(format!(
            "name clash: `{payload}` is the union of one sender's {noun}s"
        ));
    }
    let mut names = variants(flat, union);
    // A union of one is written out as a copy of its only variant.
    if let Some(only) = method(flat.schema(union)) {
        let mut others = flat.definitions.keys().filter(|name| *name != union);
        names = others
            .find(|name| method(flat.schema(name)) == Some(only))
            .cloned()
            .into_iter()
            .collect();
    }
    for name in more {
        if !names.contains(name) {
            names.push(name.clone());
        }
    }
    names.sort_by_key(|name| Some(name) == flat.roles.get(Part::GenericResult));
    let fits = |name: &String| {
        let schema = flat.schema(name);
        schema.get("properties").is_some() && method(schema).is_some() == (noun != "result")
    };
    if names.is_empty() || !names.iter().all(fits) {
        return place.fail(format!("expected a union of {noun}s"));
    }
    let arms: Vec<Value> = names.iter().map(|name| reference_to(name)).collect();
    let sender = payload
        .rsplit("From")
        .next()
        .unwrap_or_default()
        .to_lowercase();
    let description = format!("Any {noun} that a {sender} sends, without its envelope.");
    flat.add(
        payload,
        json!({ "description": description, "oneOf": arms }),
        place,
    );
    if let Some(definition) = flat.definitions.get_mut(union) {
        let description = take(&mut definition.schema, "description");
        definition.schema = reference_to(payload);
        if let Some(description) = description {
            definition.schema["description"] = description;
        }
    }
    Ok(())
}

pub fn result_of(flat: &mut Flat, naming: &Naming, request: &str) -> Result<String, Error> {
    let stem = request.strip_suffix("Request").unwrap_or(request);
    let in_response =
        referent(&flat.schema(&format!("{stem}ResultResponse"))["properties"]["result"]);
    let result = naming
        .results
        .name(request)
        .or(in_response.map(str::to_owned));
    let result = result.unwrap_or_else(|| format!("{stem}Result"));
    let place = flat.place_of(request);
    if !flat.definitions.contains_key(&result) {
        return place.fail(format!("there is no `{result}` to answer this request. Name its result under `results` in schema/{NAMING}"));
    }
    let params = referent(&flat.schema(request)["properties"]["params"]);
    let params = params
        .map(|params| variants(flat, params))
        .unwrap_or_default();
    let keys = params
        .iter()
        .flat_map(|params| entries(&flat.schema(params)["properties"]));
    let further = keys.filter(|(key, _)| {
        naming
            .further_results
            .peek(key)
            .is_some_and(|name| flat.definitions.contains_key(name))
    });
    let Some(further) = further
        .filter_map(|(key, _)| naming.further_results.get(key))
        .next()
    else {
        return Ok(result);
    };
    let outcome = format!("{stem}Outcome");
    let schema = json!({ "oneOf": [reference_to(&result), reference_to(further)] });
    match flat.definitions.get(&outcome) {
        Some(taken) if taken.schema != schema => {
            return taken.place.fail(format!(
                "name clash: `{outcome}` is what answers `{request}`"
            ));
        }
        _ => flat.add(&outcome, schema, place),
    }
    Ok(outcome)
}
