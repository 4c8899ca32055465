use serde::ser::SerializeMap;

/// What holds the members that a struct does not declare.
pub trait Extra {
    fn holds_none(&self) -> bool;

    /// Adds a member from checked, compact JSON.
    fn append(&mut self, quoted_key: &str, json: &str);

    /// Writes each member that is not `taken`.
    fn write<M: SerializeMap>(
        &self,
        map: &mut M,
        taken: &dyn Fn(&str) -> bool,
    ) -> Result<(), M::Error>;
}
