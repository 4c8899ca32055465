//! Finds each union's rule: the kind of JSON value, then a tag, then a telling member.

mod clues;
mod role;

use std::collections::BTreeMap;

use crate::Error;
use crate::error::Place;
use crate::input::config::Config;
use crate::input::files::READING;
use crate::model::{
    ConstantPresence, Group, Kind, Literal, Revision, Role, Rule, Scalar, Struct, Tag, Type,
    Variant,
};

pub fn add_rules(revision: &mut Revision, config: &Config) -> Result<(), Error> {
    let mut found = BTreeMap::new();
    for (name, definition) in &revision.definitions {
        if let Kind::Union(union) = &definition.kind {
            let (variants, place) = (&union.variants, &definition.place);
            let role = role::role(revision, name, variants);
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
}
