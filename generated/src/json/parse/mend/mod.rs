//! Mends the values that a type refuses, and no others, by editing the JSON and parsing again.
//!
//! The parser cannot always mend a value as it reads it. For `flatten`, `tag` and `untagged`, serde
//! buffers a value without saying what type it will need. And a member cannot be left out once its
//! key has been handed over.

mod alike;
mod guess;

use std::borrow::Cow;

use super::deserializer::{Parser, Unescaped};
use super::mismatch::{Explanation, Fault, Mismatch};
use super::{Coercion, untagged};
use crate::json::{Edit, Mend, Site, edited};

/// Counts parses and not bytes, so that the size of other members does not change the outcome.
const MAX_TRIES: usize = 512;

/// Parses once, and keeps the value if that succeeds.
type Attempt<'f> = &'f mut dyn FnMut(&mut Parser<'_>) -> Result<(), Mismatch>;

struct Search<'f> {
    attempt: Attempt<'f>,
    coercion: Coercion,
    tries_left: usize,
    /// Why each member that was left out had been refused.
    dropped: Vec<Explanation>,
}

struct OutOfTries;

type Tried<T> = Result<T, OutOfTries>;

/// If this succeeds, its last attempt has, on JSON with only the mends that the type needs.
pub fn until_parsed(
    json: &str,
    coercion: Coercion,
    attempt: Attempt<'_>,
) -> Result<(), Explanation> {
    let mut search = Search {
        attempt,
        coercion,
        tries_left: MAX_TRIES,
        dropped: Vec::new(),
    };
    let mut json = Cow::Borrowed(json);
    while let Some(mut mismatch) = search.parse(&json, &[]) {
        match search.edits_for(&json, &mut mismatch) {
            Ok(edits) if edits.is_empty() => return Err(search.explain(&mismatch, &json)),
            Ok(edits) => json = edited(&json, &edits).into(),
            Err(OutOfTries) => return search.with_all_numbers_whole(&json),
        }
    }
    Ok(())
}

