//! Takes an extension's types into the free-form parts of a message, and out again.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{DecodeError, Decoder, RpcError};
use crate::json::{JsonObject, JsonValue};
use crate::syntax::read::{Read, push_segment};

const META: &str = "_meta";
const RESULT_TYPE: &str = "resultType";

/// The JSON object of `value`, or `None` for what serde writes as `null`.
pub fn object_of(value: &(impl Serialize + ?Sized)) -> serde_json::Result<Option<JsonObject>> {
    let json = JsonValue::from_serialize(value)?;
    match json.is_null() {
        true => Ok(None),
        false => json.try_into().map(Some).map_err(serde::ser::Error::custom),
    }
}

/// The members of `value`. If it has no JSON form, neither has what they are put in.
pub fn members_of(value: &(impl Serialize + ?Sized)) -> JsonObject {
    match object_of(value) {
        Ok(members) => members.unwrap_or_default(),
        Err(cause) => JsonObject::unwritable(&cause),
    }
}

/// Sets the member `key` of `owner` to the JSON of `value`.
#[allow(dead_code, reason = "only the generated extensions need it")]
pub fn set_member(owner: &mut JsonObject, key: &str, value: &(impl Serialize + ?Sized)) {
    match JsonValue::from_serialize(value) {
        Ok(json) => drop(owner.insert(key, json)),
        Err(cause) => *owner = JsonObject::unwritable(&cause),
    }
}

/// Adds the members of `meta` to the `_meta` of `params`.
pub fn add_meta(params: &mut JsonObject, meta: &impl Serialize) {
    let added = match object_of(meta) {
        Ok(added) => added.unwrap_or_default(),
        Err(cause) => return *params = JsonObject::unwritable(&cause),
    };
    let mut all = params[META].to_object().unwrap_or_default();
    for (key, value) in added {
        all.insert(key, value);
    }
    params.insert(META, all);
}

/// Reads the member `key` of `owner`, which stands at `root`, as one of our types.
pub fn decode_member<T: Read>(
    owner: Option<&JsonObject>,
    root: &str,
    key: &str,
) -> Result<T, DecodeError> {
    let mut path = root.to_owned();
    push_segment(&mut path, key);
    let json = owner.and_then(|owner| owner.get(key));
    decode_at(&Decoder::UNLIMITED, json.map(JsonValue::as_json), path)
}

/// Reads `params` as one of our types.
#[allow(dead_code, reason = "only generated code needs it")]
pub fn decode_params<T: Read>(params: Option<&JsonObject>) -> Result<T, DecodeError> {
    let json = params.map(JsonObject::to_json);
    decode_at(&Decoder::UNLIMITED, json.as_deref(), "/params".to_owned())
}

/// Reads the member at `path`, whose `json` may be absent.
pub fn decode_at<T: Read>(
    decoder: &Decoder,
    json: Option<&str>,
    path: String,
) -> Result<T, DecodeError> {
    match json {
        Some(json) => (decoder.decode(json)).map_err(|error| error.below(&path)),
        None => Some(T::blank()).filter(Read::may_be_absent).ok_or_else(|| {
            let key = path.rsplit('/').next().unwrap_or_default();
            let reason = format!("expected the member {key:?}, found none");
            DecodeError::new(RpcError::INVALID_PARAMS, path, &reason)
        }),
    }
}

/// Parses `params` or `result`, at `root`, into a user's type. What the protocol puts there is
/// kept from a type that has no room for it, such as a map or one that denies unknown fields.
pub fn parse_payload<T: DeserializeOwned>(
    payload: Option<&JsonObject>,
    root: &str,
) -> Result<T, DecodeError> {
    let mut error = match super::parse_object(payload, root) {
        Ok(value) => return Ok(value),
        Err(error) => error,
    };
    let mut rest = payload.cloned().unwrap_or_default();
    loop {
        let blamed = error.path().strip_prefix(root).unwrap_or_default();
        let spare = [META, RESULT_TYPE].into_iter().find(|&key| {
            rest.get(key).is_some_and(|value| is_protocols(key, value))
                && (blamed.is_empty() || blamed == format!("/{key}"))
        });
        let Some(key) = spare else {
            return Err(error);
        };
        rest.remove(key);
        match super::parse_object(Some(&rest), root) {
            Ok(value) => return Ok(value),
            // The type wants the member after all, so the first reason is the true one.
            Err(next) if next.path() == format!("{root}/{key}") => return Err(error),
            Err(next) => error = next,
        }
    }
}

/// Parses a result into a user's type. One whose fields are all optional fits any object, so a
/// result that is not yet the answer is refused if the type has kept nothing of it.
pub fn parse_result<T: Serialize + DeserializeOwned>(
    result: &JsonObject,
) -> Result<T, DecodeError> {
    let value = parse_payload(Some(result), "/result")?;
    let result_type = result.get(RESULT_TYPE).and_then(JsonValue::as_str);
    let Some(found @ ("input_required" | "task")) = result_type.as_deref() else {
        return Ok(value);
    };
    let kept = members_of(&value);
    let came = |(key, json): (&str, &JsonValue)| {
        key != META && !json.is_null() && result.contains_key(key)
    };
    if kept.iter().any(came) {
        return Ok(value);
    }
    let reason = format!("expected \"complete\", found \"{found}\"");
    let path = format!("/result/{RESULT_TYPE}");
    Err(DecodeError::new(RpcError::INTERNAL_ERROR, path, &reason))
}

/// Another `resultType` says that this is not the result that was asked for, so it is never spare.
fn is_protocols(key: &str, value: &JsonValue) -> bool {
    match key {
        META => value.as_json().starts_with('{'),
        _ => value.as_str().is_some_and(|text| text == "complete"),
    }
}

/// `result` as a revision's generic one, or else the `extra` that fails to be written.
pub fn generic_result<G: Read>(
    result: &impl Serialize,
    result_type: Option<&str>,
) -> Result<G, JsonObject> {
    let members = object_of(result).map_err(|cause| JsonObject::unwritable(&cause))?;
    let mut members = members.unwrap_or_default();
    if let Some(result_type) = result_type.filter(|_| !members.contains_key(RESULT_TYPE)) {
        members.insert(RESULT_TYPE, result_type);
    }
    let generic = Decoder::UNLIMITED.decode(&members.to_json());
    generic.map_err(|cause| JsonObject::unwritable(&cause))
}
