use std::borrow::Cow;

use serde::Serialize;

use super::limits::internal;
use crate::json::split;
use crate::message::{Decoder, McpResponse, RequestId, ResultMessage, RpcError};
use crate::syntax::read::{located, unquote};
use crate::syntax::write::to_json;

const RESULT_KEY: &str = r#","result":"#;
const COMPLETE: &str = r#""resultType":"complete""#;

/// What a result's `resultType` says.
#[derive(Debug)]
pub(super) enum ResultKind {
    Complete,
    InputRequired,
    /// An extension's, such as `task`.
    Other(String),
}

/// A handler's result, written once as a whole 2026-07-28 response.
#[derive(Debug)]
pub(super) struct ResultLine {
    pub line: String,
    pub kind: ResultKind,
}

impl ResultLine {
    #[inline]
    pub fn write<T: Serialize>(id: &RequestId, result: T) -> Result<Self, RpcError> {
        Self::new(write(&ResultMessage::<T>::new(id, result))?)
    }

    /// A type of the user's own need not know of `resultType`, so it is added where it is missing.
    fn new(mut line: String) -> Result<Self, RpcError> {
        // In the id, these quotes would be escaped.
        let start = (line.bytes().enumerate())
            .filter(|&(_, byte)| byte == b',')
            .find_map(|(at, _)| line.get(at..)?.strip_prefix(RESULT_KEY))
            .map_or(0, |result| line.len() - result.len());
        let result = line.get(start..).unwrap_or_default();
        let Some(members) = result.strip_prefix('{') else {
            return Err(internal("/result: a result must be a JSON object"));
        };
        let name = match members.starts_with(COMPLETE) {
            true => Some(Cow::Borrowed("complete")),
            false => split::members(result)
                .find(|(key, _)| key == "resultType")
                .map(|(_, json)| match json.starts_with('"') {
                    true => Ok(unquote(json)),
                    false => Err(internal("/result/resultType: expected a string")),
                })
                .transpose()?,
        };
        let kind = match name.as_deref() {
            Some("complete") => ResultKind::Complete,
            Some("input_required") => ResultKind::InputRequired,
            Some(other) => ResultKind::Other(other.to_owned()),
            None => {
                let comma = if members.starts_with('}') { "" } else { "," };
                line.insert_str(start + 1, &[COMPLETE, comma].concat());
                ResultKind::Complete
            }
        };
        Ok(Self { line, kind })
    }

    pub fn decode<T>(&self) -> Result<T, RpcError>
    where
        McpResponse<T>: crate::message::Decode,
    {
        let response: McpResponse<T> = Decoder::UNLIMITED.decode(&self.line)?;
        response.into_result()
    }
}

/// One line of JSON, or the error that names what has no JSON form.
#[inline]
pub(super) fn write(message: &impl Serialize) -> Result<String, RpcError> {
    to_json(message).map_err(|fault| internal(located(&fault.path, &fault.cause.to_string())))
}
