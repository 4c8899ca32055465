//! Mends a refused value together with those that the same field reads in a list's other items,
//! so that the number of tries does not grow with a list.

use std::borrow::Cow;

use super::{Fault, Search, Tried};
use crate::json::{Edit, Mend, Site, edited};

/// So few are mended one by one in no more tries than it takes to learn that they are alike.
const FEW: usize = 3;

/// One step from a list or an object towards the refused value.
struct Step<'a> {
    from: Site<'a>,
    to: Site<'a>,
    /// For a tuple, whose other elements have other types.
    position: Option<usize>,
    /// The members that choose an object's variant, each as its name and its JSON.
    tags: Vec<(Cow<'a, str>, &'a str)>,
}

impl Search<'_> {
    /// `route` leads from the root to the refused value.
    pub(super) fn mend_alike(&mut self, json: &str, route: &[Site<'_>]) -> Tried<Vec<Edit>> {
        let list = route.iter().position(|site| site.value.peek() == b'[');
        let route = (route.get(list.unwrap_or(route.len().saturating_sub(1))..)).unwrap_or(route);
        let (Some(&top), Some(&culprit)) = (route.first(), route.last()) else {
            return Ok(Vec::new());
        };
        let step = |(&from, &to)| Step {
            from,
            to,
            position: None,
            tags: Vec::new(),
        };
        let mut steps = Vec::from_iter(route.iter().zip(route.iter().skip(1)).map(step));
        if self.edits_at(top, &steps, culprit).len() <= FEW
            || !self.learn_tags(json, &mut steps, culprit)?
        {
            return Ok(self.edits_at(culprit, &[], culprit));
        }
        for step in steps.iter_mut().filter(|step| step.to.key.is_none()) {
            let emptied = self.probe(&edited(json, [&step.from.replace("[]")]), &[])?;
            if emptied.is_some_and(|it| it.fault == Fault::Length) {
                step.position = step.from.children().position(|it| it.at() == step.to.at());
            }
        }
        Ok(self.edits_at(top, &steps, culprit))
    }

    /// Garbles the strings beside the route, and restores each that the type refuses before it
    /// comes to `culprit`. False if it never does, so that the tags stay unknown.
    fn learn_tags(&mut self, json: &str, steps: &mut [Step<'_>], culprit: Site<'_>) -> Tried<bool> {
        let beside = steps.iter().enumerate().flat_map(|(index, step)| {
            let is_text = |it: &Site<'_>| it.key.is_some() && it.value.peek() == b'"';
            step.from
                .children()
                .filter(is_text)
                .zip(std::iter::repeat(index))
        });
        let mut garbled = Vec::from_iter(beside.filter(|(it, _)| it.at() != culprit.at()));
        garbled.sort_by_key(|(site, _)| site.at());
        while !garbled.is_empty() {
            // Of the same length, so that every offset stays.
            let garble = |site: Site<'_>| {
                let length = site.span().len().saturating_sub(2);
                site.replace(format!("\"{}\"", "?".repeat(length)))
            };
            let edits = Vec::from_iter(garbled.iter().map(|(site, _)| garble(*site)));
            let Some(mismatch) = self.probe(&edited(json, &edits), &[culprit.at()])? else {
                return Ok(false);
            };
            let Ok(place) = garbled.binary_search_by_key(&mismatch.place(), |(it, _)| it.at())
            else {
                return Ok(mismatch.place() == culprit.at());
            };
            let (site, index) = garbled.remove(place);
            if let (Fault::Variant, Some(step)) = (mismatch.fault, steps.get_mut(index)) {
                step.tags.extend(site.name().zip(Some(site.value.json())));
            }
        }
        Ok(true)
    }

    /// The edits of all that `steps` lead to from `top` and that is refused as `culprit` is.
    fn edits_at(&self, top: Site<'_>, steps: &[Step<'_>], culprit: Site<'_>) -> Vec<Edit> {
        let sites = steps.iter().fold(vec![top], |sites, step| {
            Vec::from_iter(sites.into_iter().flat_map(|site| step.take(site)))
        });
        let (wanted, text) = (culprit.mend(self.coercion), culprit.value.json());
        let wanted = wanted.map(|(mend, _)| mend);
        // An enum can have the variant `None` and still refuse `""`.
        let is_alike = |site: &Site<'_>| wanted != Some(Mend::Drop) || site.value.json() == text;
        let mends = sites.into_iter().filter(is_alike);
        let mends = mends.filter_map(|site| site.mend(self.coercion));
        Vec::from_iter(mends.filter_map(|(mend, edit)| (Some(mend) == wanted).then_some(edit)))
    }
}

impl Step<'_> {
    /// Where the same step leads from another value.
    fn take<'s>(&self, site: Site<'s>) -> Vec<Site<'s>> {
        let has_tag = |(name, json): &(Cow<'_, str>, &str)| {
            (site.value.get(name)).is_some_and(|own| own.starts_with(json))
        };
        if !self.tags.iter().all(has_tag) {
            return Vec::new();
        }
        let key = self.to.key.map(|key| key.quoted);
        let children = site.children().enumerate().filter(|(index, child)| {
            child.key.map(|key| key.quoted) == key && self.position.is_none_or(|it| it == *index)
        });
        Vec::from_iter(children.map(|(_, child)| child))
    }
}
