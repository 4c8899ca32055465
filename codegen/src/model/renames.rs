//! Follows each renamed member, method and constant through the revisions, and checks its entry.

use super::{Definition, Kind, Literal, Revision, Struct, Type};
use crate::Error;
use crate::error::Place;
use crate::input::config::Config;
use crate::input::files::NAMING;
use crate::input::renames::{NewName, Renamed, Renames, is_owner};

/// What one revision calls all that was ever renamed. Each thing has one index in every revision.
#[derive(Clone, Default, PartialEq)]
pub struct Names {
    pub members: Vec<MemberName>,
    pub methods: Vec<String>,
    pub constants: Vec<ConstantName>,
}

#[derive(Clone, PartialEq)]
pub struct MemberName {
    pub family: String,
    /// They lead from a struct of the family to the member. With none, the revision lacks it.
    pub keys: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub struct ConstantName {
    family: String,
    pub text: String,
}

/// The revision that brought some names, and the one before it.
#[derive(Clone, Copy)]
struct Step<'r> {
    before: &'r Revision,
    since: &'r Revision,
}

/// Each thing under its old name and its new one, with the entry that says so.
type Changes<T> = Vec<(T, T, Place)>;

/// Gives each revision its `names`.
pub fn trace_names(revisions: &mut [Revision], config: &Config) -> Result<(), Error> {
    let mut oldest_first = Vec::from_iter(revisions);
    oldest_first.sort_by(|a, b| a.name.cmp(&b.name));
    let mut history = vec![Names::default()];
    for pair in oldest_first.windows(2) {
        let (before, since) = (&*pair[0], &*pair[1]);
        history.extend(history.last().cloned());
        if let Some(renamed) = config.conversions.renamed.0.get(&since.name) {
            Step { before, since }.extend(&mut history, renamed)?;
        }
    }
    for (revision, names) in oldest_first.into_iter().zip(history) {
        revision.names = names;
    }
    Ok(())
}

/// Makes the last of `history` have `new` for `old`. What is renamed for the first time is added to
/// each, and is `absent` where its name still stood for something else.
fn rename<T: Clone + PartialEq>(history: &mut [&mut Vec<T>], (old, new): (T, T), absent: T) {
    let Some((now, earlier)) = history.split_last_mut() else {
        return;
    };
    let mut before = earlier.last().into_iter().flat_map(|names| names.iter());
    match before.position(|name| *name == old) {
        Some(index) => now[index] = new,
        None => {
            for names in earlier {
                names.push(if names.contains(&old) { &absent } else { &old }.clone());
            }
            now.push(new);
        }
    }
}

impl<'r> Step<'r> {
    fn extend(self, history: &mut [Names], renamed: &Renamed) -> Result<(), Error> {
        let root = Renames::place_of(&self.since.name);
        let mut members = Changes::new();
        for (entry, new) in &renamed.members {
            members.extend(self.members(entry, new, &root.join("members").join(entry))?);
        }
        Self::check_targets(&members)?;
        self.follow_into_children(history, &members);
        for (old, new, _) in &members {
            let mut lists = Vec::from_iter(history.iter_mut().map(|names| &mut names.members));
            let absent = MemberName {
                keys: Vec::new(),
                ..old.clone()
            };
            rename(&mut lists, (old.clone(), new.clone()), absent);
        }
        self.check_children(history, &root.join("members"))?;

        for (old, new) in &renamed.methods {
            self.check_method(old, new, &root.join("methods").join(old))?;
            let mut lists = Vec::from_iter(history.iter_mut().map(|names| &mut names.methods));
            rename(&mut lists, (old.clone(), new.clone()), String::new());
        }
        for (entry, new) in &renamed.constants {
            for (old, new, _) in self.constants(entry, new, &root.join("constants").join(entry))? {
                let mut lists = Vec::from_iter(history.iter_mut().map(|it| &mut it.constants));
                let absent = ConstantName {
                    text: String::new(),
                    ..old.clone()
                };
                rename(&mut lists, (old, new), absent);
            }
        }
        Ok(())
    }

