//! Writes whole messages.

use std::fmt;

use serde::ser::{Error, Serialize, Serializer};

use super::frame::LAYOUT;
use super::{
    Call, JsonrpcErrorResponse, NotificationMessage, RequestId, RequestMessage, ResultMessage,
    RpcError,
};
use crate::json::JsonObject;
use crate::syntax::Extra;
use crate::syntax::read::describe_value;
use crate::syntax::write::{self, Sink, Step, Unwritable, View, Write};

const VERSION: View<'_> = View::String("2.0");

fn is_envelope_key(key: &str) -> bool {
    LAYOUT.index_of(key).is_some()
}

fn call(
    sink: &mut dyn Sink,
    id: View<'_>,
    (method, params, unknown): (&str, View<'_>, &JsonObject),
    extra: &JsonObject,
) -> Step {
    sink.declared(&LAYOUT, &[VERSION, id, View::String(method), params])?;
    extra.write(sink, &is_envelope_key)?;
    unknown.write(sink, &|key| is_envelope_key(key) || extra.contains_key(key))
}

/// One of `result` and `error` is absent.
fn response(sink: &mut dyn Sink, [id, result, error]: [View<'_>; 3], extra: &JsonObject) -> Step {
    let absent = View::Absent;
    sink.declared(&LAYOUT, &[VERSION, id, absent, absent, result, error])?;
    // A response has no `params` of its own, so one that came along is an unknown member.
    extra.write(sink, &|key| key != "params" && is_envelope_key(key))
}

impl<T: Call> Write for RequestMessage<T> {
    fn json_members(&self, sink: &mut dyn Sink) -> Step {
        call(sink, self.id.json_view(), self.request.parts(), &self.extra)
    }
}

impl<T: Call> Write for NotificationMessage<T> {
    fn json_members(&self, sink: &mut dyn Sink) -> Step {
        call(sink, View::Absent, self.notification.parts(), &self.extra)
    }
}

impl<T: Write> Write for ResultMessage<T> {
    fn json_members(&self, sink: &mut dyn Sink) -> Step {
        let values = [self.id.json_view(), self.result.json_view(), View::Absent];
        response(sink, values, &self.extra)
    }
}

impl Write for JsonrpcErrorResponse {
    fn json_members(&self, sink: &mut dyn Sink) -> Step {
        let (id, error) = (write::optional(&self.id), self.error.json_view());
        response(sink, [id, View::Absent, error], &self.extra)
    }
}

/// A response whose result may be of a user's type, which our serializer has seen and written.
struct Checked<'a> {
    id: &'a RequestId,
    result: String,
    extra: &'a JsonObject,
}

impl<'a> Checked<'a> {
    fn of(message: &'a ResultMessage<impl Serialize>) -> Result<Self, Unwritable> {
        let ResultMessage { id, result, extra } = message;
        let result = as_result(write::to_json(result))?;
        Ok(Self { id, result, extra })
    }
}

fn as_result(json: Result<String, Unwritable>) -> Result<String, Unwritable> {
    let (path, cause) = match json {
        Ok(json) if json.starts_with('{') => return Ok(json),
        Ok(json) => {
            let reason = format!("expected an object, found {}", describe_value(&json));
            (String::new(), Error::custom(reason))
        }
        Err(Unwritable { path, cause }) => (path, cause),
    };
    let path = format!("/result{path}");
    Err(Unwritable { path, cause })
}

impl Write for Checked<'_> {
    fn json_members(&self, sink: &mut dyn Sink) -> Step {
        let values = [self.id.json_view(), View::Json(&self.result), View::Absent];
        response(sink, values, self.extra)
    }
}

impl<T: Call> Serialize for RequestMessage<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json_view().serialize(serializer)
    }
}

impl<T: Call> Serialize for NotificationMessage<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json_view().serialize(serializer)
    }
}

impl<T: Serialize> Serialize for ResultMessage<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let checked = Checked::of(self).map_err(|fault| S::Error::custom(fault.describe()))?;
        checked.json_view().serialize(serializer)
    }
}

impl Serialize for JsonrpcErrorResponse {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.json_view().serialize(serializer)
    }
}

/// One line of JSON. `to_string` panics if `Display` fails, so a message that has no JSON form
/// is shown as an internal error, for the request that it `answers` if it is a response.
pub fn display(
    json: Result<String, Unwritable>,
    answers: Option<&RequestId>,
    formatter: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    match json {
        Ok(json) => formatter.write_str(&json),
        Err(fault) => {
            let error = RpcError::internal_error().with_message(fault.describe());
            let mut response = JsonrpcErrorResponse::new(error);
            response.id = answers.cloned();
            fmt::Display::fmt(&response, formatter)
        }
    }
}

impl<T: Call> fmt::Display for RequestMessage<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(write::json_of(self.json_view()), None, formatter)
    }
}

impl<T: Call> fmt::Display for NotificationMessage<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(write::json_of(self.json_view()), None, formatter)
    }
}

impl<T: Serialize> fmt::Display for ResultMessage<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let json = Checked::of(self).and_then(|checked| write::json_of(checked.json_view()));
        display(json, Some(&self.id), formatter)
    }
}

impl fmt::Display for JsonrpcErrorResponse {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(
            write::json_of(self.json_view()),
            self.id.as_ref(),
            formatter,
        )
    }
}
