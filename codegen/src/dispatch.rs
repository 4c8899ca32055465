//! Finds each union's rule: the kind of JSON value, then a tag, then a telling member.

use std::collections::BTreeMap;

use crate::Error;
use crate::config::{Config, READING};
use crate::error::Place;
use crate::model::{
    Arm, Clue, ConstantPresence, GENERIC_RESULT, Group, Kind, Literal, Revision, Role, Rule,
    Scalar, Struct, Tag, Type, Variant,
};

pub fn add_rules(revision: &mut Revision, config: &Config) -> Result<(), Error> {
    let mut found = BTreeMap::new();
    for (name, definition) in &revision.definitions {
        if let Kind::Union(union) = &definition.kind {
            let (variants, place) = (&union.variants, &definition.place);
            let role = role(revision, name, variants);
            let rule = Dispatcher {
                revision,
                config,
                name,
                variants,
                role: &role,
                place,
            }
            .rule()?;
            found.insert(name.clone(), (role, rule));
        }
    }
    for (name, definition) in &mut revision.definitions {
        if let (Kind::Union(union), Some(found)) = (&mut definition.kind, found.remove(name)) {
            (union.role, union.rule) = found;
        }
    }
    Ok(())
}

fn role(revision: &Revision, name: &str, variants: &[Variant]) -> Role {
    let request = revision.definitions.iter().find(|(_, definition)| {
        matches!(&definition.kind, Kind::Struct(body) if body.result.as_deref() == Some(name))
    });
    let usual = request
        .and_then(|(request, _)| Some(format!("{}Result", request.strip_suffix("Request")?)));
    for side in &revision.sides {
        let is_result = |variant: &Variant| {
            revision
                .variants(&side.results)
                .iter()
                .any(|result| result.ty == variant.ty)
        };
        match name {
            _ if name == side.requests => return Role::Requests,
            _ if name == side.notifications => return Role::Notifications,
            _ if name == side.results => return Role::Results,
            _ if variants.iter().all(is_result) => {
                return Role::Answers {
                    sender: side.sender,
                    usual,
                };
            }
            _ => {}
        }
    }
    Role::Plain
}

struct Dispatcher<'a> {
    revision: &'a Revision,
    config: &'a Config,
    name: &'a str,
    variants: &'a [Variant],
    role: &'a Role,
    place: &'a Place,
}

