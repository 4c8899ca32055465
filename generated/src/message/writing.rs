//! Writes whole messages.

use std::fmt;

use serde::ser::{Error, Serialize, Serializer};

use super::frame::LAYOUT;
use super::{
    Call, JsonrpcErrorResponse, NotificationMessage, RequestId, RequestMessage, ResultMessage,
    RpcError,
};
use crate::json::{Compact, JsonObject};
use crate::syntax::read::located;
use crate::syntax::write;

fn is_envelope_key(key: &str) -> bool {
    LAYOUT.keys.contains(&key)
}

/// A response has no `params` of its own, so one that came along is an unknown member.
fn is_response_key(key: &str) -> bool {
    key != "params" && is_envelope_key(key)
}

fn call<S: Serializer>(
    serializer: S,
    id: Option<&RequestId>,
    call: &impl Call,
    extra: &JsonObject,
) -> Result<S::Ok, S::Error> {
    let mut object = write::object(serializer)?;
    object.member("jsonrpc", "2.0")?;
    object.optional("id", id)?;
    let unknown = call.write(&mut object)?;
    object.unknown(extra, &is_envelope_key)?;
    object.unknown(unknown, &|key| {
        is_envelope_key(key) || extra.contains_key(key)
    })?;
    object.end()
}

fn response<S: Serializer>(
    serializer: S,
    id: Option<&RequestId>,
    (key, outcome): (&str, &impl Serialize),
    extra: &JsonObject,
) -> Result<S::Ok, S::Error> {
    let mut object = write::object(serializer)?;
    object.member("jsonrpc", "2.0")?;
    object.optional("id", id)?;
    object.member(key, outcome)?;
    object.unknown(extra, &is_response_key)?;
    object.end()
}

impl<T: Call> Serialize for RequestMessage<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        call(serializer, Some(&self.id), &self.request, &self.extra)
    }
}

impl<T: Call> Serialize for NotificationMessage<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        call(serializer, None, &self.notification, &self.extra)
    }
}

/// For a result of our own types, which is always an object and never hides a NaN.
pub fn own_result<S: Serializer>(
    message: &ResultMessage<impl Serialize>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let ResultMessage { id, result, extra } = message;
    response(serializer, Some(id), ("result", result), extra)
}

/// Makes our writer refuse anything but an object.
struct ObjectOnly<'a, T>(&'a T);

impl<T: Serialize> Serialize for ObjectOnly<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(write::raw::OBJECT, self.0)
    }
}

/// The result may be of a user's type, so our writer sees it first, whatever the serializer.
impl<T: Serialize> Serialize for ResultMessage<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (id, result) = (Some(&self.id), ObjectOnly(&self.result));
        if write::raw::writer_is_running() {
            return response(serializer, id, ("result", &result), &self.extra);
        }
        let json = write::to_json(&result).map_err(|fault| {
            S::Error::custom(located(
                &format!("/result{}", fault.path),
                &fault.cause.to_string(),
            ))
        })?;
        response(serializer, id, ("result", &Compact(&json)), &self.extra)
    }
}

impl Serialize for JsonrpcErrorResponse {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        response(
            serializer,
            self.id.as_ref(),
            ("error", &self.error),
            &self.extra,
        )
    }
}

/// One line of JSON. `to_string` panics if `Display` fails, so a message that has no JSON form
/// is shown as an internal error, for the request that it `answers` if it is a response.
pub fn display(
    message: &impl Serialize,
    answers: Option<&RequestId>,
    formatter: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    match write::to_json(message) {
        Ok(json) => formatter.write_str(&json),
        Err(fault) => {
            let reason = located(&fault.path, &fault.cause.to_string());
            let mut response =
                JsonrpcErrorResponse::new(RpcError::internal_error().with_message(reason));
            response.id = answers.cloned();
            fmt::Display::fmt(&response, formatter)
        }
    }
}

impl<T: Call> fmt::Display for RequestMessage<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(self, None, formatter)
    }
}

impl<T: Call> fmt::Display for NotificationMessage<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(self, None, formatter)
    }
}

impl<T: Serialize> fmt::Display for ResultMessage<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(self, Some(&self.id), formatter)
    }
}

impl fmt::Display for JsonrpcErrorResponse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&write::to_json(self).map_err(|_| fmt::Error)?)
    }
}
