//! Mends the values that a type refuses, and no others, by editing the JSON and parsing again.
//!
//! The parser cannot always mend a value as it reads it. For `flatten`, `tag` and `untagged`, serde
//! buffers a value without saying what type it will need. And a member cannot be left out once its
//! key has been handed over.

mod alike;
mod guess;
mod narrow;

use std::borrow::Cow;
use std::collections::HashMap;

use super::Coercion;
use super::deserializer::{Parser, Unescaped};
use super::mismatch::{Explanation, Fault, Mismatch};
use super::swallowed::{self, Swallowed};
use crate::json::{Edit, Mend, Site, edited};
use narrow::Scene;

/// Counts parses and not bytes, so that the size of other members does not change the outcome.
const MAX_TRIES: usize = 512;

/// Most maps take it, and hardly a struct has it.
const OTHER_KEY: &str = "0";

/// Parses once, and keeps the value if that succeeds.
type Attempt<'f> = &'f mut dyn FnMut(&mut Parser<'_>) -> Result<(), Mismatch>;

struct Search<'f> {
    attempt: Attempt<'f>,
    coercion: Coercion,
    tries_left: usize,
    /// Why each value that was left out or unquoted had been refused.
    mended: Vec<Explanation>,
    /// In the latest parse.
    swallowed: Swallowed,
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
        mended: Vec::new(),
        swallowed: Swallowed::default(),
    };
    let mut json = Cow::Borrowed(json);
    while let Some(mut mismatch) = search.parse(&json, &[]) {
        match search.edits_for(&json, &mut mismatch) {
            Ok(edits) if edits.is_empty() || hides_a_duplicate(Site::root(&json), &edits) => {
                return Err(search.explain(&mismatch, &json));
            }
            Ok(edits) => json = edited(&json, &edits).into(),
            Err(OutOfTries) => return search.with_all_numbers_whole(&json),
        }
    }
    Ok(())
}

/// Whether an edit leaves out a member that stands twice, of which two readers could take different ones.
fn hides_a_duplicate(site: Site<'_>, edits: &[Edit]) -> bool {
    let mut is_dropped_by_name = HashMap::new();
    site.children().any(|child| {
        let first = edits.partition_point(|edit| edit.span.start < child.start());
        let next = edits
            .get(first)
            .filter(|edit| edit.span.end <= child.span().end);
        let is_dropped =
            next.is_some_and(|edit| edit.text.is_empty() && edit.span.start == child.start());
        let twin = child
            .name()
            .and_then(|name| is_dropped_by_name.insert(name, is_dropped));
        twin.is_some_and(|other| other || is_dropped)
            || (next.is_some() && hides_a_duplicate(child, edits))
    })
}

impl Search<'_> {
    fn parse(&mut self, json: &str, disguised: &[usize]) -> Option<Mismatch> {
        let unescaped = (self.coercion != Coercion::None).then(|| Unescaped::of(json));
        let mut parser = Parser::new(json, unescaped.as_ref(), disguised);
        swallowed::take();
        let outcome = (self.attempt)(&mut parser);
        self.swallowed = swallowed::take();
        let mut mismatch = outcome.err()?;
        mismatch.culprit = parser.culprit(&mismatch);
        mismatch.causes = std::mem::take(&mut self.swallowed.reasons);
        // The last is its own.
        mismatch.causes.pop();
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
        let is_refused = match (site.mend(self.coercion), mismatch.fault) {
            (_, Fault::Misspelt) => false,
            (Some((Mend::Drop, _)), _) => self.may_drop(json, &route, mismatch)?,
            (Some(_), Fault::Type) => true,
            (Some((_, edit)), Fault::Variant) => edit.text.starts_with('{'),
            (_, Fault::Keys) => return self.drop_blank_variants(json, *site),
            _ if mismatch.refused.is_some() => false,
            _ => {
                let edits = self.guess(Scene::new(json, *site, mismatch))?;
                if edits.is_empty() && mismatch.fault == Fault::Other {
                    let malformed = self.find_malformed(Scene::new(json, *site, mismatch));
                    mismatch.culprit = malformed.ok().flatten();
                }
                return Ok(edits);
            }
        };
        if !is_refused {
            return Ok(Vec::new());
        }
        self.mended.push(mismatch.explain(json));
        self.mend_alike(json, &route, mismatch)
    }

    /// As the input, an enum's variants are optional properties, and some clients fill each with `null`.
    fn drop_blank_variants(&mut self, json: &str, object: Site<'_>) -> Tried<Vec<Edit>> {
        let mut edits = Vec::new();
        for member in object.children() {
            if let Some((Mend::Drop, edit)) = member.mend(self.coercion) {
                let alone = format!("{{{}}}", json.get(edit.span.clone()).unwrap_or_default());
                let at = object.at() + 1 + member.at() - member.start();
                let refusal = self.probe(&edited(json, [&object.replace(alone)]), &[])?;
                edits.extend(
                    refusal
                        .filter(|it| it.place() == at && !it.is_in_key)
                        .map(|_| edit),
                );
            }
        }
        Ok(edits)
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
        let site = match route {
            [_, site] if self.coercion == Coercion::Form && site.value.peek() == b'"' => {
                return Ok(true);
            }
            [.., site] => site,
            [] => return Ok(false),
        };
        let renamed = site.rename(OTHER_KEY);
        let at = site.start() + renamed.text.len();
        let Some(other) = self.probe(&edited(json, [&renamed]), &[at])? else {
            return Ok(true);
        };
        Ok(match other.fault {
            Fault::UnknownField => true,
            _ if other.is_in_key || other.place() == site.start() => false,
            // Only one of the two is buffered where a field stands beside a flattened map.
            _ if other.place() == at => (other.at == Some(at)) != (refusal.at == Some(site.at())),
            // It is a later value's error, or else that of a buffered key.
            _ => (self.probe(&edited(json, [&site.remove()]), &[])?)
                .is_some_and(|it| it.reason == other.reason || it.missing().is_some()),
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

    /// Speaks of what was sent. A required member that was left out is wrong, and not missing.
    fn explain(mut self, mismatch: &Mismatch, json: &str) -> Explanation {
        let explanation = mismatch.explain(json);
        let Some(key) = mismatch.missing() else {
            let is_same =
                |it: &Explanation| mismatch.fault == Fault::Type && it.path == explanation.path;
            return self.mended.pop().filter(is_same).unwrap_or(explanation);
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
            .mended
            .pop()
            .filter(|it| is_within(it) || is_deeper(it));
        let refusal = last.or_else(|| self.mended.into_iter().rfind(is_within));
        refusal.unwrap_or(explanation)
    }
}
