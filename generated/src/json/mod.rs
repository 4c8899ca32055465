//! Free-form JSON, kept as text until someone asks for more.
//! It uses `syntax`.

mod cursor;
mod map;
mod node;
mod object;
mod object_text;
mod parse;
mod serialize;
mod site;
pub(crate) mod split;
mod value;

pub use map::JsonMap;
pub use object::JsonObject;
pub use value::JsonValue;

pub(crate) use cursor::{Broken, Cursor, Key};
pub(crate) use node::Node;
pub(crate) use object_text::ObjectText;
pub(crate) use parse::{Coercion, parse};
pub(crate) use site::{Edit, Mend, Site, edited};
