//! Joins what the schemas say of each method with its entry in `methods.toml`.

use std::collections::BTreeSet;

use super::{Capability, Field, Kind, Mirror, Revision, Sender, Struct, Type};
use crate::Error;
use crate::error::Place;
use crate::input::config::Config;
use crate::input::files::METHODS;
use crate::input::methods::MethodEntry;
use crate::input::renames::Renames;
use crate::normalise::Part;

const ARGUMENTS: &str = "arguments";

pub struct Method {
    /// Or its start and a `*`.
    pub name: String,
    pub entry: MethodEntry,
    pub in_legacy: bool,
    pub in_modern: bool,
    pub opens_session: bool,
    /// Whether the first modern revision has it as a client's request.
    pub is_modern_request: bool,
    /// The keys that its params have in any revision.
    pub members: BTreeSet<String>,
    /// The revisions in which its target or its arguments have other keys than in the entry.
    pub respellings: Vec<(String, Respelling)>,
}

/// The keys that lead from a method's params to its target, if it has one, and its arguments.
#[derive(Clone, PartialEq)]
pub struct Respelling {
    pub target: Vec<String>,
    pub arguments: Vec<String>,
}

impl Respelling {
    fn listed_in(entry: &MethodEntry) -> Self {
        Self {
            target: entry.target.iter().cloned().collect(),
            arguments: vec![ARGUMENTS.to_owned()],
        }
    }

    fn of(revision: &Revision, call: &Struct, entry: &MethodEntry, renamed: &Renames) -> Self {
        let find = |listed: Vec<String>| {
            let found = revision.params_of(call).and_then(|(name, params)| {
                let mut spellings = renamed.spellings(name, listed.first()?).into_iter();
                spellings.find(|keys| revision.fields_along(params, keys).is_some())
            });
            found.unwrap_or(listed)
        };
        let Self { target, arguments } = Self::listed_in(entry);
        Self {
            target: find(target),
            arguments: find(arguments),
        }
    }
}

impl Method {
    pub fn spelling_in(&self, revision: &str) -> Respelling {
        let found = self.respellings.iter().find(|(name, _)| name == revision);
        found.map_or_else(|| Respelling::listed_in(&self.entry), |(_, it)| it.clone())
    }
}

/// Exact names come first.
pub fn methods(
    revisions: &[Revision],
    extensions: &[Revision],
    config: &Config,
) -> Result<Vec<Method>, Error> {
    let (entries, renamed) = (&config.methods, &config.conversions.renamed);
    let modern = revisions.iter().filter(|revision| !revision.is_legacy());
    let first_modern = modern.min_by_key(|revision| &revision.name);
    for (name, entry) in entries {
        check(revisions, name, entry)?;
        if entry.extension {
            check_extension(extensions, name, entry)?;
        }
    }
    let defined = revisions.iter().flat_map(Revision::calls);
    let defined = defined.map(|(name, ..)| name);
    let names: BTreeSet<&str> = defined.chain(entries.keys().map(|name| &**name)).collect();
    let mut methods: Vec<Method> = names
        .into_iter()
        .map(|name| {
            let first = renamed.first_method(name);
            let by_start = || entries.iter().rev().find(|(key, _)| serves(key, first));
            let entry = entries.get(name).or(entries.get(first));
            let entry = entry.or_else(|| Some(by_start()?.1));
            let mut calls = calls(revisions, name).filter(|_| !name.ends_with('*'));
            let entry = entry.cloned().unwrap_or_default();
            let members = calls
                .clone()
                .flat_map(|(revision, call)| params(revision, call));
            let spellings = calls.clone().map(|(revision, call)| {
                (
                    revision.name.clone(),
                    Respelling::of(revision, call, &entry, renamed),
                )
            });
            let listed = Respelling::listed_in(&entry);
            Method {
                name: name.to_owned(),
                respellings: spellings.filter(|(_, it)| *it != listed).collect(),
                members: members.chain(&entry.target).cloned().collect(),
                entry,
                is_modern_request: first_modern.is_some_and(|it| is_client_request(it, name)),
                in_legacy: calls.clone().any(|(revision, _)| revision.is_legacy()),
                in_modern: calls.clone().any(|(revision, _)| !revision.is_legacy()),
                opens_session: calls.any(|(revision, call)| is_handshake(revision, call)),
            }
        })
        .collect();
    methods.sort_by_key(|method| method.name.ends_with('*'));
    Ok(methods)
}

fn serves(key: &str, method: &str) -> bool {
    let start = key.strip_suffix('*');
    key == method || start.is_some_and(|start| method.starts_with(start))
}

