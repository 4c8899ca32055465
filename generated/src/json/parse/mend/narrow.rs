//! Cuts the JSON down to what still gives an error that names no value.

use super::{Fault, Mismatch, Search, Tried};
use crate::json::{Edit, Site, edited};

/// What a `String`, a tag and an enum say that they expect.
const OF_PLAIN_TEXT: [&str; 3] = ["a string", "variant identifier", "string or map"];

/// A value that may hold the fault.
pub struct Scene<'a> {
    pub json: &'a str,
    pub mismatch: &'a Mismatch,
    pub site: Site<'a>,
    /// Where the value ends in which the parser met the error.
    end: usize,
    /// They take out what comes after it, which might fail in the same words.
    cuts: Vec<Edit>,
}

pub enum Outcome {
    Same,
    Other(Mismatch),
    /// There was no error in that value.
    Passed,
}

impl<'a> Scene<'a> {
    /// `site` is where the parser met `mismatch`.
    pub fn new(json: &'a str, site: Site<'a>, mismatch: &'a Mismatch) -> Self {
        let (end, cuts) = (site.span().end, Vec::new());
        Self {
            json,
            mismatch,
            site,
            end,
            cuts,
        }
    }
}

impl Search<'_> {
    /// The offset of the buffered string whose own syntax is at fault, as that of a date can be.
    pub(super) fn find_malformed(&mut self, mut scene: Scene<'_>) -> Tried<Option<usize>> {
        while let Some(inner) = self.narrow(&scene)? {
            scene = inner;
        }
        // A rule on a whole struct narrows to its last member, which is not to blame.
        let has_syntax = match self.outcome(&scene, &[scene.site.replace("[]")])? {
            Outcome::Other(other) if other.at == scene.mismatch.at => {
                other.fault == Fault::Type
                    && !OF_PLAIN_TEXT.iter().any(|it| other.reason.ends_with(it))
            }
            _ => false,
        };
        Ok((has_syntax && scene.site.value.peek() == b'"').then_some(scene.site.at()))
    }

    pub(super) fn outcome(&mut self, scene: &Scene<'_>, edits: &[Edit]) -> Tried<Outcome> {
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
    pub(super) fn narrow<'a>(&mut self, scene: &Scene<'a>) -> Tried<Option<Scene<'a>>> {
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
}