    /// What `change` finds in each type that `entry` names, given that and its counterpart. Of the
    /// types that a `*` matches, one is enough.
    fn in_types<T>(
        self,
        entry: &str,
        place: &Place,
        change: impl Fn(&str, &Definition, &Definition) -> Result<(T, T), String>,
    ) -> Result<Changes<T>, Error> {
        let (owner, key) = entry.split_once('.').unwrap_or((entry, ""));
        let (mut changes, mut fault) = (Vec::new(), None);
        for (name, old) in &self.before.definitions {
            if !is_owner(owner, name) || old.shared.is_some() {
                continue;
            }
            let found = self.since.counterpart(old).ok_or_else(|| {
                let since = &self.since.name;
                format!("{since} has no {name}. If it has another name, list that under `families` in schema/{NAMING}")
            });
            match found.and_then(|new| change(key, old, new)) {
                Ok((old, new)) => changes.push((old, new, place.clone())),
                Err(reason) => fault = Some(reason).filter(|_| owner == name),
            }
        }
        let none = || format!("it applies to no type of {}", self.before.name);
        match changes.is_empty() {
            true => place.fail(format!("stale entry: {}", fault.unwrap_or_else(none))),
            false => Ok(changes),
        }
    }

    /// Unless the old name alone is in the revision before, and the new one alone in this.
    fn check_names(self, [old, new]: [&str; 2], found: [[bool; 2]; 2]) -> Result<(), String> {
        let (before, since) = (&self.before.name, &self.since.name);
        match found {
            [[false, _], _] => Err(format!("{before} has no `{old}` here")),
            [_, [_, false]] => Err(format!("{since} has no `{new}` here")),
            [[_, true], _] => Err(format!("{before} has `{new}` already")),
            [_, [true, _]] => Err(format!("{since} still has `{old}`")),
            _ => Ok(()),
        }
    }

    fn members(
        self,
        entry: &str,
        new: &NewName,
        place: &Place,
    ) -> Result<Changes<MemberName>, Error> {
        if entry.ends_with("._meta") {
            return place
                .fail("cannot honour this, as `_meta` is read before its revision is known");
        }
        self.in_types(entry, place, |key, old_type, new_type| {
            let spellings = [vec![key.to_owned()], new.keys(key)];
            let found = [(self.before, old_type), (self.since, new_type)].map(|(revision, ty)| {
                let body = payload(ty);
                [0, 1].map(|at| body.is_some_and(|body| declares(revision, body, &spellings[at])))
            });
            self.check_names([key, &spellings[1].join("/")], found)?;
            let family = &old_type.family;
            Ok(spellings
                .map(|keys| MemberName {
                    family: family.clone(),
                    keys,
                })
                .into())
        })
    }

    fn check_targets(changes: &Changes<MemberName>) -> Result<(), Error> {
        for (index, (old, new, place)) in changes.iter().enumerate() {
            if changes[..index]
                .iter()
                .any(|other| (other.0 == *old) != (other.1 == *new))
            {
                let (family, key) = (&old.family, old.keys.concat());
                return place.fail(format!(
                    "another entry has the old or the new name of {family}.{key} too"
                ));
            }
        }
        Ok(())
    }

    /// A member that moved earlier may be renamed in its child.
    fn follow_into_children(self, history: &mut [Names], changes: &Changes<MemberName>) {
        let names = history
            .last_mut()
            .into_iter()
            .flat_map(|names| &mut names.members);
        for MemberName { family, keys } in names {
            let Some((key, children @ [_, ..])) = keys.split_last() else {
                continue;
            };
            let child = self.before.family_along(family, children);
            let is_it = |old: &MemberName| Some(&old.family) == child && old.keys == [&**key];
            if let Some((_, new, _)) = changes.iter().find(|(old, ..)| is_it(old)) {
                *keys = [children, &new.keys].concat();
            }
        }
    }

    /// A conversion finds the child that holds a moved member by one name in all revisions.
    fn check_children(self, history: &[Names], place: &Place) -> Result<(), Error> {
        let names = || history.iter().flat_map(|names| &names.members);
        let is_renamed = |family: Option<&String>, key: &str| {
            names().any(|name| Some(&name.family) == family && name.keys == [key])
        };
        for MemberName { family, keys } in names() {
            for (depth, child) in keys.iter().enumerate().take(keys.len().saturating_sub(1)) {
                if is_renamed(self.before.family_along(family, &keys[..depth]), child) {
                    return place.fail(format!(
                        "cannot honour both a move into `{child}` in {family} and a new name or place for `{child}`"
                    ));
                }
            }
        }
        Ok(())
    }

