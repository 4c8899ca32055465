//! A struct's declared keys, laid out so that one is found without a scan for its end.

use super::read::scan::is_special;

/// How many bytes of the input are compared with a key at once.
const WINDOW: usize = 16;

/// Fills the head of a name that needs an escape, so that it matches no input.
const NO_UTF8: u8 = 0xff;

/// A member's index is the place of its key. The generator allows a struct 64 members.
pub struct Layout {
    keys: &'static [Key],
    /// Bit `index` is set for each member that must be there.
    required: u64,
}

pub struct Key {
    pub name: &'static str,
    /// What compact JSON has after the opening quote, `name":`, as far as the window goes.
    head: u128,
    /// Set for the bytes of `head` that count.
    mask: u128,
}

#[expect(clippy::indexing_slicing, reason = "it runs at compile time")]
pub const fn key(name: &'static str) -> Key {
    let (bytes, mut head, mut at) = (name.as_bytes(), [b':'; WINDOW], 0);
    while at <= bytes.len() {
        if at < bytes.len() && is_special(bytes[at]) {
            head = [NO_UTF8; WINDOW];
            break;
        }
        if at < WINDOW {
            head[at] = if at < bytes.len() { bytes[at] } else { b'"' };
        }
        at += 1;
    }
    let spare = WINDOW.saturating_sub(bytes.len() + r#"":"#.len());
    Key {
        name,
        head: u128::from_le_bytes(head),
        mask: u128::MAX >> (8 * spare),
    }
}

impl Key {
    #[inline(always)]
    pub fn needs_escape(&self) -> bool {
        self.head as u8 == NO_UTF8
    }

    /// The length of `name":`.
    #[inline(always)]
    fn length(&self) -> usize {
        self.name.len() + r#"":"#.len()
    }

    #[inline(always)]
    fn starts(&self, window: u128, text: &[u8]) -> bool {
        (window ^ self.head) & self.mask == 0 && (self.length() <= WINDOW || self.starts_long(text))
    }

    #[inline(never)]
    fn starts_long(&self, text: &[u8]) -> bool {
        matches!(
            text.strip_prefix(self.name.as_bytes()),
            Some([b'"', b':', ..])
        )
    }
}

impl Layout {
    pub const fn new(keys: &'static [Key], required: u64) -> Self {
        Self { keys, required }
    }

    #[inline]
    pub fn keys(&self) -> &'static [Key] {
        self.keys
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.keys.iter().position(|key| key.name == name)
    }

    /// The index of the member whose `name":` starts `text`, and the length of that.
    #[inline(always)]
    pub fn starting(&self, text: &[u8]) -> Option<(usize, usize)> {
        let window = u128::from_le_bytes(*text.first_chunk()?);
        let mut keys = self.keys.iter().enumerate();
        let (index, key) = keys.find(|(_, key)| key.starts(window, text))?;
        Some((index, key.length()))
    }

    /// The first required member whose bit is not in `seen`.
    #[inline]
    pub fn missing(&self, seen: u64) -> Option<&'static str> {
        let index = (self.required & !seen).trailing_zeros();
        Some(self.keys.get(index as usize)?.name)
    }
}
