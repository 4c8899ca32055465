//! An error's code must be one that its receiver's era has, with the meaning that it has there.

use super::Dialect;
use crate::convert::convert_capabilities;
use crate::v2026_07_28::*;

const REQUIRED_CAPABILITIES: &str = "requiredCapabilities";

impl Dialect {
    /// A server's error, as a client of 2026-07-28 expects it.
    pub fn error_up(self, error: RpcError, decoder: &Decoder) -> RpcError {
        let means_the_same = match error.code {
            RpcError::MISSING_REQUIRED_CLIENT_CAPABILITY => missing_in(&error).is_some(),
            _ => {
                error.code == RpcError::UNSUPPORTED_PROTOCOL_VERSION
                    && supported_in(&error, decoder).is_some()
            }
        };
        match self.is_legacy() && error.has_reserved_code() && !means_the_same {
            true => wrap(error),
            false => self.modern_error(error, self.0, &PROTOCOL_VERSION),
        }
    }

    /// An error for a client of this revision.
    pub fn error_down(self, mut error: RpcError) -> RpcError {
        if !self.is_legacy() {
            let error = self.modern_error(error, &PROTOCOL_VERSION, self.0);
            let is_undefined = error.has_reserved_code() && !self.0.defines_code(error.code);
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

    /// `error` under a code that `to` has not retired, with what is missing in the words of `to`.
    fn modern_error(
        self,
        mut error: RpcError,
        from: &ProtocolVersion,
        to: &ProtocolVersion,
    ) -> RpcError {
        error.code = to.code_for(error.code).unwrap_or(RpcError::INTERNAL_ERROR);
        let missing = self.is_later().then(|| missing_in(&error)).flatten();
        let converted = missing.and_then(|it| convert_capabilities(it.as_json(), from, to).ok());
        let data = error.data.as_ref().filter(|_| converted.is_some());
        match data.and_then(JsonValue::to_object).zip(converted) {
            Some((data, json)) => {
                error.with_data(data.with(REQUIRED_CAPABILITIES, JsonValue::from_compact(json)))
            }
            None => error,
        }
    }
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
    (original.has_reserved_code() && original.message == error.message).then_some(original)
}

/// The versions that an error lists, whatever its code: a legacy server's is -32602.
pub fn supported_in(error: &RpcError, decoder: &Decoder) -> Option<Vec<ProtocolVersion>> {
    let listed = error.data.as_ref()?.get("supported")?;
    decoder.decode(listed.as_json()).ok()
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
