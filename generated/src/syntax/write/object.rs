//! Writes a struct's members, then those unknown ones whose keys are still free.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::syntax::Extra;
use crate::syntax::read::Layout;

/// Members are offered in the order of the struct's [`Layout`].
pub struct Object<M> {
    map: M,
    index: u32,
    written: u64,
}

#[inline]
pub fn object<S: Serializer>(serializer: S) -> Result<Object<S::SerializeMap>, S::Error> {
    Ok(Object {
        map: serializer.serialize_map(None)?,
        index: 0,
        written: 0,
    })
}

impl<M: SerializeMap> Object<M> {
    pub fn member<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Result<(), M::Error> {
        self.written |= 1 << self.index;
        self.index += 1;
        self.map.serialize_entry(key, value)
    }

    #[inline]
    pub fn optional<T: Serialize + ?Sized>(
        &mut self,
        key: &str,
        value: Option<&T>,
    ) -> Result<(), M::Error> {
        match value {
            Some(value) => self.member(key, value),
            None => {
                self.index += 1;
                Ok(())
            }
        }
    }

    /// Writes each member of `extra` that is not `taken`.
    pub fn unknown(
        &mut self,
        extra: &impl Extra,
        taken: &dyn Fn(&str) -> bool,
    ) -> Result<(), M::Error> {
        extra.write(&mut self.map, taken)
    }

    pub fn finish(mut self, layout: &Layout, extra: &impl Extra) -> Result<M::Ok, M::Error> {
        if !extra.holds_none() {
            let written = self.written;
            self.unknown(extra, &|key| {
                let index = layout.keys.iter().position(|declared| *declared == key);
                index.is_some_and(|index| written & (1 << index) != 0)
            })?;
        }
        self.end()
    }

    pub fn end(self) -> Result<M::Ok, M::Error> {
        self.map.end()
    }
}
