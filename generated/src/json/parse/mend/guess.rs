//! Finds the mends for an error that names no value, as that of an untagged enum does.
//!
//! It cuts the JSON down to what still gives the error, and tries combinations of mends there.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use super::{Fault, Mismatch, Search, Tried};
use crate::json::{Edit, Mend, Site, edited};

/// Every combination of so many members is tried. Of more, only those of whole kinds of mend.
const MAX_MEMBERS: usize = 6;

/// Values with one name are mended together.
type Member<'a> = (Mend, Option<Cow<'a, str>>);

/// A value that may hold the fault.
#[derive(Clone)]
struct Scene<'a> {
    json: &'a str,
    mismatch: &'a Mismatch,
    /// Where the value ends in which the parser met the error.
    end: usize,
    site: Site<'a>,
    /// They take out what comes after it, which might fail in the same words.
    cuts: Vec<Edit>,
}

enum Outcome {
    Same,
    Other(Mismatch),
    /// There was no error in that value.
    Passed,
}

impl Search<'_> {
    /// `site` is where the parser met `mismatch`. None if no combination helps.
    pub(super) fn guess(
        &mut self,
        json: &str,
        site: Site<'_>,
        mismatch: &Mismatch,
    ) -> Tried<Vec<Edit>> {
        let (end, cuts) = (site.span().end, Vec::new());
        let mut next = Some(Scene {
            json,
            mismatch,
            end,
            site,
            cuts,
        });
        let mut scenes = Vec::new();
        while let Some(scene) = next.filter(|it| !self.suspects(it).is_empty()) {
            next = self.narrow(&scene)?;
            scenes.push(scene);
        }
        for scene in scenes.iter().rev() {
            if let Some(edits) = self.combine(scene)? {
                return Ok(edits);
            }
        }
        Ok(Vec::new())
    }

    fn suspects<'a>(&self, scene: &Scene<'a>) -> Vec<(Member<'a>, Edit)> {
        let mut suspects = Vec::new();
        scene.site.each_leaf(&mut |site| {
            let is_suspect = match (scene.mismatch.fault, site.value.peek()) {
                (Fault::Other, _) | (Fault::Length, b'[') | (Fault::Missing(_), b'{') => true,
                // A number too, as `arbitrary_precision` makes a map of `7.00`.
                (Fault::Type, first) => !matches!(first, b'"' | b'n'),
                _ => false,
            };
            if let Some((mend, edit)) = is_suspect.then(|| site.mend(self.coercion)).flatten() {
                suspects.push(((mend, site.name()), edit));
            }
        });
        suspects
    }

    fn outcome(&mut self, scene: &Scene<'_>, edits: &[Edit]) -> Tried<Outcome> {
        let mut all = Vec::from_iter(scene.cuts.iter().chain(edits));
        all.sort_by_key(|edit| edit.span.start);
        let json = edited(scene.json, all);
        let end = (scene.end + json.len()).saturating_sub(scene.json.len());
        Ok(match self.probe(&json, &[])? {
            Some(other) if (scene.mismatch.place()..end).contains(&other.place()) => {
                match other.reason == scene.mismatch.reason {
                    true => Outcome::Same,
                    false => Outcome::Other(other),
                }
            }
            _ => Outcome::Passed,
        })
    }

    /// The child with which the error begins. `None` if it comes without any.
    fn narrow<'a>(&mut self, scene: &Scene<'a>) -> Tried<Option<Scene<'a>>> {
        let cuts = |sites: &[Site<'_>]| Vec::from_iter(sites.iter().map(Site::remove));
        let (mut cut, mut found) = (Vec::from_iter(scene.site.children()), None);
        // The type may ask for a member, such as a tag, before it reads those that precede it.
        let has_begun = loop {
            let key = match self.outcome(scene, &cuts(&cut))? {
                Outcome::Same => break true,
                Outcome::Other(other) => other.missing(),
                Outcome::Passed => None,
            };
            let is_asked = |it: &Site<'_>| key.is_some() && it.name().as_deref() == key;
            match cut.iter().position(is_asked) {
                Some(index) => found = Some(cut.remove(index)),
                None => break false,
            }
        };
        if !has_begun {
            let (mut low, mut high) = (1, cut.len());
            while low < high {
                let middle = low.midpoint(high);
                match self.outcome(scene, &cuts(cut.split_at(middle).1))? {
                    Outcome::Same => high = middle,
                    _ => low = middle + 1,
                }
            }
            found = cut.drain(..high).next_back();
        }
        Ok(found.map(|site| Scene {
            site,
            cuts: [scene.cuts.clone(), cuts(&cut)].concat(),
            ..*scene
        }))
    }

    fn combine(&mut self, scene: &Scene<'_>) -> Tried<Option<Vec<Edit>>> {
        let mut suspects = self.suspects(scene);
        if BTreeSet::from_iter(suspects.iter().map(|(member, _)| member)).len() > MAX_MEMBERS {
            suspects.iter_mut().for_each(|((_, name), _)| *name = None);
        }
        let members = BTreeSet::from_iter(suspects.iter().map(|(member, _)| member));
        let bit = |member: &Member<'_>| 1 << members.iter().take_while(|it| **it != member).count();
        // Counting up tries each combination after all that it includes.
        for combination in 1..1u32 << members.len() {
            let chosen = suspects.iter().filter(|(it, _)| combination & bit(it) != 0);
            let mut edits = Vec::from_iter(chosen.map(|(_, edit)| edit.clone()));
            if self.helps(scene, &edits)? {
                let all = 0..edits.len();
                self.spare(scene, &mut edits, all)?;
                return Ok(Some(edits));
            }
        }
        Ok(None)
    }

    /// Whether the error is gone, and no edit has caused one in its place.
    fn helps(&mut self, scene: &Scene<'_>, edits: &[Edit]) -> Tried<bool> {
        let other = match self.outcome(scene, edits)? {
            Outcome::Other(other) => other,
            outcome => return Ok(matches!(outcome, Outcome::Passed)),
        };
        let drops = |key: &str| {
            let starts = edits
                .iter()
                .filter_map(|it| scene.json.get(it.span.start + 1..));
            (starts.filter_map(|it| it.strip_prefix(key))).any(|rest| rest.starts_with("\":"))
        };
        Ok(match (other.fault, &other.refused) {
            (Fault::Missing(key), _) => !drops(key),
            (Fault::Type, Some(it)) => it.is_null() || it.as_json().contains(['"', '.']),
            (Fault::Type, None) => false,
            _ => true,
        })
    }

    /// Takes back those of `edits[part]` that the type does not need, half by half.
    fn spare(&mut self, scene: &Scene<'_>, edits: &mut Vec<Edit>, part: Range<usize>) -> Tried<()> {
        let mut others = edits.clone();
        others.drain(part.clone());
        if !others.is_empty() && self.helps(scene, &others)? {
            *edits = others;
        } else if part.len() > 1 {
            let middle = part.start.midpoint(part.end);
            // The later half first, so that the places in the earlier one stay.
            self.spare(scene, edits, middle..part.end)?;
            self.spare(scene, edits, part.start..middle)?;
        }
        Ok(())
    }
}
