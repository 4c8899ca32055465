//! Conversions between revisions, of which a build with one revision has only the outcomes.
//! It uses `syntax`, `json`, `shape` and `message`.

mod outcome;

pub use outcome::{ConvertError, ConvertTo, Converted};

with_several_revisions! {
    pub mod encode;
    #[path = "../revision_families.rs"]
    pub mod family;
    mod handshake;
    pub mod payload;
    mod rewrite;
    mod typed;

    pub use rewrite::Rewrite;
    pub use typed::{Convertible, convert, error, from_json, rewritten, to_json};
}
