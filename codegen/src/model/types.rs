//! The plain model that the emitters see. Definitions go by their names in the schema.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Extension, Helper, Names};
use crate::error::Place;
use crate::input::keywords::SPREAD;
use crate::normalise::{Part, Roles, Sender, Side};

pub struct Revision {
    pub name: String,
    pub definitions: BTreeMap<String, Definition>,
    pub roles: Roles,
    pub sides: Vec<Side>,
    pub helpers: Vec<Helper>,
    pub extension: Option<Extension>,
    pub meanings: super::Meanings,
    pub names: Names,
    /// Whether the crate's root and the bridge speak it.
    pub is_default: bool,
    /// Whether it came after that one.
    pub is_later: bool,
}

pub struct Definition {
    pub rust_name: String,
    /// The hand-written type that stands for it.
    pub shared: Option<String>,
    /// The name under which it converts across revisions.
    pub family: String,
    pub topic: String,
    pub description: Option<String>,
    pub published: Option<Value>,
    pub place: Place,
    pub kind: Kind,
}

pub enum Kind {
    Struct(Struct),
    /// Free-form JSON whose shape is only validated.
    Kept(Struct),
    Enum(Enum),
    Union(Union),
    Alias(Type),
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Named(String),
    Boolean,
    Integer(Bounds),
    Count(Bounds),
    Number(Bounds),
    String(Bounds),
    Version,
    Json,
    JsonObject,
    List(Box<Type>, Bounds),
    Map(Box<Type>),
    Nullable(Box<Type>),
    Boxed(Box<Type>),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Bounds(pub Option<f64>, pub Option<f64>);

#[derive(Clone)]
pub struct Struct {
    pub constants: Vec<Constant>,
    /// In the order of their Rust names.
    pub fields: Vec<Field>,
    pub keeps_unknown: bool,
    /// Takes any object: a member that does not fit goes to `extra`.
    pub lenient: bool,
    /// The definition that answers it, if it is a request.
    pub result: Option<String>,
    /// The keys of the arguments that lead its named constructor, if a table gives their order.
    pub leading: Vec<String>,
}

#[derive(Clone)]
pub struct Constant {
    pub key: String,
    pub value: Literal,
    pub presence: ConstantPresence,
    /// The field that says whether an optional constant is left out.
    pub omit_flag: String,
}

#[derive(Clone, PartialEq)]
pub enum Literal {
    Text(String),
    Code(i64),
}

#[derive(Clone, Copy, PartialEq)]
pub enum ConstantPresence {
    Required,
    /// Always written, and assumed when missing.
    Implied,
    /// Written back only if it came.
    Optional,
}

#[derive(Clone)]
pub struct Field {
    pub key: String,
    pub name: String,
    pub ty: Type,
    pub description: Option<String>,
    pub presence: Presence,
    pub tolerance: Option<Tolerance>,
}

/// What a field reads beside the values that its schema allows.
#[derive(Clone, Copy, PartialEq)]
pub enum Tolerance {
    /// Another kind of value, which goes to `extra`.
    Loose,
    /// One string for a list of them.
    Words,
    /// One object for a list of them.
    Single,
    /// A boolean for an object.
    Switch,
    /// The same, also for each object in this map.
    Switches,
    /// The same, and an object of nothing but `false` for none.
    Modes,
}

#[derive(Clone, PartialEq)]
pub enum Presence {
    Required,
    Optional,
    /// `new` asks for it; reading fills it in.
    Defaulted(Value),
    /// Both `new` and reading start it at this value.
    Preset(Value),
    /// An `Option` that `new` starts at this string, and that reading leaves as it came.
    Implied(String),
}

pub struct Enum {
    /// Each variant's name and its string.
    pub values: Vec<(String, String)>,
    pub ordered: bool,
}

pub struct Union {
    pub variants: Vec<Variant>,
    pub role: Role,
    pub rule: Rule,
    /// The variant of its blank value, unless it has a catch-all.
    pub blank: usize,
    /// Whether `Unknown` also keeps an object that has no string as its tag.
    pub keeps_untagged: bool,
}

#[derive(Clone)]
pub struct Variant {
    pub name: String,
    pub ty: Type,
}

#[derive(Clone, PartialEq)]
pub enum Role {
    Plain,
    Requests,
    Notifications,
    /// All that a sender can answer, ending in the generic result.
    Results,
    /// Some of a sender's results. `usual` is the one that is meant where nothing says otherwise.
    Answers {
        sender: Sender,
        usual: Option<String>,
    },
}

/// How a union's variant is found. Variants go by their index.
#[derive(Default)]
pub struct Rule {
    pub scalars: Vec<(Scalar, usize)>,
    pub arrays: Option<Group>,
    pub tag: Option<Tag>,
    pub objects: Vec<Group>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Boolean,
    Integer,
    Number,
    String,
}

pub struct Tag {
    pub key: String,
    pub absent: Option<String>,
}

/// The variants that share a kind and a tag, in order of precedence.
pub struct Group {
    pub tags: Vec<String>,
    pub arms: Vec<Arm>,
    pub otherwise: Option<usize>,
}

pub struct Arm {
    pub variant: usize,
    /// Any one of them will do. With none, the arm always applies.
    pub clues: Vec<Clue>,
}

pub enum Clue {
    Has(String),
    Within(String, String),
    Is(String, String),
}

impl Revision {
    pub fn feature(&self) -> String {
        self.name.replace('-', "_")
    }

