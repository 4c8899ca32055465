//! Checks each struct that is `allOf` its own members and a union.

use super::{Kind, Revision};
use crate::Error;

/// Each member must have one home, and the unknown ones need the variant's `extra`.
pub fn check(revision: &Revision) -> Result<(), Error> {
    for definition in revision.definitions.values() {
        let Kind::Struct(body) = &definition.kind else {
            continue;
        };
        let Some(field) = body.flattened() else {
            continue;
        };
        let place = definition.place.join("allOf");
        let Some(Kind::Union(union)) = revision.kind(&field.ty) else {
            return place.fail("cannot honour `allOf` over a union with `null`");
        };
        for variant in &union.variants {
            let Some(inner) = revision
                .struct_of(&variant.ty)
                .filter(|inner| inner.keeps_unknown)
            else {
                return place.fail(format!(
                    "cannot honour `allOf` over a union whose {} is no plain object with `properties`",
                    variant.name
                ));
            };
            let keys = inner.constants.iter().map(|constant| &constant.key);
            let mut keys = keys.chain(inner.fields.iter().map(|field| &field.key));
            if let Some(key) = keys.find(|key| body.declares(key)) {
                return place.fail(format!(
                    "cannot honour `allOf` that has `{key}` both in {} and beside it",
                    variant.name
                ));
            }
        }
    }
    Ok(())
}
