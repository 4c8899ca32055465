//! Finds the mends for an error that names no value, as that of an untagged enum does, by trying
//! combinations of them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::narrow::{Outcome, Scene};
use super::{Fault, OTHER_KEY, Search, Tried};
use crate::json::{Edit, Mend, Site};

/// Every combination of so many groups of values is tried.
const MAX_GROUPS: usize = 6;

/// What the values that are mended together share, from the finest to the coarsest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Name(Mend, Option<String>),
    Child(usize),
    Kind(Mend),
}

/// A value that could be mended.
struct Suspect<'a> {
    site: Site<'a>,
    /// The index of the scene's child that holds it.
    child: usize,
    mend: Mend,
    edit: Edit,
}

impl Search<'_> {
    /// None if no combination helps.
    pub(super) fn guess(&mut self, whole: Scene<'_>) -> Tried<Vec<Edit>> {
        let mut next = Some(whole);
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

    fn suspects<'a>(&self, scene: &Scene<'a>) -> Vec<Suspect<'a>> {
        let mut children = scene.site.children().skip(1).map(|it| it.at()).peekable();
        let (mut suspects, mut child) = (Vec::new(), 0);
        scene.site.each_leaf(&mut |site| {
            child += usize::from(children.next_if(|&at| at <= site.at()).is_some());
            let is_suspect = match (scene.mismatch.fault, site.value.peek()) {
                (Fault::Other | Fault::NoVariant, _)
                | (Fault::Length, b'[')
                | (Fault::Missing(_), b'{') => true,
                // A number too, as `arbitrary_precision` makes a map of `7.00`.
                (Fault::Type, first) => !matches!(first, b'"' | b'n'),
                _ => false,
            };
            if let Some((mend, edit)) = is_suspect.then(|| site.mend(self.coercion)).flatten() {
                suspects.push(Suspect {
                    site,
                    child,
                    mend,
                    edit,
                });
            }
        });
        suspects
    }

    /// Of the combinations that help, the smallest with which the earliest variant fits. With a
    /// later one, the members that it lacks would be lost.
    fn combine(&mut self, scene: &Scene<'_>) -> Tried<Option<Vec<Edit>>> {
        let suspects = self.suspects(scene);
        let groupings: [fn(&Suspect<'_>) -> Group; 3] = [
            |it| Group::Name(it.mend, it.site.name().map(String::from)),
            |it| Group::Child(it.child),
            |it| Group::Kind(it.mend),
        ];
        let mut groupings = groupings.iter().map(|group| {
            let mut groups = BTreeMap::<_, Vec<_>>::new();
            (suspects.iter()).for_each(|it| groups.entry(group(it)).or_default().push(it));
            Vec::from_iter(groups.into_values())
        });
        let groups = groupings
            .find(|it| it.len() <= MAX_GROUPS)
            .unwrap_or_default();
        let (mut best, mut most_errors) = (None, usize::MAX);
        // Counting up tries each combination after all that it includes.
        for combination in 1..1u32 << groups.len() {
            let chosen = (0..)
                .zip(&groups)
                .filter(|(bit, _)| combination >> bit & 1 == 1);
            let chosen =
                Vec::from_iter(chosen.flat_map(|(_, it)| it.iter().map(|it| it.edit.clone())));
            if self.helps(scene, &chosen, most_errors)? {
                let errors = self.swallowed.count;
                best = Some((chosen, errors));
                let Some(fewer) = errors.checked_sub(1) else {
                    break;
                };
                most_errors = fewer;
            }
        }
        let Some((mut edits, mut errors)) = best else {
            return Ok(None);
        };
        edits.sort_by_key(|edit| edit.span.start);
        let all = 0..edits.len();
        self.spare(scene, &mut edits, all, &mut errors)?;
        Ok(self
            .drops_only_fields(scene, &edits, errors)?
            .then_some(edits))
    }

    /// A map would refuse the value under another key too.
    fn drops_only_fields(
        &mut self,
        scene: &Scene<'_>,
        edits: &[Edit],
        errors: usize,
    ) -> Tried<bool> {
        if edits.iter().all(|edit| !edit.text.is_empty()) {
            return Ok(true);
        }
        let renamed = self.suspects(scene).into_iter().filter_map(|it| {
            let at = it.edit.span.start;
            edits
                .binary_search_by_key(&at, |edit| edit.span.start)
                .ok()?;
            Some(if it.mend == Mend::Drop {
                it.site.rename(OTHER_KEY)
            } else {
                it.edit
            })
        });
        Ok(
            self.helps(scene, &Vec::from_iter(renamed), errors)?
                || self.swallowed.has_unknown_field,
        )
    }

    /// Whether the error is gone, with at most so many on the way, and no edit has caused one in its place.
    fn helps(&mut self, scene: &Scene<'_>, edits: &[Edit], errors: usize) -> Tried<bool> {
        let other = match self.outcome(scene, edits)? {
            _ if self.swallowed.count > errors => return Ok(false),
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

    /// Whether a later variant takes the one value that was spared, and does not just ignore it.
    fn is_read_as_it_is(
        &mut self,
        scene: &Scene<'_>,
        edits: &[Edit],
        spared: &[Edit],
        errors: usize,
    ) -> Tried<bool> {
        let suspects = self.suspects(scene).into_iter();
        let mut spared =
            suspects.filter(|it| matches!(spared, [only] if only.span == it.edit.span));
        let Some(spoilt) = spared.next().map(|it| it.site.replace("[[[]]]")) else {
            return Ok(false);
        };
        Ok(!self.helps(scene, &[edits, &[spoilt]].concat(), errors)?
            || self.swallowed.count != errors)
    }

    /// Takes back those of `edits[part]` that the type does not need, half by half.
    fn spare(
        &mut self,
        scene: &Scene<'_>,
        edits: &mut Vec<Edit>,
        part: Range<usize>,
        errors: &mut usize,
    ) -> Tried<()> {
        let mut others = edits.clone();
        let spared = Vec::from_iter(others.drain(part.clone()));
        let fits = !others.is_empty() && self.helps(scene, &others, usize::MAX)?;
        let now = self.swallowed.count;
        if fits && (now <= *errors || self.is_read_as_it_is(scene, &others, &spared, now)?) {
            (*edits, *errors) = (others, now);
        } else if part.len() > 1 {
            let middle = part.start.midpoint(part.end);
            // The later half first, so that the places in the earlier one stay.
            self.spare(scene, edits, middle..part.end, errors)?;
            self.spare(scene, edits, part.start..middle, errors)?;
        }
        Ok(())
    }
}
