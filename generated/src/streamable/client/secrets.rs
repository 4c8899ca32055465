//! Takes out of an error what a server or an HTTP library may have repeated of the credentials.

use http::{HeaderMap, Uri};

use super::Client;

/// Anything shorter is a word like `true`, and no secret.
const MIN_BYTES: usize = 6;

/// Some services put a key in the path, where no name of a route is this long.
const MIN_SEGMENT_BYTES: usize = 20;

/// Those that the user has given. A server chooses none of them.
pub(super) struct Secrets {
    in_url: Vec<String>,
    in_headers: Vec<String>,
    /// A response on its way may still show these.
    in_earlier_headers: Vec<String>,
}

/// What follows `name=`, or else all, as in a token that ends in Base64's padding.
fn value_of(pair: &str) -> &str {
    let value = pair.split_once('=').map(|(_, value)| value);
    value
        .filter(|it| it.contains(|it| it != '='))
        .unwrap_or(pair)
}

impl Secrets {
    pub fn of(url: &Uri) -> Self {
        let values = url.query().unwrap_or_default().split('&').map(value_of);
        let segments = url
            .path()
            .split('/')
            .filter(|it| it.len() >= MIN_SEGMENT_BYTES);
        Self {
            in_url: values.chain(segments).map(str::to_owned).collect(),
            in_headers: Vec::new(),
            in_earlier_headers: Vec::new(),
        }
    }

    pub fn note_headers(&mut self, headers: &HeaderMap) {
        let texts = headers.values().filter_map(|it| it.to_str().ok());
        let texts = texts.map(|it| it.strip_prefix("Bearer ").unwrap_or(it));
        let words = texts
            .flat_map(|it| it.split([' ', ',', ';', '"']))
            .map(value_of);
        self.in_earlier_headers =
            std::mem::replace(&mut self.in_headers, words.map(str::to_owned).collect());
    }
}

impl Client {
    pub(super) fn redact(&self, text: &str) -> String {
        let Secrets {
            in_url,
            in_headers,
            in_earlier_headers,
        } = &self.secrets;
        let own = in_url.iter().chain(in_headers).chain(in_earlier_headers);
        let session_id = self
            .link
            .session_id
            .as_ref()
            .and_then(|it| it.to_str().ok());
        let old_session = self
            .link
            .old_endpoint
            .as_ref()
            .and_then(Uri::query)
            .map(value_of);
        let secrets = own.map(String::as_str).chain(session_id).chain(old_session);
        let found = secrets
            .filter(|it| it.len() >= MIN_BYTES)
            .flat_map(|it| text.match_indices(it));
        let mut spans = Vec::from_iter(found.map(|(start, it)| (start, start + it.len())));
        spans.sort_unstable();
        let (mut redacted, mut done) = (String::new(), 0);
        for (start, end) in spans {
            // It is `None` within the span before.
            if let Some(between) = text.get(done..start) {
                redacted.extend([between, "[redacted]"]);
            }
            done = done.max(end);
        }
        redacted + text.get(done..).unwrap_or_default()
    }
}