impl Search<'_> {
    fn parse(&mut self, json: &str, disguised: &[usize]) -> Option<Mismatch> {
        let unescaped = (self.coercion == Coercion::Strings).then(|| Unescaped::of(json));
        let mut parser = Parser::new(json, unescaped.as_ref(), disguised);
        let mut mismatch = (self.attempt)(&mut parser).err()?;
        mismatch.culprit = parser.culprit(&mismatch);
        mismatch.missed = untagged::take_missed();
        Some(mismatch)
    }

    fn spend_try(&mut self) -> Tried<()> {
        self.tries_left = self.tries_left.checked_sub(1).ok_or(OutOfTries)?;
        Ok(())
    }

    /// Parses only to learn how that fails.
    fn probe(&mut self, json: &str, disguised: &[usize]) -> Tried<Option<Mismatch>> {
        self.spend_try()?;
        Ok(self.parse(json, disguised))
    }

    /// None if nothing can be done about `mismatch`.
    fn edits_for(&mut self, json: &str, mismatch: &mut Mismatch) -> Tried<Vec<Edit>> {
        self.spend_try()?;
        if mismatch.is_in_key {
            return Ok(Vec::new());
        }
        if mismatch.culprit.is_none() && mismatch.fault == Fault::Type {
            mismatch.culprit = self.find_twin(json, mismatch)?;
        }
        let route = Site::root(json)
            .route_to(mismatch.place())
            .unwrap_or_default();
        let Some(site) = route.last() else {
            return Ok(Vec::new());
        };
        let mend = site.mend(self.coercion).map(|(mend, _)| mend);
        match (mend, mismatch.fault) {
            (Some(Mend::Drop), _) if self.may_drop(json, &route, mismatch)? => {
                self.dropped.push(mismatch.explain(json));
                self.mend_alike(json, &route)
            }
            (Some(Mend::Drop), _) => Ok(Vec::new()),
            (Some(_), Fault::Type) => self.mend_alike(json, &route),
            _ if mismatch.refused.is_some() => Ok(Vec::new()),
            _ => self.guess(json, *site, mismatch),
        }
    }

    /// Finds the `null` or `7.0` that a buffer has refused, by disguising half of its equals at a time.
    fn find_twin(&mut self, json: &str, mismatch: &Mismatch) -> Tried<Option<usize>> {
        let buffer = Site::root(json).route_to(mismatch.place());
        let (Some(buffer), Some(refused)) = (buffer.and_then(|mut it| it.pop()), &mismatch.refused)
        else {
            return Ok(None);
        };
        let mut twins = Vec::new();
        buffer.each_leaf(&mut |site| {
            let is_twin = match refused.as_f64() {
                Some(number) => {
                    site.value.json().parse() == Ok(number) && site.mend(Coercion::None).is_some()
                }
                None => refused.is_null() && site.value.starts_with("null"),
            };
            twins.extend(is_twin.then_some(site.at()));
        });
        let mut suspects = twins.as_slice();
        while suspects.len() > 1 {
            let (first, second) = suspects.split_at(suspects.len() / 2);
            let is_first = self.probe(json, first)?.is_some_and(|it| it.is_disguised);
            suspects = if is_first { first } else { second };
        }
        Ok(suspects.first().copied())
    }

    /// Only a field can be absent, and not a variant or an entry of a map. A map is known by
    /// refusing the value under another key too.
    fn may_drop(&mut self, json: &str, route: &[Site<'_>], refusal: &Mismatch) -> Tried<bool> {
        const OTHER_KEY: &str = "\"0\":";
        let site = match route {
            // A prompt's blank argument is absent, whatever holds it.
            [_, site] if site.value.peek() == b'"' => return Ok(true),
            [.., site] => site,
            [] => return Ok(false),
        };
        let (span, text) = (site.start()..site.at(), OTHER_KEY.to_owned());
        let at = site.start() + OTHER_KEY.len();
        let Some(other) = self.probe(&edited(json, [&Edit { span, text }]), &[at])? else {
            return Ok(true);
        };
        Ok(match other.fault {
            Fault::UnknownField => true,
            _ if other.is_in_key || other.place() == site.start() => false,
            // Only one of the two is buffered where a field stands beside a flattened map.
            _ => other.place() != at || (other.at == Some(at)) != (refusal.at == Some(site.at())),
        })
    }

    /// The last resort changes how a free-form number is spelt, but never its value.
    fn with_all_numbers_whole(&mut self, json: &str) -> Result<(), Explanation> {
        let mut edits = Vec::new();
        Site::root(json).each_leaf(&mut |site| {
            if let Some((Mend::Whole, edit)) = site.mend(Coercion::None) {
                edits.push(edit);
            }
        });
        let json = edited(json, &edits);
        let Some(mismatch) = self.parse(&json, &[]) else {
            return Ok(());
        };
        let mut explanation = mismatch.explain(&json);
        explanation.reason += &format!("; mending has reached its limit of {MAX_TRIES} tries");
        Err(explanation)
    }

    /// A required member that was left out is wrong, and not missing.
    fn explain(mut self, mismatch: &Mismatch, json: &str) -> Explanation {
        let explanation = mismatch.explain(json);
        let Some(key) = mismatch.missing() else {
            return explanation;
        };
        let is_within = |it: &Explanation| {
            let rest = it.path.strip_prefix(&explanation.path);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        // In a buffer, the path of a missing member lacks the objects around it.
        let is_deeper = |it: &Explanation| {
            let buffer = explanation.path.strip_suffix(key);
            it.was_buffered
                && buffer.is_some_and(|buffer| it.path.starts_with(buffer))
                && it.path.ends_with(&format!("/{key}"))
        };
        let last = self
            .dropped
            .pop()
            .filter(|it| is_within(it) || is_deeper(it));
        let refusal = last.or_else(|| self.dropped.into_iter().rfind(is_within));
        refusal.unwrap_or(explanation)
    }
}