    fn check_method(self, old: &str, new: &str, place: &Place) -> Result<(), Error> {
        let found = [self.before, self.since].map(|it| [old, new].map(|name| it.call_named(name)));
        let checked = self.check_names([old, new], found.map(|it| it.map(|it| it.is_some())));
        checked.or_else(|reason| place.fail(format!("stale entry: {reason}")))?;
        match found {
            [[Some(old), _], [_, Some(new)]] if old.family != new.family => place.fail(format!(
                "{} and {} do not convert. List them, and their results, under `families` in schema/{NAMING}",
                old.rust_name, new.rust_name
            )),
            _ => Ok(()),
        }
    }

    fn constants(
        self,
        entry: &str,
        new: &str,
        place: &Place,
    ) -> Result<Changes<ConstantName>, Error> {
        self.in_types(entry, place, |key, old_type, new_type| {
            let [before, since] = [old_type, new_type].map(|ty| texts(ty, key));
            let old = match (&old_type.kind, &before[..]) {
                (Kind::Struct(body), [text]) if body.declares(key) => text,
                _ => key,
            };
            let found = [&before, &since].map(|texts| [old, new].map(|text| texts.contains(&text)));
            self.check_names([old, new], found)?;
            let family = &old_type.family;
            let names = [old, new].map(|text| ConstantName {
                family: family.clone(),
                text: text.to_owned(),
            });
            Ok(names.into())
        })
    }
}

/// A struct's body, unless its members are JSON-RPC's own.
fn payload(definition: &Definition) -> Option<&Struct> {
    match &definition.kind {
        Kind::Struct(body) if body.method().is_none() => Some(body),
        _ => None,
    }
}

fn declares(revision: &Revision, body: &Struct, keys: &[String]) -> bool {
    let Some((key, children)) = keys.split_last() else {
        return false;
    };
    let owner = revision.fields_along(body, children).and_then(|fields| {
        fields
            .last()
            .map_or(Some(body), |child| revision.struct_of(&child.ty))
    });
    owner.is_some_and(|owner| owner.declares(key))
}

/// An enum's values, or the string that a struct's member `key` must be. That member may have
/// another name by now, so where it is missing any constant counts.
fn texts<'d>(definition: &'d Definition, key: &str) -> Vec<&'d str> {
    if let Kind::Enum(listed) = &definition.kind {
        return listed.values.iter().map(|(_, text)| &**text).collect();
    }
    let Some(body) = payload(definition) else {
        return Vec::new();
    };
    let constants = body
        .constants
        .iter()
        .filter(|it| it.key == key || !body.declares(key));
    let texts = constants.filter_map(|constant| match &constant.value {
        Literal::Text(text) => Some(&**text),
        Literal::Code(_) => None,
    });
    texts.collect()
}

impl Revision {
    /// The definition that another revision's converts to: one of its family and its kind.
    pub fn counterpart(&self, other: &Definition) -> Option<&Definition> {
        let related = self.definitions.values();
        let related = related.filter(|it| it.family == other.family && it.is_like(other));
        related.min_by_key(|definition| definition.rust_name != other.rust_name)
    }

    /// What `other` calls the method that this revision calls `method`.
    pub fn method_in<'a>(&self, other: &'a Self, method: &'a str) -> &'a str {
        let mut names = self.names.methods.iter().zip(&other.names.methods);
        names
            .find(|(ours, _)| *ours == method)
            .map_or(method, |(_, theirs)| theirs)
    }

    /// The request or notification with this method, if a side sends it.
    pub fn call_named(&self, method: &str) -> Option<&Definition> {
        let (.., call) = self.calls().find(|(name, ..)| *name == method)?;
        let mut definitions = self.definitions.values();
        definitions.find(|it| matches!(&it.kind, Kind::Struct(body) if std::ptr::eq(body, call)))
    }

    /// The family of the struct that these keys lead to, from one of `family`.
    fn family_along<'a>(&'a self, family: &'a String, keys: &[String]) -> Option<&'a String> {
        if keys.is_empty() {
            return Some(family);
        }
        let related = self.definitions.values().filter(|it| it.family == *family);
        let fields = related
            .filter_map(payload)
            .find_map(|it| self.fields_along(it, keys))?;
        match self.resolve(&fields.last()?.ty) {
            Type::Named(name) => Some(&self.definitions[name].family),
            _ => None,
        }
    }
}
