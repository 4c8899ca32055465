//! Bytes as Base64 text, and back.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use crate::message::{DecodeError, RpcError};

const ENGINE: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub fn encode(bytes: &[u8]) -> String {
    ENGINE.encode(bytes)
}

/// Also reads what encoders write by default: wrapped lines, no padding, the alphabet for URLs.
pub fn decode(text: &str, path: &str) -> Result<Vec<u8>, DecodeError> {
    ENGINE.decode(text).or_else(|_| {
        let symbols = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
        let standard = symbols.map(|byte| match byte {
            b'-' => b'+',
            b'_' => b'/',
            other => other,
        });
        ENGINE.decode(Vec::from_iter(standard)).map_err(|cause| {
            let reason = match text.starts_with("data:") {
                true => "expected Base64 alone, found a `data:` URL".to_owned(),
                false => format!("expected Base64: {cause}"),
            };
            DecodeError::new(RpcError::INVALID_PARAMS, path.to_owned(), &reason)
        })
    })
}
