//! Refuses a key that an object has twice, of which serde_json would silently keep the last.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::Error;
use crate::error::Place;

/// `json` has been parsed before, so it is valid and not too deep.
pub fn check(json: &str, place: &Place) -> Result<(), Error> {
    let mut reader = serde_json::Deserializer::from_str(json);
    let children = match json.trim_start().bytes().next() {
        Some(b'{') => reader.deserialize_map(Members),
        Some(b'[') => serde_json::from_str(json).map(|items: Vec<&RawValue>| {
            (0..)
                .map(|index: usize| index.to_string())
                .zip(items)
                .collect()
        }),
        _ => return Ok(()),
    };
    let mut seen = BTreeSet::new();
    for (key, child) in children.map_err(|cause| place.error(cause.to_string()))? {
        let place = place.join(&key);
        if !seen.insert(key) {
            return place.fail("the key is there twice");
        }
        check(child.get(), &place)?;
    }
    Ok(())
}

struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
