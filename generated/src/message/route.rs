//! What an [`Envelope`](super::Envelope) notes of a payload while it skips it.

use std::borrow::Cow;

use super::frame::Payload;
use super::meta_keys::{CLIENT_CAPABILITIES, PROTOCOL_VERSION};
use super::{Era, Keys, method};
use crate::syntax::read::{
    INDEXED_MEMBER, Layout, Members, Object, Problem, Read, Reader, Step, key,
};
use crate::syntax::{PRIVATE_KEY, is_private_key};

#[derive(Clone, Debug, Default)]
pub struct Route<'a> {
    pub json: Option<&'a str>,
    pub target: Option<Cow<'a, str>>,
    pub version: Option<Cow<'a, str>>,
    pub era: Option<Era>,
    /// Whether `_meta` has an object for the client's capabilities.
    pub has_capabilities: bool,
}

/// With two of a member, router and server could each take another.
fn once(reader: &mut Reader<'_>, seen: &mut bool) -> Step {
    match std::mem::replace(seen, true) {
        true => reader.fail(Problem::Repeated),
        false => Ok(()),
    }
}

/// Skips a member that routing does not depend on, in an object that it does depend on.
#[inline]
fn pass(reader: &mut Reader<'_>, key: &str) -> Step {
    // A custom call's params stay text, but whoever looks for its `_meta` indexes them.
    reader.take_heap(INDEXED_MEMBER)?;
    match is_private_key(key) {
        true => reader.fail(PRIVATE_KEY),
        false => reader.skip().map(drop),
    }
}

/// Notes a string that routing depends on.
fn note<'a>(reader: &mut Reader<'a>, slot: &mut Option<Cow<'a, str>>) -> Step {
    match reader.peek() {
        b'"' => *slot = Some(reader.string()?),
        b'{' => reader.members(|reader, key| pass(reader, &key))?,
        _ => drop(reader.skip()?),
    }
    Ok(())
}

/// Notes the string that `keys` lead to.
fn note_along<'a>(reader: &mut Reader<'a>, keys: Keys, slot: &mut Option<Cow<'a, str>>) -> Step {
    let mut seen = false;
    match keys.split_first() {
        None => note(reader, slot),
        Some(_) if reader.peek() != b'{' => reader.skip().map(drop),
        Some((first, rest)) => reader.members(|reader, key| match key == *first {
            true => once(reader, &mut seen).and_then(|()| note_along(reader, rest, slot)),
            false => pass(reader, &key),
        }),
    }
}

impl<'a> Route<'a> {
    fn meta(&mut self, reader: &mut Reader<'a>) -> Step {
        if reader.peek() != b'{' {
            return reader.skip().map(drop);
        }
        let (mut version, mut capabilities) = (false, false);
        reader.members(|reader, key| match &*key {
            PROTOCOL_VERSION => {
                self.era = Some(Era::Modern);
                once(reader, &mut version)?;
                note(reader, &mut self.version)
            }
            CLIENT_CAPABILITIES => {
                self.era = Some(Era::Modern);
                once(reader, &mut capabilities)?;
                self.has_capabilities = reader.peek() == b'{';
                reader.skip().map(drop)
            }
            key => pass(reader, key),
        })
    }
}

impl<'a> Payload<'a> for Route<'a> {
    fn params(&mut self, name: &str, reader: &mut Reader<'a>) -> Step {
        let start = reader.mark();
        let method = method(name);
        let (mut seen, mut meta) = (0u64, false);
        reader.members(|reader, key| {
            if key == "_meta" && !method.opens_session {
                return once(reader, &mut meta).and_then(|()| self.meta(reader));
            }
            let Some(index) = method.members.iter().position(|member| *member == key) else {
                return pass(reader, &key);
            };
            let bit = 1u64.checked_shl(index as u32).unwrap_or_default();
            once(reader, &mut (seen & bit != 0))?;
            seen |= bit;
            match &*key {
                key if Some(key) == method.target => note(reader, &mut self.target),
                "protocolVersion" if method.opens_session => note(reader, &mut self.version),
                _ => reader.skip().map(drop),
            }
        })?;
        // The version may come last, so a target under another name takes a second look.
        let respelling = method.respelling_in(self.version.as_deref());
        if let Some(keys) = respelling.map(|it| it.target).filter(|it| !it.is_empty()) {
            self.target = None;
            reader.seek(start);
            note_along(reader, keys, &mut self.target)?;
        }
        self.json = Some(reader.since(start.at));
        Ok(())
    }

    fn result(&mut self, reader: &mut Reader<'a>) -> Step {
        let start = reader.mark().at;
        let mut version = false;
        reader.members(|reader, key| match &*key {
            "protocolVersion" => {
                self.era.get_or_insert(Era::Legacy);
                once(reader, &mut version)?;
                note(reader, &mut self.version)
            }
            "resultType" => {
                self.era = Some(Era::Modern);
                reader.skip().map(drop)
            }
            _ => reader.skip().map(drop),
        })?;
        self.json = Some(reader.since(start));
        Ok(())
    }
}

/// Reads a request for nothing but its required `_meta`, to find the fault in that.
pub fn required_meta(reader: &mut Reader<'_>) -> Step {
    static LEVELS: [Layout; 3] = [
        Layout::new(&[key("params")], 0b1),
        Layout::new(&[key("_meta")], 0b1),
        Layout::new(&[key(PROTOCOL_VERSION), key(CLIENT_CAPABILITIES)], 0b11),
    ];
    read_levels(reader, &LEVELS)
}

fn read_levels(reader: &mut Reader<'_>, levels: &'static [Layout]) -> Step {
    match levels.split_first() {
        Some((layout, inner)) => reader.object(layout, &mut Level { layout, inner }),
        None => reader.members(|reader, _| reader.skip().map(drop)),
    }
}

/// An object on the way to the required members of `_meta`.
struct Level {
    layout: &'static Layout,
    inner: &'static [Layout],
}

impl Members<'_> for Level {
    fn read_member(&mut self, index: usize, object: &mut Object<'_, '_>) -> Step {
        match self.layout.keys().get(index) {
            Some(key) if key.name == PROTOCOL_VERSION => String::new().read(object.reader),
            Some(_) => read_levels(object.reader, self.inner),
            None => object.discard(),
        }
    }
}
