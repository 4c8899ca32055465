//! The schema as static tables, for validation, conversion and `JsonSchema`.

use heck::ToShoutySnakeCase;
use proc_macro2::{Ident, Literal as Token, TokenStream};
use quote::quote;

use super::tokens::{clues, ident};
use crate::model::{
    Bounds, ConstantPresence, Definition, Group, Kind, Literal, Meaning, Presence, Revision, Side,
    Struct, Template, Tolerance, Type, Union,
};

pub fn emit(revision: &Revision) -> TokenStream {
    let tables = revision.own().filter_map(|definition| {
        let shape = match &definition.kind {
            Kind::Struct(body) => match body.flattened().and_then(|field| revision.kind(&field.ty))
            {
                Some(Kind::Union(inner)) => flattened(revision, definition, body, inner),
                _ => object(revision, definition, body),
            },
            Kind::Kept(body) => {
                let object = object(revision, definition, body);
                quote!(shape::Shape::Kept(&#object))
            }
            Kind::Enum(listed) => {
                let texts = listed.values.iter().map(|(_, text)| text);
                quote!(shape::Shape::Listed(&[#(#texts),*]))
            }
            Kind::Union(body) => union(revision, &[body], false),
            Kind::Alias(_) => return None,
        };
        let table = table(&definition.rust_name);
        Some(quote!(static #table: shape::Shape = #shape;))
    });
    let messages = revision.sides.iter().map(|side| message(revision, side));
    let names = shaped(revision).map(|(name, _)| name);
    let (types, statics): (Vec<Ident>, Vec<Ident>) =
        names.map(|name| (ident(&name), table(&name))).unzip();
    quote! {
        //! The schema as static tables, for validation, conversion and `JsonSchema`.
        use super::*;
        use crate::{shape, syntax::read};
        #(#tables)*
        #(#messages)*
        #(
            impl shape::Shaped for #types {
                const SHAPE: &'static shape::Shape = &#statics;
            }
        )*
        #[cfg(feature = "schemars")]
        shape::json_schema::implement!(#(#types),*);
    }
}

/// The revision's own types that have a table, each with its family.
pub fn shaped(revision: &Revision) -> impl Iterator<Item = (String, String)> {
    let messages = revision
        .sides
        .iter()
        .map(|side| format!("{}Message", side.sender));
    let definitions = revision
        .generated()
        .map(|definition| (definition.rust_name.clone(), definition.family.clone()));
    definitions.chain(messages.map(|name| (name.clone(), name)))
}

fn table(rust_name: &str) -> Ident {
    ident(&format!("{}_SHAPE", rust_name.to_shouty_snake_case()))
}

fn bounds(Bounds(min, max): Bounds) -> TokenStream {
    let limit = |limit: Option<f64>| {
        limit
            .map(Token::f64_unsuffixed)
            .map_or(quote!(None), |limit| quote!(Some(#limit)))
    };
    match (min, max) {
        (None, None) => quote!(shape::UNBOUNDED),
        _ => {
            let (min, max) = (limit(min), limit(max));
            quote!(shape::Bounds(#min, #max))
        }
    }
}

fn shape(revision: &Revision, ty: &Type) -> TokenStream {
    let bounded = |variant: &str, plain: &str, limits: Bounds| {
        let (variant, plain, tokens) = (ident(variant), ident(plain), bounds(limits));
        match limits == Bounds::default() {
            true => quote!(&shape::#plain),
            false => quote!(&shape::Shape::#variant(#tokens)),
        }
    };
    match revision.resolve(ty) {
        Type::Named(name) if !revision.owns(&revision.definitions[name]) => {
            let name = ident(&revision.definitions[name].rust_name);
            quote!(<#name as shape::Shaped>::SHAPE)
        }
        Type::Named(name) => {
            let table = table(&revision.definitions[name].rust_name);
            quote!(&#table)
        }
        Type::Boolean => quote!(&shape::Shape::Boolean),
        Type::Integer(limits) | Type::Count(limits) => bounded("Integer", "INTEGER", *limits),
        Type::Number(limits) => bounded("Number", "NUMBER", *limits),
        Type::String(limits) => bounded("String", "STRING", *limits),
        Type::Version => quote!(&shape::STRING),
        Type::Json => quote!(&shape::Shape::Any),
        Type::JsonObject => quote!(&shape::FREE_OBJECT),
        Type::List(item, limits) => {
            let (item, limits) = (shape(revision, item), bounds(*limits));
            quote!(&shape::Shape::Array(#item, #limits))
        }
        Type::Map(item) => {
            let item = shape(revision, item);
            quote!(&shape::Shape::Map(#item))
        }
        Type::Nullable(inner) | Type::Boxed(inner) => {
            let inner = shape(revision, inner);
            quote!(&shape::Shape::Nullable(#inner))
        }
    }
}

fn object(revision: &Revision, definition: &Definition, body: &Struct) -> TokenStream {
    let implied = |key: &str, shape: TokenStream, text: &str| {
        let json = serde_json::Value::from(text).to_string();
        quote!(shape::implied(#key, #shape, #json))
    };
    let handled = |key: &str, member: TokenStream| {
        let entry = (definition.rust_name.clone(), key.to_owned());
        let handling = revision.meanings.members.get(&entry);
        let handling = handling
            .map(|handling| ident(&format!("{handling:?}")))
            .into_iter();
        quote!(#member #(.with(shape::Handling::#handling))*)
    };
    let constants = body.constants.iter().map(|constant| {
        let key = &constant.key;
        let shape = match &constant.value {
            Literal::Text(text) => quote!(&shape::Shape::Text(#text)),
            Literal::Code(code) => {
                let code = Token::i64_unsuffixed(*code);
                quote!(&shape::Shape::Code(#code))
            }
        };
        let member = match (constant.presence, &constant.value) {
            (ConstantPresence::Implied, Literal::Text(text)) => implied(key, shape, text),
            (ConstantPresence::Optional, _) => quote!(shape::optional(#key, #shape)),
            _ => quote!(shape::required(#key, #shape)),
        };
        handled(key, member)
    });
    let fields = body.wire_fields().into_iter().map(|field| {
        let (key, mut shape) = (&field.key, shape(revision, &field.ty));
        if body.lenient || field.tolerance == Some(Tolerance::Loose) {
            shape = quote!(&shape::Shape::Kept(#shape));
        }
        let member = match &field.presence {
            Presence::Required => quote!(shape::required(#key, #shape)),
            Presence::Optional => quote!(shape::optional(#key, #shape)),
            Presence::Implied(text) => implied(key, shape, text),
            Presence::Defaulted(value) | Presence::Preset(value) => {
                let json = value.to_string();
                quote!(shape::defaulted(#key, #shape, #json))
            }
        };
        handled(key, member)
    });
    let meaning = meaning(revision, definition);
    let (name, family, keeps_unknown) = (
        &definition.rust_name,
        &definition.family,
        body.keeps_unknown,
    );
    quote! {
        shape::Shape::Object(shape::Object {
            name: #name,
            family: #family,
            members: &[#(#constants,)* #(#fields,)*],
            keeps_unknown: #keeps_unknown,
            meaning: shape::Meaning::#meaning,
        })
    }
}

/// The union that `outer` holds flattened, with the members of `outer` in each variant.
fn flattened(
    revision: &Revision,
    definition: &Definition,
    outer: &Struct,
    inner: &Union,
) -> TokenStream {
    union_of(&[inner], false, &|variant| {
        let mut whole = revision.struct_of(variant).unwrap_or(outer).clone();
        whole.constants.extend(outer.constants.iter().cloned());
        whole.fields.extend(outer.fields.iter().cloned());
        let object = object(revision, definition, &whole);
        quote!(&#object)
    })
}

fn meaning(revision: &Revision, definition: &Definition) -> TokenStream {
    match revision.meanings.objects.get(&definition.rust_name) {
        None if matches!(definition.kind, Kind::Kept(_)) => quote!(FreeForm),
        None | Some(Meaning::RequestParams | Meaning::ErrorResponse) => quote!(Plain),
        Some(Meaning::RequestMeta) => quote!(RequestMeta),
        Some(Meaning::Capabilities) => quote!(Capabilities),
        Some(Meaning::Modes(usual)) => quote!(Modes(#usual)),
        Some(Meaning::Initialize) => quote!(Initialize),
        Some(Meaning::Discover) => quote!(Discover),
        Some(Meaning::Error) => quote!(Error),
        Some(Meaning::TitledChoice) => quote!(TitledChoice),
        Some(Meaning::StandIns(blocks)) => {
            let stand_ins = blocks.iter().map(Template::of).map(stand_in);
            quote!(StandIns(&[#(#stand_ins),*]))
        }
    }
}

fn stand_in(Template { tag, keys, pieces }: Template) -> TokenStream {
    let kinds = ["Json", "Content"].map(ident).into_iter().cycle();
    let pieces = kinds
        .zip(pieces)
        .map(|(kind, text)| quote!(shape::Piece::#kind(#text)));
    quote!(shape::StandIn { tag: #tag, keys: &[#(#keys),*], pieces: &[#(#pieces),*] })
}

fn union(revision: &Revision, bodies: &[&Union], open: bool) -> TokenStream {
    union_of(bodies, open, &|variant| shape(revision, variant))
}

/// The variants of all `bodies`, which have the same tag, as one union.
fn union_of(bodies: &[&Union], open: bool, shape: &dyn Fn(&Type) -> TokenStream) -> TokenStream {
    let (mut arms, mut otherwise) = (Vec::new(), quote!(None));
    for body in bodies {
        let shape = |variant: usize| shape(&body.variants[variant].ty);
        let scalars = body.rule.scalars.iter().map(|(_, variant)| shape(*variant));
        arms.extend(scalars.map(|shape| quote!(shape::arm(&[], &[], #shape))));
        for Group {
            tags,
            arms: members,
            otherwise: fallback,
        } in body.rule.objects.iter().chain(&body.rule.arrays)
        {
            arms.extend(members.iter().map(|arm| {
                let (clues, shape) = (clues(&arm.clues), shape(arm.variant));
                quote!(shape::arm(&[#(#tags),*], #clues, #shape))
            }));
            if let Some(shape) = fallback.map(shape) {
                otherwise = quote!(Some(#shape));
            }
        }
    }
    let tag = bodies
        .iter()
        .find_map(|body| body.rule.tag.as_ref())
        .map_or(quote!(None), |tag| {
            let (key, absent) = (
                &tag.key,
                tag.absent
                    .as_ref()
                    .map_or(quote!(None), |text| quote!(Some(#text))),
            );
            quote!(Some((#key, #absent)))
        });
    let keeps_untagged = bodies.iter().any(|body| body.keeps_untagged);
    quote!(shape::Shape::Union(shape::Union { tag: #tag, arms: &[#(#arms),*], otherwise: #otherwise, open: #open, keeps_untagged: #keeps_untagged }))
}

fn message(revision: &Revision, side: &Side) -> TokenStream {
    let calls = [&side.requests, &side.notifications]
        .into_iter()
        .filter_map(|name| match &revision.definitions[name].kind {
            Kind::Union(union) => Some(union),
            _ => None,
        });
    let calls = union(revision, &calls.collect::<Vec<_>>(), true);
    let (table, results) = (
        table(&format!("{}Message", side.sender)),
        ident(&side.results),
    );
    quote! {
        static #table: shape::Shape = shape::Shape::Union(shape::Union {
            tag: None,
            arms: &[
                shape::arm(&[], &[read::Clue::Has("method")], &#calls),
                shape::arm(&[], &[read::Clue::Has("error")], <JsonrpcErrorResponse as shape::Shaped>::SHAPE),
                shape::arm(&[], &[read::Clue::Has("result")], <ResultMessage<#results> as shape::Shaped>::SHAPE),
            ],
            otherwise: None,
            open: false,
            keeps_untagged: false,
        });
    }
}
