//! Completions in one call.

use super::*;

/// The most that one result may hold.
const MAX_VALUES: usize = 100;

impl CompleteResult {
    /// The first 100 of `matches`, which is all that a result may hold, with their total and
    /// whether there are more.
    pub fn from_matches(matches: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut matches = matches.into_iter().fuse();
        let completion = CompleteResultCompletion::from_values(matches.by_ref().take(MAX_VALUES));
        let more = matches.count();
        let total = i64::try_from(completion.values.len() + more).unwrap_or(i64::MAX);
        Self::new(completion.with_total(total).with_has_more(more > 0))
    }
}
