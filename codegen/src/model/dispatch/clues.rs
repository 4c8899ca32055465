//! Tells apart the variants that share a kind and a tag, by their telling members.

use super::Dispatcher;
use crate::Error;
use crate::error::Place;
use crate::input::files::READING;
use crate::model::{Arm, Clue, ConstantPresence, Group, Literal, Role, Struct, Type};

impl Dispatcher<'_> {
    /// Orders variants so that each has a sign which none of the later ones shows.
    pub(super) fn group(&self, tags: Vec<String>, mut left: Vec<usize>) -> Result<Group, Error> {
        let generic = left.iter().copied().find(|&variant| {
            *self.role == Role::Results
                && self.revision.is_generic_result(&self.variants[variant].ty)
        });
        let otherwise = match self.role {
            Role::Answers {
                usual: Some(usual), ..
            } => left
                .iter()
                .copied()
                .find(|&variant| self.is_named(variant, usual)),
            _ => None,
        };
        let mut arms = Vec::new();
        let finders = [
            Self::constants,
            Self::listed,
            Self::members,
            Self::inner_members,
        ];
        while left.len() > 1 || (left.len() == 1 && !arms.is_empty()) {
            let told = finders.iter().map(|find| {
                let candidates = left.iter().filter(|&&variant| Some(variant) != generic);
                let found = candidates.map(|&variant| {
                    let others = left.iter().filter(|&&other| other != variant);
                    let others: Vec<&Struct> =
                        others.filter_map(|&other| self.body(other)).collect();
                    Arm {
                        variant,
                        clues: find(self, variant, &others),
                    }
                });
                found
                    .filter(|arm| !arm.clues.is_empty())
                    .collect::<Vec<_>>()
            });
            let Some(told) = told.into_iter().find(|told| !told.is_empty()) else {
                break;
            };
            left.retain(|&variant| told.iter().all(|arm| arm.variant != variant));
            arms.extend(told);
        }
        if generic.is_some() {
            self.check_untold(&left)?;
        }
        // Results that nothing tells apart are read as the generic one, and typed by their request.
        match (generic.as_ref(), left.as_slice()) {
            (Some(&variant), _) | (None, &[variant]) => arms.push(Arm {
                variant,
                clues: Vec::new(),
            }),
            (None, []) => {}
            (None, _) => return self.no_rule(&left),
        }
        Ok(Group {
            tags,
            arms,
            otherwise,
        })
    }

    /// A result that has lost its telling member to a newcomer would silently become a generic one.
    fn check_untold(&self, left: &[usize]) -> Result<(), Error> {
        for &variant in left {
            let keys: Vec<String> = self.telling_keys(self.body(variant), &[]).collect();
            let name = &self.variants[variant].name;
            if keys.is_empty() || self.config.reading.untold.has(name) {
                continue;
            }
            let clashes = |other: &&usize| {
                let declares = |body: &Struct| keys.iter().any(|key| body.declares(key));
                **other != variant && self.body(**other).is_some_and(declares)
            };
            let others = left.iter().filter(clashes);
            let others: Vec<&str> = others.map(|&other| &*self.variants[other].name).collect();
            return self.place.fail(format!(
                "a clash of results: {} would take `{}` away as what tells {name}, which would then be read as a generic result. In schema/{READING}, list the member under `tells` for the result that keeps it, or list both under `untold`",
                others.join(", "),
                keys.join("`, `"),
            ));
        }
        Ok(())
    }

    /// The members in the variant's entry under `tells`, and its key.
    fn tells(&self, variant: usize) -> Option<(Vec<String>, String)> {
        let Type::Named(name) = &self.variants[variant].ty else {
            return None;
        };
        let (entry, renamed) = (
            format!("{}.{name}", self.name),
            &self.config.conversions.renamed,
        );
        let is_declared = |key: &str| self.body(variant).is_some_and(|body| body.declares(key));
        let keys = self.config.reading.tells.get(&entry)?.iter();
        let keys = keys.map(|key| renamed.key_in(name, key, is_declared));
        Some((keys.collect(), entry))
    }

    /// A misspelt member would never be seen, and its variant would be read as another.
    pub(super) fn check_listed(&self, variant: usize) -> Result<(), Error> {
        let (Some((keys, entry)), Some(body)) = (self.tells(variant), self.body(variant)) else {
            return Ok(());
        };
        match keys.iter().find(|key| !body.declares(key)) {
            Some(key) => Place::root(READING).join("tells").fail(format!(
                "stale entry: {entry} has no member `{key}` in {}",
                self.revision.name
            )),
            None => Ok(()),
        }
    }

    fn listed(&self, variant: usize, _: &[&Struct]) -> Vec<Clue> {
        let keys = self.tells(variant).into_iter().flat_map(|(keys, _)| keys);
        keys.map(Clue::Has).collect()
    }

    /// Required constants that no other variant would accept.
    fn constants(&self, variant: usize, others: &[&Struct]) -> Vec<Clue> {
        let constants = self
            .body(variant)
            .into_iter()
            .flat_map(|body| &body.constants);
        let unique = constants.filter(|ours| {
            let differs = |other: &&Struct| match other.constant(&ours.key) {
                Some(theirs) => theirs.value != ours.value,
                None => other.lenient || !other.declares(&ours.key),
            };
            ours.presence == ConstantPresence::Required
                && !others.is_empty()
                && others.iter().all(differs)
        });
        let clues = unique.filter_map(|constant| match &constant.value {
            Literal::Text(text) => Some(Clue::Is(constant.key.clone(), text.clone())),
            Literal::Code(_) => None,
        });
        clues.collect()
    }

    /// Required members that no other variant declares.
    fn members(&self, variant: usize, others: &[&Struct]) -> Vec<Clue> {
        self.telling_keys(self.body(variant), others)
            .map(Clue::Has)
            .collect()
    }

    /// The same, one level down in a required member.
    fn inner_members(&self, variant: usize, others: &[&Struct]) -> Vec<Clue> {
        let fields = self.body(variant).into_iter().flat_map(|body| &body.fields);
        let clues = fields
            .filter(|field| field.is_argument() && !field.is_flattened())
            .flat_map(|field| {
                let inner = |body: &&Struct| self.revision.struct_of(&body.field(&field.key)?.ty);
                let others: Vec<&Struct> = others.iter().filter_map(inner).collect();
                let keys = self.telling_keys(self.revision.struct_of(&field.ty), &others);
                keys.map(|inner| Clue::Within(field.key.clone(), inner))
                    .collect::<Vec<_>>()
            });
        clues.collect()
    }

    fn telling_keys(
        &self,
        body: Option<&Struct>,
        others: &[&Struct],
    ) -> impl Iterator<Item = String> {
        let fields = body.into_iter().flat_map(|body| &body.fields);
        let telling = fields.filter(|field| {
            let always_set = field.is_argument()
                && !field.is_flattened()
                && !self.revision.accepts_null(&field.ty);
            always_set && others.iter().all(|other| !other.declares(&field.key))
        });
        telling.map(|field| field.key.clone())
    }
}
