//! One direction of a conversion, and what it does with a value. It follows the crate's `convert/`.

use super::outcome::{Outcome, Verb};
use crate::model::{Bounds, Definition, Kind, Revision, Type};

#[derive(Clone, Copy)]
pub struct Way<'r> {
    pub from: &'r Revision,
    pub to: &'r Revision,
    pub is_going_up: bool,
}

/// How many of one type's values another takes. Structs, unions and enums that meet are judged
/// by their own rows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    None,
    Some,
    All,
}

/// The definition of `ty`, or of what its lists and maps hold.
pub fn innermost<'r>(revision: &'r Revision, ty: &'r Type) -> Option<&'r Definition> {
    match revision.resolve(ty) {
        Type::Named(name) => revision.definitions.get(name),
        Type::List(item, _) | Type::Map(item) | Type::Nullable(item) => innermost(revision, item),
        _ => None,
    }
}

/// The type in Rust's words, and its limits.
pub fn describe(revision: &Revision, ty: &Type) -> (String, String) {
    let limits = |bounds: &Bounds| match *bounds {
        Bounds(None, None) => String::new(),
        Bounds(Some(min), None) => format!(" from {min}"),
        Bounds(None, Some(max)) => format!(" up to {max}"),
        Bounds(Some(min), Some(max)) => format!(" from {min} to {max}"),
    };
    let around = |outer: &str, item: &Type, own: String| {
        let (item, limits) = describe(revision, item);
        (format!("{outer}<{item}>"), own + &limits)
    };
    let (name, bounds) = match revision.resolve(ty) {
        Type::List(item, bounds) => return around("Vec", item, limits(bounds)),
        Type::Map(item) => return around("JsonMap", item, String::new()),
        Type::Nullable(item) | Type::Boxed(item) => return around("Option", item, String::new()),
        Type::Named(name) => (&*revision.definitions[name].rust_name, None),
        Type::Boolean => ("bool", None),
        Type::Integer(bounds) => ("i64", Some(bounds)),
        Type::Count(bounds) => ("u64", Some(bounds)),
        Type::Number(bounds) => ("f64", Some(bounds)),
        Type::String(bounds) => ("String", Some(bounds)),
        Type::Version => ("ProtocolVersion", None),
        Type::Json => ("JsonValue", None),
        Type::JsonObject => ("JsonObject", None),
    };
    (name.to_owned(), bounds.map(limits).unwrap_or_default())
}

fn within(Bounds(min, max): Bounds, Bounds(least, most): Bounds) -> Fit {
    let has_min = least.is_none_or(|least| min.is_some_and(|min| min >= least));
    let has_max = most.is_none_or(|most| max.is_some_and(|max| max <= most));
    if has_min && has_max {
        Fit::All
    } else {
        Fit::Some
    }
}

impl<'r> Way<'r> {
    pub fn new(from: &'r Revision, to: &'r Revision, is_going_up: bool) -> Self {
        Self {
            from,
            to,
            is_going_up,
        }
    }

    pub fn value(self, from: &Type, to: &Type) -> Outcome {
        let is_declared = self
            .from
            .struct_of(from)
            .is_some_and(|it| !it.fields.is_empty());
        match self.fit(from, to) {
            Fit::All
                if is_declared && !self.is_going_up && *self.to.resolve(to) == Type::JsonObject =>
            {
                Verb::Keep.with("without its declared members")
            }
            Fit::All => Verb::Keep.into(),
            Fit::Some => Verb::Keep.with("what fits, else refuse"),
            Fit::None => Verb::Refuse.into(),
        }
    }

    pub fn fit(self, from: &Type, to: &Type) -> Fit {
        use Type::{Count, Integer, Json, JsonObject, List, Map, Nullable, Number, Version};
        let (from, to) = (self.from.resolve(from), self.to.resolve(to));
        let any = Bounds::default();
        match ((from, self.from.kind(from)), (to, self.to.kind(to))) {
            (_, (Json, _)) | ((_, Some(Kind::Union(_))), (_, Some(Kind::Union(_)))) => Fit::All,
            ((Json, _), _) => Fit::Some,
            ((Nullable(from), _), (Nullable(to), _)) => self.fit(from, to),
            ((Nullable(from), _), _) => self.fit(from, to).min(Fit::Some),
            (_, (Nullable(to), _)) => self.fit(from, to),
            ((_, Some(Kind::Union(union))), _) => {
                let fits = union.variants.iter().map(|it| self.fit(&it.ty, to));
                let best = fits.max().unwrap_or(Fit::None);
                best.min(if union.variants.len() > 1 {
                    Fit::Some
                } else {
                    Fit::All
                })
            }
            (_, (_, Some(Kind::Union(union)))) => {
                let fits = union.variants.iter().map(|it| self.fit(from, &it.ty));
                fits.max().unwrap_or(Fit::None)
            }
            ((Type::Boolean, _), (Type::Boolean, _)) => Fit::All,
            ((Integer(from) | Count(from), _), (Integer(to) | Count(to) | Number(to), _))
            | ((Number(from), _), (Number(to), _))
            | ((Type::String(from), _), (Type::String(to), _)) => within(*from, *to),
            ((Number(_), _), (Integer(_) | Count(_), _)) => Fit::Some,
            ((Version, _) | (_, Some(Kind::Enum(_))), (Type::String(to), _)) => within(any, *to),
            ((Type::String(_) | Version, _) | (_, Some(Kind::Enum(_))), (Version, _))
            | ((_, Some(Kind::Enum(_))), (_, Some(Kind::Enum(_)))) => Fit::All,
            ((Type::String(_) | Version, _), (_, Some(Kind::Enum(_)))) => Fit::Some,
            ((List(from, ours), _), (List(to, theirs), _)) => {
                self.fit(from, to).min(within(*ours, *theirs))
            }
            ((Map(from), _), (Map(to), _)) => self.fit(from, to),
            (
                (_, Some(Kind::Struct(_) | Kind::Kept(_))),
                (_, Some(Kind::Struct(_) | Kind::Kept(_))),
            )
            | (
                (JsonObject | Map(_), _) | (_, Some(Kind::Struct(_) | Kind::Kept(_))),
                (JsonObject, _),
            ) => Fit::All,
            (
                (JsonObject | Map(_), _) | (_, Some(Kind::Struct(_) | Kind::Kept(_))),
                (Map(_), _) | (_, Some(Kind::Struct(_) | Kind::Kept(_))),
            ) => Fit::Some,
            _ => Fit::None,
        }
    }

    /// Whether the target calls the source's constant `old` by the name `new`.
    pub fn renames_constant(self, old: &str, new: &str) -> bool {
        let mut names = self
            .from
            .names
            .constants
            .iter()
            .zip(&self.to.names.constants);
        names.any(|(ours, theirs)| ours.text == old && theirs.text == new)
    }
}
