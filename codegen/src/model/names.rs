//! Refuses names that would clash in the emitted Rust.

use std::collections::BTreeMap;

use heck::ToSnakeCase;
use syn::{Item, UseTree};

use crate::Error;
use crate::error::Place;
use crate::input::files::NAMING;
use crate::model::{ConstantPresence, Definition, Kind, Revision};

/// Rust's prelude, which a glob import must not shadow.
const PRELUDE: &str = "AsMut AsRef Box Clone Copy Default DoubleEndedIterator Drop Eq Err \
    ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator Future Into IntoFuture IntoIterator \
    Iterator None Ok Option Ord PartialEq PartialOrd Result Self Send Sized Some String Sync ToOwned \
    ToString TryFrom TryInto Unpin Vec";

/// What every revision's module exports beside its own types. Only its text is used.
const CRATE_PRELUDE: &str = include_str!("../../../generated/src/prelude.rs");

/// Hand-written items that stand beside a revision's types only under some features.
const CONDITIONAL: &str = "LegacySession Messages";

/// Emitted for each sender, which stands for the `*`.
const BY_SENDER: &str =
    "*JsonrpcNotification *JsonrpcRequest *JsonrpcResponse *Message *Messages MessageFrom*";

/// The names that are taken in one scope, with who took them.
struct Scope {
    taken: BTreeMap<String, String>,
    /// The table that can give another name.
    table: &'static str,
}

impl Scope {
    fn new(table: &'static str) -> Self {
        let taken = BTreeMap::new();
        Self { taken, table }
    }

    fn reserve(&mut self, names: &str, owner: &str) {
        self.taken.extend(
            names
                .split_whitespace()
                .map(|name| (name.to_owned(), owner.to_owned())),
        );
    }

    fn claim(&mut self, name: &str, place: &Place) -> Result<(), Error> {
        match self.taken.insert(name.to_owned(), place.to_string()) {
            None => Ok(()),
            Some(owner) => place.fail(format!(
                "name clash: `{name}` is taken by {owner}. Name it under `{}` in schema/{NAMING}",
                self.table
            )),
        }
    }
}

/// The names that the `use` items of a file bring in.
fn exports(source: &str) -> syn::Result<Vec<String>> {
    fn names(tree: &UseTree) -> Vec<String> {
        match tree {
            UseTree::Path(path) => names(&path.tree),
            UseTree::Group(group) => group.items.iter().flat_map(names).collect(),
            UseTree::Name(name) => vec![name.ident.to_string()],
            UseTree::Rename(rename) => vec![rename.rename.to_string()],
            UseTree::Glob(_) => Vec::new(),
        }
    }
    let items = syn::parse_file(source)?.items.into_iter();
    let exports = items.flat_map(|item| match item {
        Item::Use(item) => names(&item.tree),
        _ => Vec::new(),
    });
    Ok(exports.collect())
}

pub fn check(revision: &Revision) -> Result<(), Error> {
    // Shape tables are named in snake case, where `AB` and `Ab` are one.
    let (mut types, mut tables) = (Scope::new("types"), Scope::new("types"));
    types.reserve(PRELUDE, "Rust's prelude");
    let shared = exports(CRATE_PRELUDE).map_err(|cause| {
        Place::root("").error(format!("generated/src/prelude.rs is not Rust: {cause}"))
    })?;
    types.reserve(&shared.join(" "), "a hand-written item");
    types.reserve(CONDITIONAL, "a hand-written item");
    for side in &revision.sides {
        types.reserve(
            &BY_SENDER.replace('*', &side.sender.to_string()),
            "the message layer",
        );
    }
    for definition in revision.definitions.values() {
        if definition.shared.as_ref() != Some(&definition.rust_name) {
            types.claim(&definition.rust_name, &definition.place)?;
            tables.claim(&definition.rust_name.to_snake_case(), &definition.place)?;
        }
        check_members(definition)?;
    }
    Ok(())
}

fn check_members(definition: &Definition) -> Result<(), Error> {
    let (mut scope, place) = (Scope::new("members"), &definition.place);
    match &definition.kind {
        Kind::Struct(body) => {
            scope.reserve("extra", "the field for unknown members");
            let optional = body
                .constants
                .iter()
                .filter(|constant| constant.presence == ConstantPresence::Optional);
            let flags = optional.map(|constant| (&constant.omit_flag, &constant.key));
            let mut names = body
                .fields
                .iter()
                .map(|field| (&field.name, &field.key))
                .chain(flags);
            names.try_for_each(|(name, key)| scope.claim(name, &place.join("properties").join(key)))
        }
        Kind::Enum(listed) => {
            scope.reserve("Unknown", "the catch-all variant");
            let mut values = listed.values.iter();
            values.try_for_each(|(name, _)| scope.claim(name, &place.join("enum")))
        }
        Kind::Union(union) => {
            let mut scope = Scope::new("variants");
            scope.reserve(
                "Unknown CustomNotification CustomRequest",
                "the catch-all variant",
            );
            let mut variants = union.variants.iter().enumerate();
            variants.try_for_each(|(index, variant)| {
                let place = place.join("anyOf").join(index);
                scope.claim(&variant.name, &place)?;
                scope.claim(&format!("as_{}", variant.name.to_snake_case()), &place)
            })
        }
        Kind::Kept(_) | Kind::Alias(_) => Ok(()),
    }
}
