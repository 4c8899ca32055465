//! Conversions between revisions: one pass over the text beside two revisions' tables serves every pair.
//! It uses `syntax`, `json`, `shape` and `message`. A build with one revision has only `outcome`.

mod outcome;

pub use outcome::{ConvertError, ConvertTo, Converted};

with_several_revisions! {
    mod changes;
    mod converter;
    #[path = "../revisions/families.rs"]
    pub mod family;
    mod lines;
    pub(crate) mod menders;
    pub mod payload;
    #[path = "../revisions/renames.rs"]
    pub mod renames;
    mod rewrite;
    pub mod tables;
    mod traits;

    pub use changes::{Change, ChangeKind, Conversion};
    pub use converter::Converter;
    pub use traits::{Convertible, MessageFamily};
    pub(crate) use converter::{convert_capabilities, convert_member, json_of, typed};
    pub(crate) use lines::Lines;
    pub(crate) use rewrite::SessionMeta;
}
