//! The elements of an array or the members of an object, one at a time.

use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess};

use super::Mismatch;
use super::deserializer::Parser;
use super::scalar::Key;
use crate::syntax::{PRIVATE_KEY, is_private_key};

pub struct Items<'p, 'de> {
    parser: &'p mut Parser<'de>,
    closing: u8,
    is_first: bool,
    is_closed: bool,
}

impl<'p, 'de> Items<'p, 'de> {
    /// Lets `visit` take the items that `bracket` opens, and sees that it leaves none.
    #[inline]
    pub fn within<T>(
        parser: &'p mut Parser<'de>,
        bracket: u8,
        visit: impl FnOnce(&mut Self) -> Result<T, Mismatch>,
    ) -> Result<T, Mismatch> {
        parser.step(|reader| reader.enter(bracket))?;
        let closing = if bracket == b'{' { b'}' } else { b']' };
        let mut items = Self {
            parser,
            closing,
            is_first: true,
            is_closed: false,
        };
        let value = visit(&mut items)?;
        match items.has_next()? {
            true => Err(Mismatch::custom(
                "there are more items here than the type takes",
            )),
            false => Ok(value),
        }
    }

    fn has_next(&mut self) -> Result<bool, Mismatch> {
        let (closing, is_first) = (self.closing, std::mem::take(&mut self.is_first));
        self.is_closed = self.is_closed
            || !self
                .parser
                .step(|reader| reader.has_item(closing, is_first))?;
        Ok(!self.is_closed)
    }

    fn key(&mut self) -> Result<Option<Key<'de>>, Mismatch> {
        if self.is_closed {
            return Ok(None);
        }
        let is_first = std::mem::take(&mut self.is_first);
        let key = self
            .parser
            .step(|reader| match reader.next_key(is_first)? {
                Some(key) if is_private_key(&key) => reader.fail(PRIVATE_KEY),
                key => Ok(key),
            })?;
        self.is_closed = key.is_none();
        Ok(key.map(Key))
    }

    #[inline]
    fn value<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Mismatch> {
        let at = self.parser.reader.mark().at;
        seed.deserialize(&mut *self.parser)
            .map_err(|mismatch| mismatch.at(at))
    }
}

impl<'de> SeqAccess<'de> for Items<'_, 'de> {
    type Error = Mismatch;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Mismatch> {
        self.has_next()?.then(|| self.value(seed)).transpose()
    }
}

impl<'de> MapAccess<'de> for Items<'_, 'de> {
    type Error = Mismatch;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Mismatch> {
        let key = self.key()?.map(|key| seed.deserialize(key));
        key.transpose()
            .map_err(|mismatch| mismatch.in_key_before(self.parser.reader.offset()))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Mismatch> {
        self.value(seed)
    }
}
