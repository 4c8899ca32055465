//! One member of a struct, and what a conversion does with it. It follows the crate's `convert/`.

use super::outcome::{Outcome, Verb};
use super::way::{Fit, Way, describe, innermost};
use crate::emit::code;
use crate::model::{
    Constant, ConstantPresence, Definition, Field, Handling, Kind, Literal, Meaning, Presence,
    Revision, Struct, Type,
};

#[derive(Clone, Copy)]
pub enum Member<'r> {
    Constant(&'r Constant),
    Field(&'r Field),
}

pub fn body(definition: &Definition) -> Option<&Struct> {
    match &definition.kind {
        Kind::Struct(body) | Kind::Kept(body) => Some(body),
        _ => None,
    }
}

pub fn member<'r>(body: &'r Struct, key: &str) -> Option<Member<'r>> {
    let constant = body.constant(key).map(Member::Constant);
    constant.or_else(|| body.field(key).map(Member::Field))
}

/// The member that `keys` lead to from `owner`, and the definition that has it.
pub fn along<'r>(
    revision: &'r Revision,
    owner: &'r Definition,
    keys: &[String],
) -> Option<(&'r Definition, Member<'r>)> {
    let (key, rest) = keys.split_first()?;
    match (member(body(owner)?, key)?, rest) {
        (member, []) => Some((owner, member)),
        (Member::Field(child), _) => along(revision, innermost(revision, &child.ty)?, rest),
        _ => None,
    }
}

fn handling(revision: &Revision, owner: &Definition, key: &str) -> Option<Handling> {
    let entry = (owner.rust_name.clone(), key.to_owned());
    revision.meanings.members.get(&entry).copied()
}

impl<'r> Member<'r> {
    pub fn key(self) -> &'r str {
        match self {
            Self::Constant(Constant { key, .. }) | Self::Field(Field { key, .. }) => key,
        }
    }

    fn is_required(self) -> bool {
        match self {
            Self::Constant(constant) => constant.presence != ConstantPresence::Optional,
            Self::Field(field) => field.presence != Presence::Optional,
        }
    }

    /// The JSON that stands for it where a source lacks it.
    fn filling(self) -> Option<String> {
        match self {
            Self::Constant(it) if it.presence == ConstantPresence::Implied => {
                Some(literal(&it.value))
            }
            Self::Constant(_) => None,
            Self::Field(field) => match &field.presence {
                Presence::Defaulted(json) | Presence::Preset(json) => Some(json.to_string()),
                Presence::Implied(text) => Some(format!("{text:?}")),
                Presence::Required | Presence::Optional => None,
            },
        }
    }

    /// In the schema's terms, and as far as a program sees it.
    pub fn describe(self, revision: &Revision) -> (String, String) {
        let presence = if self.is_required() {
            "required"
        } else {
            "optional"
        };
        match self {
            Self::Constant(it) => {
                let flag = if self.is_required() {
                    ""
                } else {
                    &it.omit_flag
                };
                (
                    format!("{presence} {}", code(&literal(&it.value))),
                    flag.to_owned(),
                )
            }
            Self::Field(field) => {
                let (ty, limits) = describe(revision, &field.ty);
                let api = (&field.name, &ty, field.is_option(), field.is_argument());
                (
                    format!("{presence} {}{limits}", code(&ty)),
                    format!("{api:?}"),
                )
            }
        }
    }
}

fn literal(value: &Literal) -> String {
    match value {
        Literal::Text(text) => format!("{text:?}"),
        Literal::Code(code) => code.to_string(),
    }
}

