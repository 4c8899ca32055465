//! Free-form JSON, kept as text until someone asks for more.

mod map;
mod node;
mod object;
mod parse;
pub(crate) mod serialize;
mod split;
mod value;

pub use map::JsonMap;
pub use object::JsonObject;
pub use value::JsonValue;

pub(crate) use node::{Members, Node};
pub(crate) use parse::{parse, parse_object, parse_typed};
