//! A request's `_meta`, where its params have no field for it.

use std::borrow::Cow;

use serde::Serialize;

use crate::json::JsonObject;
use crate::message::{Decode, Decoder};

pub fn read_meta<'a, M: Decode + Clone>(params: &impl Serialize) -> Option<Cow<'a, M>> {
    read_meta_of(&JsonObject::from_serialize(params).ok()?)
}

pub fn read_meta_of<'a, M: Decode + Clone>(params: &JsonObject) -> Option<Cow<'a, M>> {
    let meta = Decoder::UNLIMITED.decode(params.get("_meta")?.as_json());
    meta.ok().map(Cow::Owned)
}
