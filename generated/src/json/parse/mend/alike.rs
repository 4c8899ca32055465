//! Mends a refused value together with those that the same field reads in the other items of a list
//! or a map, so that the number of tries does not grow with those.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{Fault, Mismatch, Search, Tried};
use crate::json::{Edit, Mend, Site, edited};

/// So few are mended one by one in no more tries than it takes to learn that they are alike.
const FEW: usize = 3;

/// serde's longest tuple.
const MAX_TUPLE: usize = 16;

/// One step from a list or an object towards the refused value.
struct Step<'a> {
    from: Site<'a>,
    to: Site<'a>,
    /// Whether all of `from`'s children have one type. If not, only the same key or position has.
    is_uniform: bool,
    position: usize,
    /// The members that choose an object's variant, each as its name and its JSON.
    tags: Vec<(Cow<'a, str>, &'a str)>,
}

impl Search<'_> {
    /// `route` leads from the root to the refused value.
    pub(super) fn mend_alike(
        &mut self,
        json: &str,
        route: &[Site<'_>],
        refusal: &Mismatch,
    ) -> Tried<Vec<Edit>> {
        let Some(&culprit) = route.last() else {
            return Ok(Vec::new());
        };
        let mut steps = Vec::new();
        for (&from, &to) in route.iter().zip(route.iter().skip(1)) {
            let position = from.children().take_while(|it| it.at() < to.at()).count();
            // In a buffer, a map cannot be told from a struct with a flattened one.
            let is_uniform = to.key.is_none() || Some(to.at()) <= refusal.at;
            let is_uniform = is_uniform && from.children().nth(1).is_some();
            steps.push(Step {
                from,
                to,
                is_uniform,
                position,
                tags: Vec::new(),
            });
        }
        if self.edits_at(&steps, culprit).len() <= FEW {
            return Ok(self.edits_at(&[], culprit));
        }
        for step in steps.iter_mut().filter(|step| step.is_uniform) {
            match self.is_uniform(json, step, culprit, refusal)? {
                Some(is_uniform) => step.is_uniform = is_uniform,
                None => return Ok(self.edits_at(&[], culprit)),
            }
        }
        let outer = steps.iter().take_while(|step| !step.is_uniform).count();
        steps.drain(..outer);
        self.learn_tags(json, &mut steps, culprit)?;
        Ok(self.edits_at(&steps, culprit))
    }

    /// A map refuses the value alike under another key, and a list can be empty. `None` for a tagged
    /// enum that came as a list, whose tag we cannot compare.
    fn is_uniform(
        &mut self,
        json: &str,
        step: &Step<'_>,
        culprit: Site<'_>,
        refusal: &Mismatch,
    ) -> Tried<Option<bool>> {
        if let Some(key) = step.to.key.map(|key| key.spelling()) {
            // Of the same length, so that every offset stays.
            let name = if key.starts_with(b"1") { "2" } else { "1" }.repeat(key.len());
            let other = self.probe(&edited(json, [&step.to.rename(&name)]), &[culprit.at()])?;
            let is_alike =
                |it: Mismatch| !it.is_in_key && it.at == refusal.at && it.place() == culprit.at();
            return Ok(Some(!key.is_empty() && other.is_some_and(is_alike)));
        }
        let emptied = self.probe(&edited(json, [&step.from.replace("[]")]), &[])?;
        // A tuple with defaults can be empty too, and so few are cheap to mend by their position.
        let is_short =
            step.to.at() == culprit.at() && step.from.children().nth(MAX_TUPLE).is_none();
        Ok(match emptied.map(|it| it.fault) {
            Some(Fault::Missing(_)) => None,
            fault => Some(fault != Some(Fault::Length) && !is_short),
        })
    }

    /// Garbles what may be a tag beside the route, and restores each that the type refuses before it
    /// comes to `culprit`. If it never does, any of them may be a tag.
    fn learn_tags(&mut self, json: &str, steps: &mut [Step<'_>], culprit: Site<'_>) -> Tried<()> {
        let beside = steps.iter().enumerate().flat_map(|(index, step)| {
            // serde takes a variant's index for its name too.
            let may_be_tag = |it: &Site<'_>| it.value.peek() == b'"' || it.span().len() == 1;
            let members = step
                .from
                .children()
                .filter(|it| !step.is_uniform && it.key.is_some());
            members.filter(may_be_tag).zip(std::iter::repeat(index))
        });
        let mut garbled = Vec::from_iter(beside.filter(|(it, _)| it.at() != culprit.at()));
        garbled.sort_by_key(|(site, _)| site.at());
        let mut tags = Vec::new();
        while !garbled.is_empty() {
            let garble = |site: Site<'_>| match site.span().len().checked_sub(2) {
                Some(length) => site.replace(format!("\"{}\"", "?".repeat(length))),
                None => site.replace("9"),
            };
            let edits = Vec::from_iter(garbled.iter().map(|(site, _)| garble(*site)));
            let mismatch = self.probe(&edited(json, &edits), &[culprit.at()])?;
            let place = mismatch.as_ref().map(Mismatch::place);
            match garbled.iter().position(|(it, _)| Some(it.at()) == place) {
                Some(index) => {
                    let is_tag = mismatch.is_some_and(|it| {
                        it.fault == Fault::Variant || it.reason.contains("variant index")
                    });
                    tags.extend(Some(garbled.remove(index)).filter(|_| is_tag));
                }
                None if place == Some(culprit.at()) => break,
                None => tags.append(&mut garbled),
            }
        }
        for (site, index) in tags {
            let tag = site.name().zip(Some(site.value.json()));
            steps
                .get_mut(index)
                .into_iter()
                .for_each(|it| it.tags.extend(tag.clone()));
        }
        Ok(())
    }

    /// The edits of all that `steps` lead to and that is refused as `culprit` is.
    fn edits_at(&self, steps: &[Step<'_>], culprit: Site<'_>) -> Vec<Edit> {
        let top = steps.first().map_or(culprit, |step| step.from);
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
        if !self.tags.is_empty() {
            let texts = site
                .children()
                .filter_map(|it| Some((it.name()?, it.value)));
            let texts = HashMap::<_, _>::from_iter(texts);
            let has = |(name, json): &(Cow<'_, str>, &str)| {
                texts.get(&**name).is_some_and(|it| it.starts_with(json))
            };
            if !self.tags.iter().all(has) {
                return Vec::new();
            }
        }
        let key = self.to.key.map(|key| key.quoted);
        let children =
            site.children()
                .enumerate()
                .filter(|(index, child)| match (key, child.key) {
                    (Some(key), Some(own)) => self.is_uniform || own.quoted == key,
                    (None, None) => self.is_uniform || *index == self.position,
                    _ => false,
                });
        Vec::from_iter(children.map(|(_, child)| child))
    }
}
