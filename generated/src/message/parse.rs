//! Parses free-form JSON into a user's type, with an error that names the member.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{DecodeError, RpcError};
use crate::json::{self, Coercion, JsonObject};
use crate::syntax::write;

/// `json` is compact, and `root` is its own place in the message.
pub fn parse<T: DeserializeOwned>(json: &str, root: &str) -> Result<T, DecodeError> {
    parse_with(json, root, Coercion::None)
}

/// [`parse`], or where that fails with strings that stand for other values.
pub fn parse_leniently<T: DeserializeOwned>(
    json: &str,
    root: &str,
    coercion: Coercion,
) -> Result<T, DecodeError> {
    parse(json, root).or_else(|_| parse_with(json, root, coercion))
}

fn parse_with<T: DeserializeOwned>(
    json: &str,
    root: &str,
    coercion: Coercion,
) -> Result<T, DecodeError> {
    json::parse(json, coercion).map_err(|why| {
        DecodeError::new(
            RpcError::INVALID_PARAMS,
            root.to_owned() + &why.path,
            &why.reason,
        )
    })
}

/// An absent object counts as an empty one.
pub fn parse_object<T: DeserializeOwned>(
    object: Option<&JsonObject>,
    root: &str,
) -> Result<T, DecodeError> {
    parse(&object.unwrap_or(&JsonObject::new()).to_json(), root)
}

/// Parses one of our own typed values into a user's type.
pub fn parse_typed<T: DeserializeOwned>(
    value: &impl Serialize,
    root: &str,
) -> Result<T, DecodeError> {
    match write::to_json(value) {
        Ok(json) => parse(&json, root),
        Err(fault) => {
            let path = root.to_owned() + &fault.path;
            Err(DecodeError::new(
                RpcError::INVALID_PARAMS,
                path,
                &fault.cause.to_string(),
            ))
        }
    }
}
