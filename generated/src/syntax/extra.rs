use super::read::Step;
use super::write::Sink;

/// What holds the members that a struct does not declare.
pub trait Extra {
    /// The heap that one more member of this length may take, beyond the copy of its text.
    fn heap_for(&self, length: usize) -> usize;

    /// Adds a member from checked, compact JSON.
    fn append(&mut self, quoted_key: &str, json: &str);

    /// Writes each member that is not `taken`.
    fn write(&self, sink: &mut dyn Sink, taken: &dyn Fn(&str) -> bool) -> Step;
}