fn calls<'r>(
    revisions: &'r [Revision],
    key: &str,
) -> impl Iterator<Item = (&'r Revision, &'r Struct)> + Clone + use<'r> {
    let all = revisions.iter().flat_map(|revision| {
        let served = revision.calls().filter(|(name, ..)| serves(key, name));
        served.map(move |(.., call)| (revision, call))
    });
    all.collect::<Vec<_>>().into_iter()
}

fn is_handshake(revision: &Revision, call: &Struct) -> bool {
    let name = revision.roles.get(Part::Handshake);
    let handshake = name.and_then(|name| revision.struct_of(&Type::Named(name.clone())));
    handshake.is_some_and(|handshake| std::ptr::eq(handshake, call))
}

/// The definition of what `sender` declares.
pub fn capabilities_of(revision: &Revision, sender: Sender) -> Option<&String> {
    revision.roles.get(Part::Capabilities(sender))
}

/// The fields that lead from the definition `root` to a capability, if the revision defines it.
pub fn fields_along<'r>(
    revision: &'r Revision,
    root: &str,
    Capability(keys): &Capability,
) -> Option<Vec<&'r Field>> {
    revision.fields_along(revision.struct_of(&Type::Named(root.to_owned()))?, keys)
}

fn is_client_request(revision: &Revision, method: &str) -> bool {
    let mut calls = revision.calls();
    calls.any(|(name, sender, call)| {
        name == method && sender == Sender::Client && call.result.is_some()
    })
}

/// The keys of a call's params, in any of their variants.
fn params<'r>(revision: &'r Revision, call: &'r Struct) -> Vec<&'r String> {
    let types = call
        .field("params")
        .map(|params| match revision.kind(&params.ty) {
            Some(Kind::Union(union)) => union.variants.iter().map(|variant| &variant.ty).collect(),
            _ => vec![&params.ty],
        });
    let bodies = types
        .into_iter()
        .flatten()
        .filter_map(|ty| revision.struct_of(ty));
    let keys = bodies.flat_map(|body| {
        let constants = body.constants.iter().map(|constant| &constant.key);
        constants.chain(body.fields.iter().map(|field| &field.key))
    });
    keys.collect()
}

fn check(revisions: &[Revision], name: &str, entry: &MethodEntry) -> Result<(), Error> {
    let place = Place::root(METHODS).join(name);
    let is_defined = |capability: &&Capability| {
        revisions.iter().any(|revision| {
            let roots = [Sender::Client, Sender::Server].into_iter();
            let mut roots = roots.filter_map(|sender| capabilities_of(revision, sender));
            roots.any(|root| fields_along(revision, root, capability).is_some())
        })
    };
    if let Some(Capability(keys)) = entry.capabilities().find(|needed| !is_defined(needed)) {
        let path = keys.join(".");
        return place.fail(format!(
            "stale entry: no revision has the capability `{path}`"
        ));
    }
    if entry.mirrors.contains(&Mirror::Target) && entry.target.is_none() {
        return place.join("mirrors").fail("there is no `target` to mirror");
    }
    let calls = calls(revisions, name);
    match (calls.clone().next().is_some(), entry.extension) {
        (false, true) => return Ok(()),
        (false, false) => return place.fail("stale entry: no revision has this method"),
        (true, true) => {
            return place
                .join("extension")
                .fail("stale entry: a revision has this method");
        }
        (true, false) => {}
    }
    let options = entry.options.iter().map(|option| &option.member);
    let is_declared = |key: &&String| {
        calls
            .clone()
            .any(|(revision, call)| params(revision, call).contains(key))
    };
    match options.chain(&entry.target).find(|key| !is_declared(key)) {
        Some(key) => place.fail(format!(
            "stale entry: its params have no `{key}` in any revision"
        )),
        None => Ok(()),
    }
}

fn check_extension(extensions: &[Revision], name: &str, entry: &MethodEntry) -> Result<(), Error> {
    let fits = |revision: &Revision| {
        revision.own().any(|definition| {
            let Kind::Struct(call) = &definition.kind else {
                return false;
            };
            let declares = |key: &String| params(revision, call).contains(&key);
            call.method().is_some_and(|method| serves(name, method))
                && entry.target.iter().all(declares)
        })
    };
    match extensions.iter().any(fits) {
        true => Ok(()),
        false => Place::root(METHODS)
            .join(name)
            .fail("stale entry: no extension has this method, with any `target` among its params"),
    }
}
