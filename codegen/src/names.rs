//! Refuses names that would clash in the emitted Rust.

use std::collections::BTreeMap;

use crate::Error;
use crate::error::Place;
use crate::model::{ConstantPresence, Definition, Kind, Revision};

/// Rust's prelude, which a glob import must not shadow.
const PRELUDE: &str = "AsMut AsRef Box Clone Copy Default DoubleEndedIterator Drop Eq Err \
    ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator Future Into IntoFuture IntoIterator \
    Iterator None Ok Option Ord PartialEq PartialOrd Result Self Send Sized Some String Sync ToOwned \
    ToString TryFrom TryInto Unpin Vec";

/// The hand-written items that every revision's module exports.
const SHARED: &str = "ConvertError ConvertTo Converted CustomNotification CustomRequest Decode \
    DecodeError Decoder Envelope Era FromMessage JsonMap JsonObject JsonValue JsonrpcErrorResponse \
    LegacySession McpRequest McpResponse MessageKind Messages NotificationMessage ProgressToken \
    ProtocolVersion RequestId RequestMessage ResultMessage RpcError ToMessage Validate Violation";

/// Emitted for each sender, which stands for the `*`.
const BY_SENDER: &str =
    "*JsonrpcNotification *JsonrpcRequest *JsonrpcResponse *Message *Messages MessageFrom*";

/// The names that are taken in one scope, with who took them.
#[derive(Default)]
struct Scope(BTreeMap<String, String>);

impl Scope {
    fn reserve(&mut self, names: &str, owner: &str) {
        self.0.extend(
            names
                .split_whitespace()
                .map(|name| (name.to_owned(), owner.to_owned())),
        );
    }

    fn claim(&mut self, name: &str, place: &Place) -> Result<(), Error> {
        match self.0.insert(name.to_owned(), place.to_string()) {
            None => Ok(()),
            Some(owner) => place.fail(format!("name clash: `{name}` is taken by {owner}")),
        }
    }
}

pub fn check(revision: &Revision) -> Result<(), Error> {
    let mut types = Scope::default();
    types.reserve(PRELUDE, "Rust's prelude");
    types.reserve(SHARED, "a hand-written item");
    for side in &revision.sides {
        types.reserve(
            &BY_SENDER.replace('*', &side.sender.to_string()),
            "the message layer",
        );
    }
    for definition in revision.definitions.values() {
        if definition.shared.as_ref() != Some(&definition.rust_name) {
            types.claim(&definition.rust_name, &definition.place)?;
        }
        check_members(definition)?;
    }
    Ok(())
}

fn check_members(definition: &Definition) -> Result<(), Error> {
    let (mut scope, place) = (Scope::default(), &definition.place);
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
            listed
                .values
                .iter()
                .try_for_each(|(name, _)| scope.claim(name, &place.join("enum")))
        }
        Kind::Union(union) => {
            scope.reserve("Unknown", "the catch-all variant");
            let mut variants = union.variants.iter().enumerate();
            variants.try_for_each(|(index, variant)| {
                scope.claim(&variant.name, &place.join("anyOf").join(index))
            })
        }
        Kind::Kept(_) | Kind::Alias(_) => Ok(()),
    }
}
