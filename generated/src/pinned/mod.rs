//! Hand-written items that name the types of one particular revision.
//! It uses the revisions and every floor below them.

mod errors;

with_several_revisions! {
    #[cfg(feature = "2026_07_28")]
    mod legacy_session;
    #[cfg(feature = "2026_07_28")]
    pub use legacy_session::LegacySession;
}