impl Way<'_> {
    /// A member of the source's `owner` that the `target` does not declare.
    pub fn undeclared(
        self,
        [owner, target]: [&Definition; 2],
        key: &str,
        member: Member<'_>,
    ) -> Outcome {
        let handling = handling(self.from, owner, key);
        let is_kept = match handling {
            Some(Handling::Kept) => true,
            Some(Handling::KeptGoingUp) => self.is_going_up,
            _ => matches!(owner.kind, Kind::Kept(_)),
        };
        let is_implied = matches!(
            member,
            Member::Field(Field {
                presence: Presence::Implied(_),
                ..
            })
        );
        match (handling, member) {
            _ if is_kept && body(target).is_some_and(|it| it.keeps_unknown) => {
                Verb::Keep.with("as an unknown member")
            }
            (Some(Handling::Essential), _) => Verb::Refuse.into(),
            _ if is_implied => Verb::Drop.with("its usual value, else refuse"),
            (Some(Handling::Routine), _) => Verb::Drop.with("as routine"),
            (_, Member::Constant(it)) if it.presence == ConstantPresence::Required => {
                Verb::Refuse.into()
            }
            _ => Verb::Drop.into(),
        }
    }

    /// A member of the `target` for which the source has no value.
    pub fn lacking(self, target: &Definition, member: Member<'_>) -> Outcome {
        let is_session = |owner: &Definition| {
            self.to.meanings.objects.get(&owner.rust_name) == Some(&Meaning::RequestMeta)
        };
        let leads_to_session = match member {
            Member::Field(field) => self.leads_to(&field.ty, &is_session),
            Member::Constant(_) => false,
        };
        let is_droppable = self.to.definitions.values().any(|holder| {
            let mut fields = body(holder).into_iter().flat_map(|it| &it.fields);
            fields.any(|field| {
                let held = innermost(self.to, &field.ty);
                held.is_some_and(|held| std::ptr::eq(held, target))
                    && handling(self.to, holder, &field.key) == Some(Handling::Droppable)
            })
        });
        match member.filling() {
            _ if !member.is_required() => Outcome::NONE,
            Some(json) => Verb::Fill.with(format!("with {}", code(&json))),
            None if self.from.is_legacy() && (is_session(target) || leads_to_session) => {
                Verb::Fill.with("from the session")
            }
            None if is_droppable => Verb::Drop.with("the whole, if it is missing"),
            None => Verb::Refuse.with("if it is missing"),
        }
    }

    fn leads_to(self, ty: &Type, is_it: &dyn Fn(&Definition) -> bool) -> bool {
        let Type::Named(name) = self.to.resolve(ty) else {
            return false;
        };
        let definition = &self.to.definitions[name];
        let mut fields = body(definition).into_iter().flat_map(|it| &it.fields);
        is_it(definition) || fields.any(|it| it.is_argument() && self.leads_to(&it.ty, is_it))
    }

    /// A member that both declare. `value` is what its types alone would say.
    pub fn declared(
        self,
        target: &Definition,
        key: &str,
        [ours, theirs]: [Member<'_>; 2],
        value: Option<Outcome>,
    ) -> Outcome {
        let fit = match (ours, theirs) {
            (Member::Constant(ours), Member::Constant(theirs)) => {
                match (&ours.value, &theirs.value) {
                    (ours, theirs) if ours == theirs => Fit::All,
                    (Literal::Text(old), Literal::Text(new)) if self.renames_constant(old, new) => {
                        return Verb::Rename.into();
                    }
                    _ => Fit::None,
                }
            }
            (Member::Field(ours), Member::Field(theirs)) => self.fit(&ours.ty, &theirs.ty),
            (Member::Constant(_), Member::Field(_)) => Fit::All,
            (Member::Field(_), Member::Constant(_)) => Fit::Some,
        };
        match (fit, handling(self.to, target, key)) {
            (Fit::Some, Some(Handling::Droppable | Handling::Structured)) => {
                Verb::Keep.with("what fits, else drop")
            }
            (Fit::None, Some(Handling::Droppable | Handling::Structured)) => Verb::Drop.into(),
            (Fit::All, _) if theirs.is_required() && !ours.is_required() => {
                self.lacking(target, theirs)
            }
            (Fit::All, _) => value.unwrap_or(Verb::Keep.into()),
            (Fit::Some, _) => Verb::Keep.with("what fits, else refuse"),
            (Fit::None, _) => Verb::Refuse.into(),
        }
    }
}