impl Dispatcher<'_> {
    fn no_rule<T>(&self, variants: &[usize]) -> Result<T, Error> {
        let names: Vec<&str> = variants
            .iter()
            .map(|&variant| &*self.variants[variant].name)
            .collect();
        self.place.fail(format!(
            "a union with no rule: no constant or required member tells {} from the rest. List telling members under `tells` in schema/{READING}",
            names.join(", ")
        ))
    }

    fn body(&self, variant: usize) -> Option<&Struct> {
        self.revision.struct_of(&self.variants[variant].ty)
    }

    fn is_named(&self, variant: usize, name: &str) -> bool {
        matches!(&self.variants[variant].ty, Type::Named(found) if found == name)
    }

    fn rule(&self) -> Result<Rule, Error> {
        if self.variants.len() > 64 {
            return self.place.fail("cannot honour more than 64 variants");
        }
        let (mut rule, mut arrays, mut objects) = (Rule::default(), Vec::new(), Vec::new());
        for (variant, Variant { ty, .. }) in self.variants.iter().enumerate() {
            match (self.revision.resolve(ty), self.revision.kind(ty)) {
                (Type::Boolean, _) => rule.scalars.push((Scalar::Boolean, variant)),
                (Type::Integer(_), _) => rule.scalars.push((Scalar::Integer, variant)),
                (Type::Number(_), _) => rule.scalars.push((Scalar::Number, variant)),
                (Type::String(_), _) | (_, Some(Kind::Enum(_))) => {
                    rule.scalars.push((Scalar::String, variant))
                }
                (Type::List(..), _) => arrays.push(variant),
                (Type::Map(_) | Type::JsonObject, _) | (_, Some(Kind::Struct(_))) => {
                    objects.push(variant)
                }
                _ => {
                    return self.place.fail(format!(
                        "a union with no rule: {} is itself several kinds of value. List those here instead",
                        self.variants[variant].name
                    ));
                }
            }
        }
        rule.scalars.sort();
        if let Some([(_, a), (_, b)]) = rule.scalars.windows(2).find(|pair| pair[0].0 == pair[1].0)
        {
            return self.no_rule(&[*a, *b]);
        }
        if !arrays.is_empty() {
            let otherwise = arrays.first().copied().filter(|_| arrays.len() > 1);
            rule.arrays = Some(Group {
                otherwise,
                ..self.group(Vec::new(), arrays)?
            });
        }
        objects
            .iter()
            .try_for_each(|&variant| self.check_listed(variant))?;
        rule.tag = self.tag(&objects);
        let mut by_tags: Vec<(Vec<String>, Vec<usize>)> = Vec::new();
        for variant in objects {
            let tags = rule
                .tag
                .as_ref()
                .map(|tag| self.tags(variant, &tag.key))
                .unwrap_or_default();
            match by_tags
                .iter_mut()
                .find(|(known, _)| *known == tags || known.iter().any(|tag| tags.contains(tag)))
            {
                Some((known, members))
                    if *known == tags
                        && !matches!(self.role, Role::Requests | Role::Notifications) =>
                {
                    members.push(variant)
                }
                Some((_, members)) => return self.no_rule(&[members[0], variant]),
                None => by_tags.push((tags, vec![variant])),
            }
        }
        let groups = by_tags
            .into_iter()
            .map(|(tags, members)| self.group(tags, members));
        rule.objects = groups.collect::<Result<_, _>>()?;
        Ok(rule)
    }

    /// The strings that member `key` of a variant can be, if they are few.
    fn tags(&self, variant: usize, key: &str) -> Vec<String> {
        let Some(body) = self.body(variant) else {
            return Vec::new();
        };
        let field = body.field(key).filter(|field| field.is_argument());
        match (
            body.constant(key).map(|constant| &constant.value),
            field.and_then(|field| self.revision.kind(&field.ty)),
        ) {
            (Some(Literal::Text(text)), _) => vec![text.clone()],
            (_, Some(Kind::Enum(listed))) => {
                listed.values.iter().map(|(_, text)| text.clone()).collect()
            }
            _ => Vec::new(),
        }
    }

    fn tag(&self, objects: &[usize]) -> Option<Tag> {
        let constants = || {
            objects
                .iter()
                .filter_map(|&variant| self.body(variant))
                .flat_map(|body| &body.constants)
        };
        let serves = |key: &&str| {
            let tags: Vec<_> = objects
                .iter()
                .map(|&variant| self.tags(variant, key))
                .collect();
            let differ = tags.iter().any(|other| *other != tags[0]);
            tags.iter().all(|tags| !tags.is_empty()) && (differ || *key != "jsonrpc")
        };
        let key = match self.role {
            Role::Requests | Role::Notifications => "method",
            // A result's tag is rarely first, and its telling member usually is.
            Role::Results | Role::Answers { .. } => return None,
            Role::Plain => constants().map(|constant| &*constant.key).find(serves)?,
        };
        let mut optional = constants().filter(|constant| {
            constant.key == key && constant.presence != ConstantPresence::Required
        });
        let absent = optional.find_map(|constant| match &constant.value {
            Literal::Text(text) => Some(text.clone()),
            Literal::Code(_) => None,
        });
        Some(Tag {
            key: key.to_owned(),
            absent,
        })
    }

    /// Orders variants so that each has a sign which none of the later ones shows.
    fn group(&self, tags: Vec<String>, mut left: Vec<usize>) -> Result<Group, Error> {
        let generic = left
            .iter()
            .copied()
            .find(|&variant| *self.role == Role::Results && self.is_named(variant, GENERIC_RESULT));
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

    /// The variant's entry under `tells`, and its key.
    fn tells(&self, variant: usize) -> Option<(&[String], String)> {
        let Type::Named(name) = &self.variants[variant].ty else {
            return None;
        };
        let entry = format!("{}.{name}", self.name);
        Some((self.config.reading.tells.get(&entry)?, entry))
    }

    /// A misspelt member would never be seen, and its variant would be read as another.
    fn check_listed(&self, variant: usize) -> Result<(), Error> {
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
        keys.cloned().map(Clue::Has).collect()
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
            .filter(|field| field.is_argument())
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
            let always_set = field.is_argument() && !self.revision.accepts_null(&field.ty);
            always_set && others.iter().all(|other| !other.declares(&field.key))
        });
        telling.map(|field| field.key.clone())
    }
}
