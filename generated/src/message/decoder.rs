//! The entry points for text and bytes, and their size limit.

use super::diagnosis::explain;
use super::{DecodeError, RpcError};
use crate::syntax::read::{Framing, Heap, INDEXED_MEMBER, Read, Reader, Step};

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

/// Reads with limits of your choice. Every other entry point uses the default ones.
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
    max_heap_bytes: Option<usize>,
    /// The part of that limit that the other messages of a batch have.
    heap_of_others: usize,
}

impl Decoder {
    /// The default size limit: 128 MiB.
    pub const DEFAULT_MAX_BYTES: usize = 128 << 20;

    /// A heap limit that no usual message comes near: 256 MiB.
    ///
    /// The HTTP endpoint and `mcp-wire-tokio` use it where your decoder has none.
    pub const RECOMMENDED_MAX_HEAP_BYTES: usize = 256 << 20;

    /// For JSON that is already ours.
    pub(crate) const UNLIMITED: Self = Self::new().with_max_bytes(usize::MAX);

    /// A decoder with the default size limit, and no heap limit.
    pub const fn new() -> Self {
        Self {
            max_bytes: Self::DEFAULT_MAX_BYTES,
            max_heap_bytes: None,
            heap_of_others: 0,
        }
    }

    /// Sets the size of the longest input that is read.
    #[must_use]
    pub const fn with_max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// Bounds the heap that decoding one message takes. Reading stops before it would take more.
    ///
    /// Without it, a long list of nearly empty values can take 72 times its size. The input's own
    /// length counts, as its strings are copied. An unknown member counts as 320 bytes and three times
    /// its length. Free-form JSON counts as its text, whatever you later make of it.
    ///
    /// ```
    /// use mcp_wire::Decoder;
    ///
    /// let decoder = Decoder::new().with_max_heap_bytes(10_000);
    /// let dense = format!("[{}]", [r#""""#; 1000].join(","));
    /// let error = decoder.decode::<Vec<String>>(&dense).unwrap_err();
    /// assert!(error.message().ends_with("the heap limit of 10000 bytes"));
    /// ```
    #[must_use]
    pub const fn with_max_heap_bytes(self, max_heap_bytes: usize) -> Self {
        let max_heap_bytes = Some(max_heap_bytes);
        Self {
            max_heap_bytes,
            ..self
        }
    }

    /// The heap limit, if one is set.
    pub const fn max_heap_bytes(&self) -> Option<usize> {
        self.max_heap_bytes
    }

    /// For text that was made from input that this has admitted, and so may be longer.
    pub(crate) const fn of_any_size(self) -> Self {
        self.with_max_bytes(usize::MAX)
    }

    /// For one message of a batch. They share the heap limit by their lengths, but a short one has
    /// enough beside a long one.
    pub(crate) fn share(self, length: usize, of_batch: usize) -> Self {
        const LEAST_PART: usize = 1024;
        let limit = self.max_heap_bytes.unwrap_or_default();
        let share = (limit as u128 * length as u128 / of_batch.max(1) as u128) as usize;
        let heap_of_others = limit.saturating_sub(share.max(limit / LEAST_PART));
        Self {
            heap_of_others,
            ..self
        }
    }

    #[inline]
    pub(crate) fn heap_for(&self, text: &str) -> Heap {
        let taken = self.heap_of_others.saturating_add(text.len());
        Heap::new(self.max_heap_bytes.unwrap_or(usize::MAX), taken)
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
        let mut value = T::blank();
        self.fill(&mut value, text, T::framing())?;
        Ok(value)
    }

    /// All types share this, so that each costs a program little code.
    pub(crate) fn fill(
        &self,
        value: &mut dyn Read,
        text: &str,
        framing: Framing,
    ) -> Result<(), DecodeError> {
        self.run(text, framing, |reader| value.read(reader))
    }

    /// Has `read` take the one value in `text`, within the limits.
    #[inline]
    pub(crate) fn run<T>(
        &self,
        text: &str,
        framing: Framing,
        read: impl FnOnce(&mut Reader<'_>) -> Step<T>,
    ) -> Result<T, DecodeError> {
        (self.admit(text.len())).map_err(|error| error.framed(framing))?;
        run_within(text, framing, &mut self.heap_for(text), read)
    }

    /// Refuses free-form JSON at `path` that has too many items, before it is indexed or typed.
    pub(crate) fn admit_items(
        &self,
        path: &str,
        count: impl FnOnce() -> usize,
    ) -> Result<(), DecodeError> {
        let items = self.max_heap_bytes.map_or(0, |_| count());
        let taken = self.heap_for("").take(items.saturating_mul(INDEXED_MEMBER));
        taken.map_err(|problem| DecodeError::too_large(path, problem))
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

#[inline]
fn run_within<T>(
    text: &str,
    framing: Framing,
    heap: &mut Heap,
    read: impl FnOnce(&mut Reader<'_>) -> Step<T>,
) -> Result<T, DecodeError> {
    let mut reader = Reader::new(text);
    reader.heap = *heap;
    let outcome = reader.read_all(|reader| reader.take_heap(0).and_then(|()| read(reader)));
    // What a refused value took is given back, unless it was too much.
    if outcome.is_ok() || reader.heap.check().is_err() {
        *heap = reader.heap;
    }
    outcome.map_err(|fault| explain(text, fault, framing))
}

/// Reads one part of a message on its own, within the `heap` of the whole.
pub fn decode_part<T: Read>(text: &str, heap: &mut Heap) -> Result<T, DecodeError> {
    let mut value = T::blank();
    run_within(text, T::framing(), heap, |reader| value.read(reader)).map(|()| value)
}

impl Default for Decoder {
    fn default() -> Self {
        Self::new()
    }
}
