//! What is known of a method, whatever the revision. The table itself is generated.

use super::Era;

/// The keys that lead to a member, such as a capability.
pub type Keys = &'static [&'static str];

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
    pub needs: Keys,
    pub options: &'static [MethodOption],
    pub target: Option<&'static str>,
    pub mirrors_target: bool,
    pub mirrors_arguments: bool,
    pub respellings: &'static [Respelling],
}

/// Where the target and the arguments stand in a revision that has renamed or moved either.
pub struct Respelling {
    pub version: &'static str,
    pub target: Keys,
    pub arguments: Keys,
}

pub struct MethodOption {
    pub member: &'static str,
    /// With none, any value counts.
    pub is: &'static [&'static str],
    pub needs: Keys,
    pub once: Option<Keys>,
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
        respellings: &[],
    };

    #[inline]
    pub fn respelling_in(&self, version: Option<&str>) -> Option<&'static Respelling> {
        (self.respellings.iter()).find(|it| Some(it.version) == version)
    }
}
