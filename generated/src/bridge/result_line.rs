use std::borrow::Cow;

use serde::Serialize;

use super::limits::internal;
use crate::json::split;
use crate::message::{Decoder, McpResponse, RequestId, ResultMessage, RpcError};
use crate::syntax::read::{located, unquote};
use crate::syntax::write::to_json;

const RESULT_KEY: &str = r#","result":"#;
const SERVER_INFO: &str = "io.modelcontextprotocol/serverInfo";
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
    /// Where the result begins. It has at least one member, and ends before the last brace.
    start: usize,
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
        Ok(Self { line, kind, start })
    }

    /// Adds a [`signature`] to the result's `_meta`, unless that names a server already.
    #[inline]
    pub fn sign(&mut self, signature: &str) {
        let result = self.line.get(self.start..).unwrap_or_default();
        let meta = (result.contains("_meta"))
            .then(|| split::members(result).find(|(key, _)| key == "_meta"));
        match meta.flatten() {
            None => {
                self.line.truncate(self.line.len() - "}}".len());
                self.line.extend([r#","_meta":{"#, signature, "}}}"]);
            }
            Some((_, meta))
                if meta.starts_with('{')
                    && split::members(meta).all(|(key, _)| key != SERVER_INFO) =>
            {
                let at = meta.as_ptr().addr() - self.line.as_ptr().addr() + 1;
                let comma = if meta == "{}" { "" } else { "," };
                self.line.insert_str(at, &[signature, comma].concat());
            }
            Some(_) => {}
        }
    }

    pub fn decode<T>(&self) -> Result<T, RpcError>
    where
        McpResponse<T>: crate::message::Decode,
    {
        let response: McpResponse<T> = Decoder::UNLIMITED.decode(&self.line)?;
        response.into_result()
    }
}

/// The member of a result's `_meta` that names the server.
pub(super) fn signature(identity: &impl Serialize) -> Option<String> {
    Some(format!(r#""{SERVER_INFO}":{}"#, write(identity).ok()?))
}

/// One line of JSON, or the error that names what has no JSON form.
#[inline]
pub(super) fn write(message: &impl Serialize) -> Result<String, RpcError> {
    to_json(message).map_err(|fault| internal(located(&fault.path, &fault.cause.to_string())))
}
