//! An error's code must be one that its receiver's era has, with the meaning that it has there.

use std::ops::RangeInclusive;

use super::Dialect;
use crate::v2026_07_28::families::TABLES;
use crate::v2026_07_28::*;

/// 2026-07-28 keeps these for the codes that it defines. Before it, any server could use them.
const RESERVED: RangeInclusive<i64> = -32099..=-32020;

const REQUIRED_CAPABILITIES: &str = "requiredCapabilities";

impl Dialect {
    /// A server's error, as a client of 2026-07-28 expects it.
    pub fn error_up(self, error: RpcError) -> RpcError {
        let means_the_same = match error.code {
            RpcError::MISSING_REQUIRED_CLIENT_CAPABILITY => missing_in(&error).is_some(),
            _ => error.supported_versions().is_some(),
        };
        match self.is_legacy() && RESERVED.contains(&error.code) && !means_the_same {
            true => wrap(error),
            false => without_retired_code(error),
        }
    }

    /// An error for a client of this revision.
    pub fn error_down(self, mut error: RpcError) -> RpcError {
        if !self.is_legacy() {
            let error = without_retired_code(error);
            let is_undefined = RESERVED.contains(&error.code) && !error.is_modern();
            return if is_undefined { wrap(error) } else { error };
        }
        match error.code {
            RpcError::MISSING_REQUIRED_CLIENT_CAPABILITY => {
                (error.code, error.message) = (RpcError::INVALID_REQUEST, with_missing(&error));
            }
            _ if error.is_modern() => error.code = RpcError::INTERNAL_ERROR,
            _ => return unwrap(&error).unwrap_or(error),
        }
        error
    }

    /// The revisions differ in how an error says that it has no id.
    pub fn error_line(self, id: Option<RequestId>, error: RpcError) -> String {
        let has_id = id.is_some();
        let mut response = JsonrpcErrorResponse::new(error);
        response.id = id;
        let message = ServerMessage::Error(response);
        let converted = (!has_id).then(|| self.down(&message).ok()).flatten();
        converted.map_or_else(|| message.to_string(), |converted| converted.value)
    }
}

fn without_retired_code(mut error: RpcError) -> RpcError {
    let mut retired = TABLES.retired_codes.iter();
    if let Some((_, now)) = retired.find(|(code, _)| *code == error.code) {
        error.code = now.unwrap_or(RpcError::INTERNAL_ERROR);
    }
    error
}

fn wrap(original: RpcError) -> RpcError {
    let error = RpcError::new(RpcError::INTERNAL_ERROR, original.message.as_str());
    match JsonValue::from_serialize(&original) {
        Ok(data) => error.with_data(data),
        Err(_) => error,
    }
}

/// Between two legacy peers, a gateway changes no code.
fn unwrap(error: &RpcError) -> Option<RpcError> {
    let data = error.data.as_ref();
    let data = data.filter(|_| error.code == RpcError::INTERNAL_ERROR)?;
    let original: RpcError = Decoder::UNLIMITED.decode(data.as_json()).ok()?;
    (RESERVED.contains(&original.code) && original.message == error.message).then_some(original)
}

fn missing_in(error: &RpcError) -> Option<JsonValue> {
    error.data.as_ref()?.get(REQUIRED_CAPABILITIES)
}

/// The message of a -32021 with what it lacks, for a client that does not know its `data`.
pub fn with_missing(error: &RpcError) -> String {
    match missing_in(error) {
        Some(missing) => format!("{}: {missing}", error.message),
        None => error.message.clone(),
    }
}
