use super::Violation;

/// How many more bytes of JSON Pointers may be listed for one value.
///
/// Each pointer repeats the keys above it, so one long key over many members would otherwise take
/// memory that grows with the square of the input.
pub struct PathAllowance(Option<usize>);

impl PathAllowance {
    pub fn of(json: &str) -> Self {
        Self(Some(json.len().saturating_mul(32).saturating_add(1 << 20)))
    }

    /// Whether `path` may still be listed.
    pub fn spend(&mut self, path: &str) -> bool {
        self.0 = self.0.and_then(|left| left.checked_sub(path.len()));
        self.0.is_some()
    }

    /// Fails if a path went unlisted.
    pub fn check(&self) -> Result<(), Violation> {
        self.0.map(drop).ok_or_else(|| Violation {
            path: String::new(),
            reason: "the paths to list pass the limit of 32 times the value's size plus 1 MiB"
                .to_owned(),
        })
    }
}
