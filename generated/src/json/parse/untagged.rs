//! Names members where serde says only that no variant fits.
//!
//! It drops each variant's error, and an error is made without any context, so the members that
//! the variants missed can be noted only on the thread.

use std::cell::RefCell;

use crate::json::Site;
use crate::syntax::read::excerpt;

const MAX_NAMES: usize = 12;

/// How serde's errors for an untagged and for a flattened enum begin.
const NO_VARIANT: [&str; 2] = ["data did not match any variant", "no variant of enum"];

thread_local! {
    static MISSED: RefCell<Vec<&'static str>> = const { RefCell::new(Vec::new()) };
}

pub fn note_missed(key: &'static str) {
    let _ = MISSED.try_with(|missed| {
        let mut missed = missed.borrow_mut();
        if !missed.contains(&key) {
            missed.push(key);
        }
    });
}

/// What was noted since the last call.
pub fn take_missed() -> Vec<&'static str> {
    MISSED.try_with(RefCell::take).unwrap_or_default()
}

/// Words to add to `reason`, for the value that starts `json`.
pub fn hint(reason: &str, missed: &[&str], json: &str) -> String {
    if !NO_VARIANT.iter().any(|start| reason.starts_with(start)) || !json.starts_with('{') {
        return String::new();
    }
    let found = names(Site::root(json).children().filter_map(|it| it.name()), ", ");
    let found = format!(": found {}", found.as_deref().unwrap_or("no member"));
    match names(missed, " or ") {
        Some(missed) => format!("{found}, and a variant needs {missed}"),
        None => found,
    }
}

/// `None` if there are none.
pub fn names(all: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> Option<String> {
    let mut all = all.into_iter();
    let quoted = all.by_ref().take(MAX_NAMES);
    let mut quoted = Vec::from_iter(quoted.map(|it| format!("`{}`", excerpt(it.as_ref(), 40))));
    quoted.extend(all.next().map(|_| "…".to_owned()));
    (!quoted.is_empty()).then(|| quoted.join(separator))
}
