//! Parses free-form JSON into a user's type, with an error that names the member.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{DecodeError, RpcError};
use crate::json::JsonObject;
use crate::syntax::read::scan::trusted_string_end;
use crate::syntax::read::{excerpt, mend_surrogates, pointer_at, push_segment, whole};
use crate::syntax::write;

/// `json` is compact, and `root` is its own place in the message.
pub fn parse<T: DeserializeOwned>(json: &str, root: &str) -> Result<T, DecodeError> {
    serde_json::from_str(json).or_else(|cause| {
        match mend_surrogates(json).or_else(|| plain_integers(json)) {
            Some(mended) => parse(&mended, root),
            None => Err(locate(json, root, &cause)),
        }
    })
}

/// Compact JSON with `7` for each `7.0`, which JSON Schema counts as an integer and serde does
/// not, or `None` if it has none.
fn plain_integers(json: &str) -> Option<String> {
    let (mut output, mut rest, mut changed) = (String::new(), json, false);
    while let Some(start) = rest.find(|next| matches!(next, '"' | '-' | '0'..='9')) {
        let (before, from) = rest.split_at_checked(start)?;
        let is_string = from.starts_with('"');
        let end = match is_string {
            true => trusted_string_end(from.as_bytes(), 0),
            false => from.find([',', ']', '}']).unwrap_or(from.len()),
        };
        let (token, after) = from.split_at_checked(end)?;
        output.push_str(before);
        let is_decimal = !is_string && token.contains(['.', 'e', 'E']);
        match is_decimal.then(|| whole(token)).flatten() {
            Some(integer) => {
                output.push_str(&integer.to_string());
                changed = true;
            }
            None => output.push_str(token),
        }
        rest = after;
    }
    changed.then(|| output + rest)
}

fn locate(json: &str, root: &str, cause: &serde_json::Error) -> DecodeError {
    // Compact JSON is one line, so the column is the offset.
    let mut path = root.to_owned() + &pointer_at(json, cause.column());
    let full = cause.to_string();
    let position = format!(" at line {} column {}", cause.line(), cause.column());
    let reason = full.strip_suffix(&position).unwrap_or(&full);
    let missing = reason.strip_prefix("missing field `");
    if let Some(key) = missing.and_then(|rest| rest.strip_suffix('`')) {
        push_segment(&mut path, key);
    }
    // serde quotes the whole of a wrong string, ahead of what it expected.
    let reason = match reason.rsplit_once(", expected ") {
        Some((found, wanted)) => {
            format!("{}, expected {}", excerpt(found, 64), excerpt(wanted, 160))
        }
        None => excerpt(reason, 160),
    };
    DecodeError::new(RpcError::INVALID_PARAMS, path, &reason)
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
