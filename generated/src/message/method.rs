//! What is known of a method, whatever the revision. The table itself is generated.

use super::Era;

/// The keys that lead to a capability.
pub type Path = &'static [&'static str];

/// `schema/methods.toml` explains what does not come from the schemas.
pub struct Method {
    /// The era that alone has the method.
    pub era: Option<Era>,
    /// Whether this is the handshake, whose `params` itself has `protocolVersion`.
    pub opens_session: bool,
    /// Whether decoding it as a modern client's request checks its params, `_meta` included.
    pub is_modern_request: bool,
    /// The keys beside `_meta` that its params have in any revision.
    pub members: &'static [&'static str],
    pub needs: Path,
    pub options: &'static [MethodOption],
    pub target: Option<&'static str>,
    pub mirrors_target: bool,
    pub mirrors_arguments: bool,
}

pub struct MethodOption {
    pub member: &'static str,
    /// With none, any value counts.
    pub is: &'static [&'static str],
    pub needs: Path,
    pub once: Option<Path>,
}

impl Method {
    pub const PLAIN: Self = Self {
        era: None,
        opens_session: false,
        is_modern_request: false,
        members: &[],
        needs: &[],
        options: &[],
        target: None,
        mirrors_target: false,
        mirrors_arguments: false,
    };
}
