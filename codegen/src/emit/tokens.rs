//! The model's pieces as Rust.

use proc_macro2::{Ident, Literal as Token, Span, TokenStream};
use quote::{ToTokens, quote};
use serde_json::Value;

use crate::Error;
use crate::model::{
    Clue, ConstantPresence, Definition, Field, Kind, Presence, Revision, Struct, Type,
};

pub fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

pub fn index(index: usize) -> Token {
    Token::usize_unsuffixed(index)
}

/// The Rust name of the definition `name`.
pub fn named(revision: &Revision, name: &str) -> Ident {
    ident(&revision.definitions[name].rust_name)
}

pub fn rust_type(revision: &Revision, ty: &Type) -> TokenStream {
    let inner = |ty| rust_type(revision, ty);
    match ty {
        Type::Named(name) => named(revision, name).into_token_stream(),
        Type::Boolean => quote!(bool),
        Type::Integer(_) => quote!(i64),
        Type::Count(_) => quote!(u64),
        Type::Number(_) => quote!(f64),
        Type::String(_) => quote!(String),
        Type::Version => quote!(ProtocolVersion),
        Type::Json => quote!(JsonValue),
        Type::JsonObject => quote!(JsonObject),
        Type::List(item, _) => wrap("Vec", &inner(item)),
        Type::Map(item) => wrap("JsonMap", &inner(item)),
        Type::Nullable(value) => wrap("Option", &inner(value)),
        Type::Boxed(value) => wrap("Box", &inner(value)),
    }
}

fn wrap(outer: &str, inner: &TokenStream) -> TokenStream {
    let outer = ident(outer);
    quote!(#outer<#inner>)
}

pub fn clue(clue: &Clue) -> TokenStream {
    match clue {
        Clue::Has(key) => quote!(read::Clue::Has(#key)),
        Clue::Within(key, inner) => quote!(read::Clue::Within(#key, #inner)),
        Clue::Is(key, text) => quote!(read::Clue::Is(#key, #text)),
    }
}

pub fn clues(clues: &[Clue]) -> TokenStream {
    let clues = clues.iter().map(clue);
    quote!(&[#(#clues),*])
}

/// A value from `reading.toml`, for `field`.
pub fn value(
    revision: &Revision,
    owner: &Definition,
    field: &Field,
    value: &Value,
) -> Result<TokenStream, Error> {
    let rust_type = rust_type(revision, &field.ty);
    let tokens = match (revision.resolve(&field.ty), revision.kind(&field.ty), value) {
        (Type::Integer(_) | Type::Count(_), _, Value::Number(number)) => number
            .as_u64()
            .map(|number| Token::u64_unsuffixed(number).into_token_stream()),
        (Type::Boolean, _, Value::Bool(value)) => Some(quote!(#value)),
        (Type::Number(_), _, Value::Number(number)) => number
            .as_f64()
            .map(|it| Token::f64_unsuffixed(it).into_token_stream()),
        (Type::String(_), _, Value::String(text)) => Some(quote!(String::from(#text))),
        (_, Some(Kind::Struct(body)), Value::Object(members)) if members.is_empty() => {
            (!body.fields.iter().any(Field::is_argument)).then(|| quote!(<#rust_type>::default()))
        }
        (Type::List(..), _, Value::Array(items)) if items.is_empty() => Some(quote!(Vec::new())),
        (_, Some(Kind::Enum(listed)), Value::String(wanted)) => {
            let variant = listed.values.iter().find(|(_, text)| text == wanted);
            variant
                .map(|(name, _)| ident(name))
                .map(|name| quote!(#rust_type::#name))
        }
        (Type::Json, ..) | (_, Some(Kind::Kept(_)), _) => {
            let json = value.to_string();
            Some(quote!(JsonValue::from_static(#json)))
        }
        _ => None,
    };
    let place = owner.place.join("properties").join(&field.key);
    tokens.ok_or_else(|| {
        place.error(format!(
            "its value in schema/reading.toml, {value}, does not fit it"
        ))
    })
}

/// The struct with each field set by `set`, or else at the value that it starts with.
pub fn struct_literal(
    revision: &Revision,
    owner: &Definition,
    body: &Struct,
    omits_constants: bool,
    set: impl Fn(&Field) -> Option<TokenStream>,
) -> Result<TokenStream, Error> {
    let mut fields = Vec::new();
    for field in &body.fields {
        let name = ident(&field.name);
        let value = match (set(field), &field.presence) {
            (Some(given), _) => given,
            (_, Presence::Defaulted(json) | Presence::Preset(json)) => {
                value(revision, owner, field, json)?
            }
            (_, Presence::Required) => quote!(read::Read::blank()),
            (_, Presence::Optional | Presence::Implied(_)) => quote!(None),
        };
        let is_shorthand = value.to_string() == field.name;
        fields.push(if is_shorthand {
            value
        } else {
            quote!(#name: #value)
        });
    }
    let optional = body
        .constants
        .iter()
        .filter(|constant| constant.presence == ConstantPresence::Optional);
    let flags = optional.map(|constant| ident(&constant.omit_flag));
    let extra = body.keeps_unknown.then(|| quote!(extra: JsonObject::new()));
    Ok(quote!(Self { #(#fields,)* #(#flags: #omits_constants,)* #extra }))
}

pub fn deserialize_impl(name: &Ident) -> TokenStream {
    quote! {
        impl<'de> serde::Deserialize<'de> for #name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                crate::message::deserialize(input)
            }
        }
    }
}

/// `Write` with its one `method`, and the `Serialize` that follows it.
pub fn write_impls(name: &Ident, method: &TokenStream) -> TokenStream {
    quote! {
        impl write::Write for #name {
            #method
        }
        impl serde::Serialize for #name {
            fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
                self.json_view().serialize(output)
            }
        }
    }
}

/// The view of an enum, which is that of the value in its variant.
pub fn view_of_variant(variants: impl Iterator<Item = Ident>) -> TokenStream {
    quote! {
        fn json_view(&self) -> write::View<'_> {
            match self { #(Self::#variants(value) => value.json_view(),)* }
        }
    }
}

pub fn from_impl(
    source: &impl ToTokens,
    target: &impl ToTokens,
    body: &TokenStream,
) -> TokenStream {
    quote! {
        impl From<#source> for #target {
            #[inline]
            fn from(value: #source) -> Self {
                #body
            }
        }
    }
}
