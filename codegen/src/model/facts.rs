//! What hand-written code must know of the schemas, and so need not repeat.

use std::collections::{BTreeMap, BTreeSet};

use heck::ToShoutySnakeCase;

use super::{Field, Kind, Literal, Meaning, Revision, Struct};
use crate::Error;

fn structs(revision: &Revision) -> impl Iterator<Item = &Struct> {
    let definitions = revision.definitions.values();
    definitions.filter_map(|definition| match &definition.kind {
        Kind::Struct(body) => Some(body),
        _ => None,
    })
}

/// The codes of the errors that the schema defines.
pub fn error_codes(revision: &Revision) -> BTreeSet<i64> {
    let codes = structs(revision).filter_map(|body| match body.constant("code")?.value {
        Literal::Code(code) => Some(code),
        Literal::Text(_) => None,
    });
    codes.collect()
}

/// Each key with a prefix that a `_meta` declares, by the name of its constant.
///
/// # Errors
///
/// If a request's `_meta` lacks a key that an earlier revision requires there.
pub fn meta_keys(oldest_first: &[&Revision]) -> Result<BTreeMap<String, String>, Error> {
    let (mut keys, mut required) = (BTreeMap::new(), BTreeSet::<&String>::new());
    for revision in oldest_first {
        let metas = structs(revision).filter_map(|it| revision.struct_of(&it.field("_meta")?.ty));
        for Field { key, name, .. } in metas.flat_map(|meta| &meta.fields) {
            if key.contains('/') {
                keys.entry(name.to_shouty_snake_case())
                    .or_insert(key.clone());
            }
        }
        let Some((definition, meta)) = revision.meaning(&Meaning::RequestMeta) else {
            continue;
        };
        if let Some(key) = required.iter().find(|key| !meta.declares(key)) {
            return definition.place.fail(format!(
                "cannot honour a request without `{key}`, as that is read before its revision is known"
            ));
        }
        let arguments = meta.fields.iter().filter(|field| field.is_argument());
        required.extend(arguments.map(|field| &field.key));
    }
    Ok(keys)
}
