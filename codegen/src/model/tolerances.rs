//! Marks the fields and unions that `reading.toml` lets read what real peers send.

use std::collections::BTreeSet;

use super::{Field, Kind, Presence, Revision, Tolerance, Type};
use crate::input::config::Reading;

pub fn add(revision: &mut Revision, reading: &Reading) {
    let with_switches = with_switches(revision, reading);
    let mut found = Vec::new();
    for (name, definition) in &revision.definitions {
        if let Kind::Struct(body) = &definition.kind {
            let switches = with_switches.contains(name);
            let fields = body.fields.iter();
            found.extend(fields.map(|field| tolerance(revision, reading, name, field, switches)));
        }
    }
    let mut found = found.into_iter();
    for (name, definition) in &mut revision.definitions {
        match &mut definition.kind {
            Kind::Struct(body) => {
                for field in &mut body.fields {
                    field.tolerance = found.next().flatten();
                }
            }
            Kind::Union(union) => {
                union.keeps_untagged = union.has_unknown() && reading.untagged.has(name);
            }
            _ => {}
        }
    }
}

/// The structs under `switches`, and those that they hold.
fn with_switches(revision: &Revision, reading: &Reading) -> BTreeSet<String> {
    let names = revision.definitions.keys();
    let mut left: Vec<&String> = names.filter(|name| reading.switches.has(name)).collect();
    let mut found = BTreeSet::new();
    while let Some(name) = left.pop() {
        if let Kind::Struct(body) = &revision.definitions[name].kind
            && found.insert(name.clone())
        {
            let types = body.fields.iter().map(|field| revision.resolve(&field.ty));
            left.extend(types.filter_map(|ty| match ty {
                Type::Named(held) => Some(held),
                _ => None,
            }));
        }
    }
    found
}

fn tolerance(
    revision: &Revision,
    reading: &Reading,
    owner: &str,
    field: &Field,
    switches: bool,
) -> Option<Tolerance> {
    let entry = format!("{owner}.{}", field.key);
    let may_be_empty = |ty: &Type| match revision.struct_of(ty) {
        Some(body) => !body.fields.iter().any(Field::is_argument),
        None => matches!(revision.resolve(ty), Type::JsonObject | Type::Map(_)),
    };
    match revision.resolve(&field.ty) {
        Type::List(..) if field.presence == Presence::Required && reading.single.has(&entry) => {
            Some(Tolerance::Single)
        }
        _ if field.presence != Presence::Optional => None,
        Type::JsonObject if reading.loose.has(&entry) => Some(Tolerance::Loose),
        Type::List(item, _) if matches!(**item, Type::String(_)) && reading.words.has(&entry) => {
            Some(Tolerance::Words)
        }
        Type::Map(item) if switches && may_be_empty(item) => Some(Tolerance::Switches),
        ty if switches && revision.struct_of(ty).is_some() && reading.modes.has(&entry) => {
            Some(Tolerance::Modes)
        }
        ty if switches && may_be_empty(ty) => Some(Tolerance::Switch),
        _ => None,
    }
}
