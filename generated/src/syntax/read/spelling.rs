//! Finds a declared key in another spelling, which is never read as that key.

use super::{Reader, excerpt};

/// Whether the keys differ only in case, `_` and `-`, as `isError` and `is_error` do.
pub fn is_respelling(found: &str, declared: &str) -> bool {
    fn letters(key: &str) -> impl Iterator<Item = u8> {
        let letters = key.bytes().filter(|byte| !matches!(byte, b'_' | b'-'));
        letters.map(|byte| byte.to_ascii_lowercase())
    }
    found != declared && letters(found).eq(letters(declared))
}

/// Words to add for a missing member, if the object that starts `text` has it in another spelling.
pub fn respelling_hint(text: &str, missing: &str) -> String {
    let mut hint = String::new();
    let _ = Reader::run(text, |reader| {
        reader.members(|reader, key| {
            if hint.is_empty() && is_respelling(&key, missing) {
                hint = format!(" (\"{}\" is spelt differently)", excerpt(&key, 40));
            }
            reader.skip().map(drop)
        })
    });
    hint
}
