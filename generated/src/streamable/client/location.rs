//! The server's URL, and those that the server names.

use std::fmt;

use http::Uri;

use crate::streamable::origin::Origin;

/// A URL that a [`Client`](super::Client) cannot use. It does not show the URL, which may hold a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidUrl(&'static str);

impl fmt::Display for InvalidUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "the server's URL {}", self.0)
    }
}

impl std::error::Error for InvalidUrl {}

pub(super) fn parse(url: &str) -> Result<Uri, InvalidUrl> {
    let (scheme, _) = url.trim().split_once("://").unwrap_or_default();
    if !matches!(&*scheme.to_ascii_lowercase(), "http" | "https") {
        return Err(InvalidUrl("must begin with http:// or https://"));
    }
    let malformed = InvalidUrl("is malformed, or has a character that needs escaping");
    let url = Uri::try_from(url.trim()).or(Err(malformed))?;
    match Origin::of(&url) {
        Some(_) => Ok(url),
        None => Err(InvalidUrl(
            "has a bad port, or a user's name, which belongs in a header",
        )),
    }
}

/// Where `reference` leads from `base`, if that is in the same origin.
pub(super) fn within_origin(base: &Uri, reference: &str) -> Option<Uri> {
    let reference = reference.trim().split('#').next()?;
    let (path, query) = reference.split_at(reference.find('?').unwrap_or(reference.len()));
    let (scheme, authority) = (base.scheme_str()?, base.authority()?);
    let url = if path.starts_with("//") {
        format!("{scheme}:{reference}")
    } else if path.split('/').next()?.contains(':') {
        reference.to_owned()
    } else {
        format!("{scheme}://{authority}{}{query}", joined(base.path(), path))
    };
    let url = Uri::try_from(url).ok()?;
    (Origin::of(&url)? == Origin::of(base)?).then_some(url)
}

/// The path that `relative` names from `base`, as RFC 3986 merges the two.
fn joined(base: &str, relative: &str) -> String {
    let folder = base.rsplit_once('/').map_or("", |(folder, _)| folder);
    let whole = match relative.chars().next() {
        None => return base.to_owned(),
        Some('/') => relative.to_owned(),
        Some(_) => format!("{folder}/{relative}"),
    };
    let mut segments = Vec::new();
    for segment in whole.split('/').skip(1) {
        match segment {
            ".." => _ = segments.pop(),
            "." => {}
            name => segments.push(name),
        }
    }
    if whole.ends_with("/.") || whole.ends_with("/..") {
        segments.push("");
    }
    format!("/{}", segments.join("/"))
}
