//! Reading fills in a blank value, so every type needs one that does not hold itself.

use std::collections::BTreeSet;

use crate::Error;
use crate::model::{Kind, Presence, Revision, Type, Union};

/// Gives each union the variant that its blank value has, and refuses a type with no finite value.
pub fn settle(revision: &mut Revision) -> Result<(), Error> {
    let mut settled = BTreeSet::new();
    // A union leaves its cheapest variant only when nothing else can be settled.
    while settle_more(revision, &mut settled, false) || settle_more(revision, &mut settled, true) {}
    let unsettled = |name: &&String| !settled.contains(*name);
    let Some(mut name) = revision.definitions.keys().find(unsettled) else {
        return Ok(());
    };
    // The first may only use a cycle, so this goes on to a definition that is part of it.
    let mut seen = BTreeSet::new();
    while seen.insert(name) {
        let parts = parts(&revision.definitions[name].kind);
        name = parts
            .into_iter()
            .filter_map(held)
            .find(unsettled)
            .unwrap_or(name);
    }
    revision.definitions[name]
        .place
        .fail("no value fits: the definition always requires itself")
}

fn settle_more(revision: &mut Revision, settled: &mut BTreeSet<String>, any_variant: bool) -> bool {
    let before = settled.len();
    for (name, definition) in &mut revision.definitions {
        if settled.contains(name) {
            continue;
        }
        let is_finite = |ty: &Type| held(ty).is_none_or(|name| settled.contains(name));
        let is_settled = match &mut definition.kind {
            Kind::Union(union) if union.catch_all().is_some() => true,
            Kind::Union(union) => {
                let others = (0..union.variants.len()).filter(|_| any_variant);
                let mut choices = [cheapest(union)].into_iter().chain(others);
                let found = choices.find(|&at| is_finite(&union.variants[at].ty));
                union.blank = found.unwrap_or_default();
                found.is_some()
            }
            other => parts(other).into_iter().all(is_finite),
        };
        if is_settled {
            settled.insert(name.clone());
        }
    }
    settled.len() > before
}

fn cheapest(union: &Union) -> usize {
    let scalar = union.rule.scalars.first().map(|(_, variant)| *variant);
    scalar.unwrap_or(union.variants.len() - 1)
}

/// The types that a blank value of this kind can be made of.
fn parts(kind: &Kind) -> Vec<&Type> {
    match kind {
        Kind::Struct(body) => {
            let fields = body.fields.iter();
            let required = fields.filter(|field| field.presence == Presence::Required);
            required.map(|field| &field.ty).collect()
        }
        Kind::Union(union) => union.variants.iter().map(|variant| &variant.ty).collect(),
        Kind::Alias(target) => vec![target],
        Kind::Enum(_) | Kind::Kept(_) => Vec::new(),
    }
}

/// The definition that even a blank `ty` holds: lists, maps and options start empty.
fn held(ty: &Type) -> Option<&String> {
    match ty {
        Type::Named(name) => Some(name),
        Type::Boxed(inner) => held(inner),
        _ => None,
    }
}
