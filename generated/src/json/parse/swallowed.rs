//! The errors that serde drops while it tries an untagged enum's variants.
//!
//! An error is made without any context, so it can be noted only on the thread.

use std::cell::RefCell;

use crate::syntax::read::excerpt;

const MAX_REASONS: usize = 6;

#[derive(Default)]
pub struct Swallowed {
    /// The fewer, the earlier the variant that fits.
    pub count: usize,
    pub has_unknown_field: bool,
    /// The latest since an object began.
    pub reasons: Vec<String>,
}

thread_local! {
    static NOTED: RefCell<Swallowed> = RefCell::default();
}

fn edit<T: Default>(edit: impl FnOnce(&mut Swallowed) -> T) -> T {
    (NOTED.try_with(|noted| edit(&mut noted.borrow_mut()))).unwrap_or_default()
}

pub fn note(reason: &str) {
    edit(|noted| {
        noted.count += 1;
        if noted.reasons.len() > MAX_REASONS {
            noted.reasons.remove(0);
        }
        noted.reasons.push(shortened(reason));
    });
}

pub fn note_unknown_field() {
    edit(|noted| noted.has_unknown_field = true);
}

pub fn forget_reasons() {
    edit(|noted| noted.reasons.clear());
}

/// What was noted since the last call, with the error that ended the parse.
pub fn take() -> Swallowed {
    edit(std::mem::take)
}

/// serde quotes the whole of a wrong string, ahead of what it expected.
pub fn shortened(reason: &str) -> String {
    match reason.rsplit_once(", expected ") {
        Some((found, wanted)) => {
            format!("{}, expected {}", excerpt(found, 64), excerpt(wanted, 160))
        }
        None => excerpt(reason, 160),
    }
}