    /// Whether a session opens with `initialize`.
    pub fn is_legacy(&self) -> bool {
        self.roles.get(Part::Handshake).is_some()
    }

    pub fn has_batches(&self) -> bool {
        self.roles.get(Part::Batch).is_some()
    }

    /// Whether `ty` is the definition that every result fits.
    pub fn is_generic_result(&self, ty: &Type) -> bool {
        matches!(ty, Type::Named(name) if self.roles.get(Part::GenericResult) == Some(name))
    }

    /// `ty` through any aliases and boxes.
    pub fn resolve<'a>(&'a self, ty: &'a Type) -> &'a Type {
        match (ty, self.kind_named(ty)) {
            (_, Some(Kind::Alias(target))) => self.resolve(target),
            (Type::Boxed(inner), _) => self.resolve(inner),
            _ => ty,
        }
    }

    fn kind_named(&self, ty: &Type) -> Option<&Kind> {
        match ty {
            Type::Named(name) => self
                .definitions
                .get(name)
                .map(|definition| &definition.kind),
            _ => None,
        }
    }

    pub fn kind(&self, ty: &Type) -> Option<&Kind> {
        self.kind_named(self.resolve(ty))
    }

    pub fn struct_of(&self, ty: &Type) -> Option<&Struct> {
        match self.kind(ty)? {
            Kind::Struct(body) => Some(body),
            _ => None,
        }
    }

    pub fn variants(&self, union: &str) -> &[Variant] {
        match self
            .definitions
            .get(union)
            .map(|definition| &definition.kind)
        {
            Some(Kind::Union(union)) => &union.variants,
            _ => &[],
        }
    }

    /// Each method that a side can send, with its sender.
    pub fn calls(&self) -> impl Iterator<Item = (&str, Sender, &Struct)> {
        self.sides.iter().flat_map(move |side| {
            let variants = self.variants(&side.requests).iter();
            let variants = variants.chain(self.variants(&side.notifications));
            let bodies = variants.filter_map(|variant| self.struct_of(&variant.ty));
            bodies.filter_map(|body| Some((body.method()?, side.sender, body)))
        })
    }

    /// The definition of a call's params, if that is a struct.
    pub fn params_of<'a>(&'a self, call: &'a Struct) -> Option<(&'a String, &'a Struct)> {
        let ty = self.resolve(&call.field("params")?.ty);
        match ty {
            Type::Named(name) => Some((name, self.struct_of(ty)?)),
            _ => None,
        }
    }

