//! What the helpers do alike in every revision: schemas from types, validation, forms, URI templates and sealed state.
//! It uses `message` and the floors below that.

pub(crate) mod answer;
mod arguments;
#[cfg(feature = "base64")]
pub(crate) mod binary;
mod meta;
#[cfg(feature = "schemars")]
pub(crate) mod schemas;
#[cfg(feature = "seal")]
pub(crate) mod seal;
mod sub_resource;
mod uri_template;
#[cfg(feature = "validate_tools")]
mod validator;

pub use arguments::IntoArguments;
#[cfg(feature = "seal")]
pub use seal::StateKey;
pub use uri_template::UriTemplate;
#[cfg(feature = "validate_tools")]
pub use validator::ToolValidator;

pub(crate) use arguments::{parse_strings, place_arguments};
pub(crate) use meta::{read_meta, read_meta_of};
pub(crate) use sub_resource::covers;
