//! What an extension's entry says, in terms of the model and checked against it.

use heck::ToSnakeCase;

use super::{Definition, Field, Kind, Revision, Sender, Struct, Type};
use crate::Error;
use crate::error::Place;
use crate::input::extension::{AddedMember, ExtensionEntry};

/// A [`Revision`] that has this is the base together with the extension.
pub struct Extension {
    pub entry: ExtensionEntry,
    /// Where the extension's own definitions stand.
    pub place: Place,
    /// Each own request and notification, with who sends it.
    pub calls: Vec<(String, Sender)>,
    pub outcomes: Vec<Outcome>,
    pub members: Vec<Member>,
}

/// A core request that the extension gives a further result.
pub struct Outcome {
    pub core_request: String,
    pub sender: Sender,
    /// The Rust name of the core request as one that expects `union`.
    pub request: String,
    pub union: String,
    pub also: String,
}

/// A key that the extension gives to a core struct.
pub struct Member {
    pub key: String,
    pub name: String,
    pub ty: Type,
    pub owner: String,
    /// The key and name of the free-form field that holds it. Without one it is in `extra`.
    pub holder: Option<(String, String)>,
}

pub fn describe(
    revision: &Revision,
    own: &Place,
    entry: &ExtensionEntry,
) -> Result<Extension, Error> {
    let is_own = |definition: &&Definition| definition.place.is_in_file_of(own);
    if let Some(name) = &entry.capability {
        let found = revision.definitions.get(name).filter(is_own);
        if !found.is_some_and(|definition| matches!(definition.kind, Kind::Struct(_))) {
            let place = entry.place().join("capability");
            return place.fail("stale entry: the extension defines no such object");
        }
    }
    let mut members = Vec::new();
    for (index, added) in entry.member.iter().enumerate() {
        let place = entry.place().join("member").join(index);
        for to in &added.to {
            members.push(member(revision, added, to, &place)?);
        }
    }
    Ok(Extension {
        entry: entry.clone(),
        place: own.clone(),
        calls: calls(revision, own, entry)?,
        outcomes: outcomes(revision, entry),
        members,
    })
}

fn method_of(definition: &Definition) -> Option<&str> {
    match &definition.kind {
        Kind::Struct(body) => body.method(),
        _ => None,
    }
}

fn calls(
    revision: &Revision,
    own: &Place,
    entry: &ExtensionEntry,
) -> Result<Vec<(String, Sender)>, Error> {
    let lists = [
        ("from_client", &entry.from_client, Sender::Client),
        ("from_server", &entry.from_server, Sender::Server),
    ];
    let definitions = || revision.definitions.iter();
    let mut calls = Vec::new();
    for (list, methods, sender) in lists {
        for (index, method) in methods.iter().enumerate() {
            let place = entry.place().join(list).join(index);
            let found: Vec<_> = definitions()
                .filter(|(_, definition)| method_of(definition) == Some(method))
                .collect();
            match found.as_slice() {
                [(name, only)] if only.place.is_in_file_of(own) => {
                    let call = ((*name).clone(), sender);
                    if calls.contains(&call) {
                        return place.fail("it is listed twice");
                    }
                    calls.push(call);
                }
                [] | [_] => return place.fail("stale entry: the extension has no such method"),
                [(first, _), (second, _), ..] => {
                    return place.fail(format!("`{first}` and `{second}` both have this method"));
                }
            }
        }
    }
    let unlisted = definitions().find(|(name, definition)| {
        let is_call = definition.place.is_in_file_of(own) && method_of(definition).is_some();
        is_call && calls.iter().all(|(listed, _)| listed != *name)
    });
    match unlisted {
        Some((_, definition)) => definition.place.fail(format!(
            "nobody sends this. List its method under `from_client` or `from_server` at {}",
            entry.place()
        )),
        None => Ok(calls),
    }
}

fn outcomes(revision: &Revision, entry: &ExtensionEntry) -> Vec<Outcome> {
    let outcomes = entry.result.iter().filter_map(|added| {
        revision.sides.iter().find_map(|side| {
            let mut requests = revision.variants(&side.requests).iter();
            let has_method =
                |ty| revision.struct_of(ty).and_then(Struct::method) == Some(&added.method);
            let Type::Named(name) = &requests.find(|variant| has_method(&variant.ty))?.ty else {
                return None;
            };
            Some(Outcome {
                core_request: name.clone(),
                sender: side.sender,
                request: added.request(),
                union: added.outcome(),
                also: added.also.clone(),
            })
        })
    });
    outcomes.collect()
}

/// The definition that `Type` or `Type.member` starts with, and the field if it names one.
fn look_up<'r>(revision: &'r Revision, path: &str) -> Option<(Type, Option<&'r Field>)> {
    let (name, key) = path
        .split_once('.')
        .map_or((path, None), |(name, key)| (name, Some(key)));
    revision.definitions.get(name)?;
    let ty = Type::Named(name.to_owned());
    let field = match key {
        Some(key) => Some(revision.struct_of(&ty)?.field(key)?),
        None => None,
    };
    Some((ty, field))
}

fn member(
    revision: &Revision,
    added: &AddedMember,
    to: &str,
    place: &Place,
) -> Result<Member, Error> {
    let Some((ty, field)) = look_up(revision, &added.ty) else {
        return place
            .join("type")
            .fail("stale entry: there is no such definition or member");
    };
    let is_free_form =
        |field: &Field| field.is_option() && *revision.resolve(&field.ty) == Type::JsonObject;
    let site = look_up(revision, to).and_then(|(owner, holder)| {
        let body = revision.struct_of(&owner)?;
        let has_room = holder.map_or(body.keeps_unknown && body.method().is_none(), is_free_form);
        has_room.then_some((body, holder))
    });
    let Some((body, holder)) = site else {
        return place.join("to").fail(format!(
            "`{to}` is neither a struct with `extra` nor an optional, free-form member of one"
        ));
    };
    let last_part = added.key.rsplit('/').next().unwrap_or_default();
    let name = last_part
        .replace(|character: char| !character.is_ascii_alphanumeric(), " ")
        .to_snake_case();
    let is_taken = body.fields.iter().any(|field| field.name == name);
    if is_taken || syn::parse_str::<syn::Ident>(&name).is_err() {
        return place.join("key").fail(format!(
            "name clash: `{to}` cannot take the method `{name}`"
        ));
    }
    Ok(Member {
        key: added.key.clone(),
        name,
        ty: field.map_or(ty, |field| field.ty.clone()),
        owner: to.split('.').next().unwrap_or(to).to_owned(),
        holder: holder.map(|field| (field.key.clone(), field.name.clone())),
    })
}
