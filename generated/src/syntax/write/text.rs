//! Writes long strings, such as Base64 data, without serde_json's look at each byte.

use serde::{Serialize, Serializer};

use super::raw;
use crate::syntax::read::scan::plain_end;

/// Below this the copy with its quotes costs more than it saves.
const LONG: usize = 96;

pub struct Text<'a>(pub &'a str);

impl Serialize for Text<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(text) = *self;
        if text.len() >= LONG
            && raw::takes_text::<S>()
            && plain_end(text.as_bytes(), 0) == text.len()
        {
            return raw::as_raw_value(&["\"", text, "\""].concat(), serializer);
        }
        serializer.serialize_str(text)
    }
}
