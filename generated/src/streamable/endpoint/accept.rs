//! The forms of response that a client takes.

use http::header::{ACCEPT, HeaderMap};

use crate::streamable::headers::{EVENT_STREAM, JSON};

#[derive(Clone, Copy, Debug)]
pub(super) struct Accept {
    pub json: bool,
    pub stream: bool,
}

/// The media ranges that allow JSON and those that allow a stream, the most specific first.
const RANGES: [[&str; 3]; 2] = [
    [JSON, "application/*", "*/*"],
    [EVENT_STREAM, "text/*", "*/*"],
];

impl Accept {
    /// The most specific range that the client names decides. One that names nothing takes all.
    pub fn of(headers: &HeaderMap) -> Self {
        let values = headers.get_all(ACCEPT).into_iter();
        let entries = values.flat_map(|it| it.to_str().unwrap_or_default().split(','));
        let (mut verdicts, mut names_nothing) = ([[None; 3]; 2], true);
        for entry in entries.filter(|it| !it.trim_ascii().is_empty()) {
            names_nothing = false;
            let mut parts = entry.split(';').map(str::trim_ascii);
            let (named, is_allowed) =
                (parts.next().unwrap_or_default(), !parts.any(is_zero_weight));
            for (range, verdict) in RANGES
                .as_flattened()
                .iter()
                .zip(verdicts.as_flattened_mut())
            {
                if named.eq_ignore_ascii_case(range) {
                    verdict.get_or_insert(is_allowed);
                }
            }
        }
        let [json, stream] =
            verdicts.map(|it| it.into_iter().flatten().next().unwrap_or(names_nothing));
        Self { json, stream }
    }
}

fn is_zero_weight(parameter: &str) -> bool {
    let weight = parameter
        .strip_prefix(['q', 'Q'])
        .and_then(|it| it.strip_prefix('='));
    weight.is_some_and(|it| it.parse() == Ok(0.0))
}
