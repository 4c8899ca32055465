//! Each type with its docs and accessors.

use heck::ToSnakeCase;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::tokens::{from_impl, ident, named, rust_type};
use super::{constructors, docs};
use crate::Error;
use crate::model::{
    ConstantPresence, Definition, Enum, Kind, Revision, Sender, Struct, Type, Union,
};

pub fn emit(revision: &Revision, definition: &Definition) -> Result<TokenStream, Error> {
    let name = ident(&definition.rust_name);
    let docs = type_docs(revision, definition);
    let alias = |target: TokenStream| quote!(#docs pub type #name = #target;);
    // A revision is final, and an extension is not.
    let growth = (revision.extension.as_ref()).map(|_| quote!(#[non_exhaustive]));
    let docs = quote!(#docs #growth);
    Ok(match (&definition.shared, &definition.kind) {
        (Some(shared), _) if *shared == definition.rust_name => quote!(),
        (Some(shared), _) => alias(quote::ToTokens::into_token_stream(ident(shared))),
        (_, Kind::Alias(target)) => alias(rust_type(revision, target)),
        (_, Kind::Kept(_)) => alias(quote!(JsonValue)),
        (_, Kind::Struct(body)) => {
            let (item, constructors) = (
                structure(revision, &name, body),
                constructors::emit(revision, definition, body)?,
            );
            quote!(#docs #item #constructors)
        }
        (_, Kind::Enum(listed)) => enumeration(&name, listed, &docs),
        (_, Kind::Union(body)) => union(revision, &name, body, &docs),
    })
}

/// Who sends an extension's request or notification, which no union of the base says.
fn senders(revision: &Revision, definition: &Definition) -> Option<String> {
    let extension = revision.extension.as_ref()?;
    let calls = extension.calls.iter();
    let sent =
        calls.filter(|(name, _)| revision.definitions[name].rust_name == definition.rust_name);
    let sentences = sent.map(|(_, sender)| {
        let peer = match (&extension.entry.peers, sender) {
            (Some(peers), Sender::Client) => peers.client.clone(),
            (Some(peers), Sender::Server) => peers.server.clone(),
            (None, _) => sender.to_string().to_lowercase(),
        };
        let sentence = docs::prose(revision, Some(&format!("The {peer} sends it")), "");
        format!("{sentence}, in a [`{sender}Message`].")
    });
    sentences.reduce(|first, second| format!("{first} {second}"))
}

fn type_docs(revision: &Revision, definition: &Definition) -> TokenStream {
    let fallback = match &definition.kind {
        Kind::Alias(Type::Named(target)) => {
            format!("Another name for [`{}`].", named(revision, target))
        }
        Kind::Union(union) => {
            let names: Vec<String> = union
                .variants
                .iter()
                .map(|variant| docs::code(&variant.name))
                .collect();
            format!("One of {}.", names.join(", "))
        }
        _ => format!("The schema's {}.", docs::code(&definition.rust_name)),
    };
    let mut paragraphs = vec![docs::prose(
        revision,
        definition.description.as_deref(),
        &fallback,
    )];
    paragraphs.extend(senders(revision, definition));
    match &definition.kind {
        Kind::Struct(body) if !body.keeps_unknown && body.flattened().is_none() => {
            paragraphs.push("This is the one struct without `extra`: members that the schema does not declare are dropped.".to_owned());
        }
        Kind::Struct(body) if body.lenient => {
            paragraphs.push(
                "It holds any result whole: a member that does not fit its field stays in `extra`."
                    .to_owned(),
            );
        }
        Kind::Struct(Struct {
            result: Some(result),
            ..
        }) => {
            paragraphs.push(format!(
                "[`McpRequest::parse_response`] reads its answer as [`{}`].",
                named(revision, result)
            ));
        }
        Kind::Kept(_) => paragraphs.push(
            "Any JSON is kept here. [`Validate`] reports where it breaks this schema.".to_owned(),
        ),
        _ => {}
    }
    paragraphs.extend(definition.published.as_ref().map(docs::schema_block));
    docs::own(&paragraphs.join("\n\n"))
}

pub fn omit_flags(body: &Struct) -> impl Iterator<Item = (Ident, &str)> {
    let optional = body
        .constants
        .iter()
        .filter(|constant| constant.presence == ConstantPresence::Optional);
    optional.map(|constant| (ident(&constant.omit_flag), &*constant.key))
}

fn structure(revision: &Revision, name: &Ident, body: &Struct) -> TokenStream {
    let fields = body.fields.iter().map(|field| {
        let fallback = format!("The member {}.", docs::code(&field.key));
        let docs = docs::own(&docs::prose(
            revision,
            field.description.as_deref(),
            &fallback,
        ));
        let (name, ty) = (ident(&field.name), rust_type(revision, &field.ty));
        match field.is_option() {
            true => quote!(#docs pub #name: Option<#ty>),
            false => quote!(#docs pub #name: #ty),
        }
    });
    let flags = omit_flags(body).map(|(flag, key)| {
        let docs = docs::own(&format!(
            "Whether the optional constant {} is left out, as it is when it did not come.",
            docs::code(key)
        ));
        quote!(#docs pub #flag: bool)
    });
    let extra = match (body.keeps_unknown, body.method()) {
        (false, _) => quote!(),
        (true, Some(_)) => quote!(pub(crate) extra: JsonObject),
        (true, None) => quote! {
            /// Members that the schema does not declare.
            pub extra: JsonObject
        },
    };
    quote! {
        #[derive(Clone, Debug, PartialEq)]
        pub struct #name { #(#fields,)* #(#flags,)* #extra }
    }
}

fn enumeration(name: &Ident, listed: &Enum, docs: &TokenStream) -> TokenStream {
    let variants: Vec<Ident> = listed
        .values
        .iter()
        .map(|(variant, _)| ident(variant))
        .collect();
    let texts: Vec<&String> = listed.values.iter().map(|(_, text)| text).collect();
    let variant_docs = texts.iter().map(|text| docs::own(&docs::code(text)));
    let order = listed.ordered.then(|| {
        quote! {
            ///
            /// Ordered from least to most. An unknown value is above all.
            #[derive(PartialOrd, Ord)]
        }
    });
    let from_text = from_impl(
        &quote!(&str),
        name,
        &quote! {
            match value {
                #(#texts => Self::#variants,)*
                _ => Self::Unknown(value.to_owned()),
            }
        },
    );
    quote! {
        #docs
        #order
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum #name {
            #(#variant_docs #variants,)*
            /// A string that this revision does not define.
            Unknown(String),
        }

        impl #name {
            /// The string on the wire.
            #[inline]
            pub fn as_str(&self) -> &str {
                match self {
                    #(Self::#variants => #texts,)*
                    Self::Unknown(text) => text,
                }
            }
        }

        #from_text

        impl std::str::FromStr for #name {
            type Err = std::convert::Infallible;
            #[inline]
            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Ok(text.into())
            }
        }

        impl std::fmt::Display for #name {
            #[inline]
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(self.as_str())
            }
        }
    }
}

fn union(revision: &Revision, name: &Ident, body: &Union, docs: &TokenStream) -> TokenStream {
    let (mut variants, mut accessors) = (Vec::new(), Vec::new());
    for variant in &body.variants {
        let (variant_name, ty) = (ident(&variant.name), rust_type(revision, &variant.ty));
        let method = revision.struct_of(&variant.ty).and_then(Struct::method);
        let docs = docs::own(&match (method, &variant.ty) {
            (Some(method), _) => docs::code(method),
            (_, Type::Named(_)) => format!("See [`{ty}`]."),
            (_, Type::Boxed(inner)) => format!("See [`{}`].", rust_type(revision, inner)),
            (_, Type::List(..)) => "A list.".to_owned(),
            _ => format!("A JSON {}.", variant.name.to_lowercase()),
        });
        variants.push(quote!(#docs #variant_name(#ty)));
        let ty = match &variant.ty {
            Type::Boxed(inner) => rust_type(revision, inner),
            _ => ty,
        };
        let accessor = format_ident!("as_{}", variant.name.to_snake_case());
        let docs = docs::own(&format!("The value, if this is [`Self::{variant_name}`]."));
        accessors.push(quote! {
            #docs
            #[inline]
            pub fn #accessor(&self) -> Option<&#ty> {
                match self {
                    Self::#variant_name(value) => Some(value),
                    _ => None,
                }
            }
        });
    }
    if let Some(custom) = body.custom().map(ident) {
        variants.push(quote! {
            /// A method that this revision does not define for this sender.
            #custom(#custom)
        });
    }
    if let Some(tag) = body.rule.tag.as_ref().filter(|_| body.has_unknown()) {
        let docs = docs::own(&format!(
            "An object whose {} this revision does not define, whole.",
            docs::code(&tag.key)
        ));
        variants.push(quote!(#docs Unknown(JsonObject)));
    }
    let accessors = (variants.len() > 1).then(|| quote!(impl #name { #(#accessors)* }));
    quote! {
        #docs
        #[derive(Clone, Debug, PartialEq)]
        pub enum #name { #(#variants,)* }
        #accessors
    }
}