    /// The fields that lead from `body` along these keys, if there are such.
    pub fn fields_along<'a>(&'a self, body: &'a Struct, keys: &[String]) -> Option<Vec<&'a Field>> {
        let mut body = Some(body);
        let fields = keys.iter().map(|key| {
            let field = body?.field(key)?;
            body = self.struct_of(&field.ty);
            Some(field)
        });
        fields.collect()
    }

    /// Whether the schema takes `null` as a value of `ty`.
    pub fn accepts_null(&self, ty: &Type) -> bool {
        matches!(self.resolve(ty), Type::Json | Type::Nullable(_))
    }

    /// Whether its module is the home of `definition`. An extension's only refers to its base's.
    pub fn owns(&self, definition: &Definition) -> bool {
        let mut extension = self.extension.iter();
        extension.all(|extension| definition.place.is_in_file_of(&extension.place))
    }

    pub fn own(&self) -> impl Iterator<Item = &Definition> {
        (self.definitions.values()).filter(|definition| self.owns(definition))
    }

    /// The definitions whose Rust types the generator writes itself.
    pub fn generated(&self) -> impl Iterator<Item = &Definition> {
        self.own().filter(|definition| {
            definition.shared.is_none()
                && !matches!(definition.kind, Kind::Alias(_) | Kind::Kept(_))
        })
    }
}

impl Definition {
    /// Whether both are structs, both unions, and so on.
    pub fn is_like(&self, other: &Self) -> bool {
        std::mem::discriminant(&self.kind) == std::mem::discriminant(&other.kind)
    }
}

impl Struct {
    /// The method, if it is a request or a notification.
    pub fn method(&self) -> Option<&str> {
        match self.constant("method").map(|constant| &constant.value) {
            Some(Literal::Text(method)) => Some(method),
            _ => None,
        }
    }

    pub fn constant(&self, key: &str) -> Option<&Constant> {
        self.constants.iter().find(|constant| constant.key == key)
    }

    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.key == key)
    }

    pub fn declares(&self, key: &str) -> bool {
        self.constant(key).is_some() || self.field(key).is_some()
    }

    /// The union whose members stand beside its own, if it has one.
    pub fn flattened(&self) -> Option<&Field> {
        self.fields.iter().find(|field| field.is_flattened())
    }

    /// The fields as they are written: those that must be there come first.
    pub fn wire_fields(&self) -> Vec<&Field> {
        let mut fields: Vec<&Field> = self.fields.iter().collect();
        fields.retain(|field| !field.is_flattened());
        fields.sort_by_key(|field| {
            (
                !matches!(field.presence, Presence::Implied(_)),
                !field.is_argument(),
            )
        });
        fields
    }
}

impl Field {
    pub fn is_flattened(&self) -> bool {
        self.key.starts_with(SPREAD)
    }

    /// Whether `new` asks for it.
    pub fn is_argument(&self) -> bool {
        matches!(self.presence, Presence::Required | Presence::Defaulted(_))
    }

    pub fn is_option(&self) -> bool {
        matches!(self.presence, Presence::Optional | Presence::Implied(_))
    }
}

impl Union {
    /// The variant for what no other takes.
    pub fn catch_all(&self) -> Option<&str> {
        self.custom().or(self.has_unknown().then_some("Unknown"))
    }

    /// Whether it has the variant `Unknown`.
    pub fn has_unknown(&self) -> bool {
        self.role == Role::Plain && self.rule.tag.is_some()
    }

    /// The name of the variant and the type that hold an unknown method.
    pub fn custom(&self) -> Option<&'static str> {
        match self.role {
            Role::Requests => Some("CustomRequest"),
            Role::Notifications => Some("CustomNotification"),
            _ => None,
        }
    }

    /// `None` if reading without a request cannot arrive at this variant.
    pub fn clues(&self, variant: usize) -> Option<&[Clue]> {
        let mut arms = self.rule.objects.iter().flat_map(|group| &group.arms);
        Some(&arms.find(|arm| arm.variant == variant)?.clues)
    }
}
