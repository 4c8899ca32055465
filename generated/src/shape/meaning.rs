//! What a conversion must know beyond the shapes. `schema/conversions.toml` explains each.

/// What an object is, where that takes more than converting member by member.
#[derive(Clone, Copy)]
pub enum Meaning {
    Plain,
    /// JSON that is kept as it came. Its declared members are checked, never dropped or filled.
    FreeForm,
    RequestMeta,
    Capabilities,
    /// A capability whose members are modes, and the one mode of a revision that has no members.
    Modes(&'static str),
    Initialize,
    Discover,
    Error,
    TitledChoice,
    /// What may take its place, best first.
    StandIns(&'static [StandIn]),
}

/// A content block that is made from the strings of another.
pub struct StandIn {
    pub tag: &'static str,
    /// The members that `pieces` write.
    pub keys: &'static [&'static str],
    pub pieces: &'static [Piece],
}

pub enum Piece {
    Json(&'static str),
    /// The content of the replaced block's string member.
    Content(&'static str),
}

/// What becomes of a member that the target lacks or cannot hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Handling {
    Plain,
    Routine,
    Essential,
    Kept,
    KeptGoingUp,
    Droppable,
    Structured,
    Subschemas,
    Words,
    Items,
    Fields,
}
