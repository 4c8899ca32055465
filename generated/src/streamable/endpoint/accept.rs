//! The forms of response that a client takes.

use http::header::{ACCEPT, HeaderMap};

use crate::streamable::headers::{EVENT_STREAM, JSON};

#[derive(Clone, Copy, Debug)]
pub(super) struct Accept {
    pub json: bool,
    pub stream: bool,
}

impl Accept {
    pub fn of(headers: &HeaderMap) -> Self {
        Self {
            json: allows(headers, [JSON, "application/*", "*/*"]),
            stream: allows(headers, [EVENT_STREAM, "text/*", "*/*"]),
        }
    }
}

/// The first of the `ranges` that the client names decides. One that names nothing takes all.
fn allows(headers: &HeaderMap, ranges: [&str; 3]) -> bool {
    let named = || {
        let values = headers.get_all(ACCEPT).into_iter();
        let entries = values.flat_map(|it| it.to_str().unwrap_or_default().split(','));
        entries.filter(|it| !it.trim().is_empty())
    };
    let verdict = |range: &&str| {
        named().find_map(|entry| {
            let mut parts = entry.split(';').map(str::trim);
            let is_it = parts.next()?.eq_ignore_ascii_case(range);
            is_it.then(|| !parts.any(is_zero_weight))
        })
    };
    (ranges.iter().find_map(verdict)).unwrap_or_else(|| named().next().is_none())
}

fn is_zero_weight(parameter: &str) -> bool {
    let weight = parameter
        .strip_prefix(['q', 'Q'])
        .and_then(|it| it.strip_prefix('='));
    weight.is_some_and(|it| it.parse() == Ok(0.0))
}
