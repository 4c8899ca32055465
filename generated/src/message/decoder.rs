//! The entry points for text and bytes, and their size limit.

use super::diagnosis::explain;
use super::{DecodeError, RpcError};
use crate::syntax::read::{Read, Reader};

/// A type that this crate reads from JSON, with a [`DecodeError`] that names any fault.
///
/// Every wire type has it. It cannot be implemented outside this crate.
pub trait Decode: Read + Sized {
    /// Reads `text` with the default [`Decoder`].
    ///
    /// # Errors
    ///
    /// As for [`Decoder::decode`].
    fn from_json(text: &str) -> Result<Self, DecodeError> {
        Decoder::new().decode(text)
    }
}

impl<T: Read> Decode for T {}

/// Reads with a size limit of your choice. Every other entry point uses the default one.
///
/// ```
/// use mcp_wire::{Decoder, JsonValue};
///
/// let decoder = Decoder::new().with_max_bytes(4);
/// assert!(decoder.decode::<JsonValue>("[1]").is_ok());
/// assert!(decoder.decode::<JsonValue>("[1,2,3]").is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decoder {
    max_bytes: usize,
}

impl Decoder {
    /// The default size limit: 128 MiB.
    pub const DEFAULT_MAX_BYTES: usize = 128 << 20;

    /// For JSON that is already ours.
    pub(crate) const UNLIMITED: Self = Self::new().with_max_bytes(usize::MAX);

    /// A decoder with the default limit.
    pub const fn new() -> Self {
        Self {
            max_bytes: Self::DEFAULT_MAX_BYTES,
        }
    }

    /// Sets the size of the longest input that is read.
    #[must_use]
    pub const fn with_max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes }
    }

    pub(crate) const fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    /// Reads `text`, skipping a leading byte order mark and surrounding white space.
    ///
    /// # Errors
    ///
    /// If `text` is not JSON, is past a limit or does not fit `T`.
    pub fn decode<T: Decode>(&self, text: &str) -> Result<T, DecodeError> {
        let framed = |error: DecodeError| error.framed(T::framing());
        self.admit(text.len()).map_err(framed)?;
        let mut value = T::blank();
        match Reader::run(text, |reader| value.read(reader)) {
            Ok(()) => Ok(value),
            Err(fault) => Err(explain(text, fault, T::framing())),
        }
    }

    /// Reads `bytes` as UTF-8.
    ///
    /// # Errors
    ///
    /// If they are not UTF-8, or as for [`Self::decode`].
    pub fn decode_slice<T: Decode>(&self, bytes: &[u8]) -> Result<T, DecodeError> {
        let text = self.text(bytes);
        self.decode(text.map_err(|error| error.framed(T::framing()))?)
    }

    pub(crate) fn text<'a>(&self, bytes: &'a [u8]) -> Result<&'a str, DecodeError> {
        self.admit(bytes.len())?;
        std::str::from_utf8(bytes).map_err(|cause| {
            let reason = format!("not UTF-8: {cause}");
            DecodeError::new(RpcError::PARSE_ERROR, String::new(), &reason)
        })
    }

    pub(crate) fn admit(&self, length: usize) -> Result<(), DecodeError> {
        self.admit_as("", length)
    }

    /// For a line that its reader may have cut.
    pub(crate) fn admit_line(&self, length: usize) -> Result<(), DecodeError> {
        self.admit_as("at least ", length)
    }

    fn admit_as(&self, bound: &str, length: usize) -> Result<(), DecodeError> {
        if length <= self.max_bytes {
            return Ok(());
        }
        let limit = match self.max_bytes {
            Self::DEFAULT_MAX_BYTES => format!("128 MiB ({} bytes)", self.max_bytes),
            bytes => format!("{bytes} bytes"),
        };
        let reason =
            format!("the input has {bound}{length} bytes, more than the size limit of {limit}");
        Err(DecodeError::new(
            RpcError::INVALID_REQUEST,
            String::new(),
            &reason,
        ))
    }
}

impl Default for Decoder {
    fn default() -> Self {
        Self::new()
    }
}
