//! The behaviour of `mcp-wire`, in one binary so that it links once.

mod support;

mod agreement;
mod batches;
mod capabilities;
mod conversions;
#[cfg(feature = "oracle")]
mod conversions_differential;
mod conversions_lines;
mod conversions_meaning;
#[cfg(feature = "oracle")]
mod conversions_of_messages;
#[cfg(feature = "oracle")]
mod differential;
mod envelope;
mod errors;
mod formats;
mod free_form;
mod heap;
mod helpers;
mod http;
mod limits;
mod lint;
mod parsing;
mod peers;
mod reading;
mod reference_types;
mod results;
mod shared_material;
mod tool_schemas;
mod validation;
mod versions;
mod writing;
mod writing_own_types;
