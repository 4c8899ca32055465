//! A struct's `new`, the constructors that say more than it, and its setters.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::docs;
use super::tokens::{ident, rust_type, struct_literal};
use super::types::omit_flags;
use crate::Error;
use crate::model::{Definition, Field, Kind, Presence, Revision, Struct, Type};

/// The type of the argument for `field`, and the argument as the field's type.
fn argument(revision: &Revision, body: &Struct, field: &Field) -> (TokenStream, TokenStream) {
    let (name, ty) = (ident(&field.name), rust_type(revision, &field.ty));
    // A bare integer literal is an `i32` behind `impl Into`, and that is no `u64`.
    let is_exact = matches!(revision.resolve(&field.ty), Type::Boolean | Type::Count(_))
        || (body.method().is_some() && revision.struct_of(&field.ty).is_some());
    match is_exact {
        true => (ty, quote!(#name)),
        false => (quote!(impl Into<#ty>), quote!(#name.into())),
    }
}

fn setter(field: &Ident, ty: &TokenStream, value: &TokenStream) -> TokenStream {
    let method = format_ident!("with_{}", field.to_string().trim_end_matches('_'));
    let docs = docs::own(&format!("Sets [`Self::{field}`]."));
    quote! {
        #docs
        #[must_use]
        pub fn #method(mut self, #field: #ty) -> Self {
            self.#field = #value;
            self
        }
    }
}

pub fn emit(
    revision: &Revision,
    definition: &Definition,
    body: &Struct,
) -> Result<TokenStream, Error> {
    let name = ident(&definition.rust_name);
    let (required, others): (Vec<&Field>, Vec<&Field>) =
        body.fields.iter().partition(|field| field.is_argument());
    let parameters = required
        .iter()
        .map(|field| parameter(revision, body, field));
    let (new_docs, twin) = named_order(revision, body, &required);
    let lists = body
        .fields
        .iter()
        .filter_map(|field| from_texts(revision, field, required.len() == 1));
    let is_generated = |field: &&&Field| {
        let entry = format!("{name}.{}", field.key);
        !revision
            .helpers
            .iter()
            .any(|helper| helper.entry.sets.contains(&entry))
    };
    let literal = struct_literal(revision, definition, body, false, |field| {
        match &field.presence {
            Presence::Implied(text) => Some(quote!(Some(#text.to_owned()))),
            _ => field
                .is_argument()
                .then(|| argument(revision, body, field).1),
        }
    })?;
    let setters = others.iter().filter(is_generated).map(|field| {
        let (ty, value) = argument(revision, body, field);
        setter(
            &ident(&field.name),
            &ty,
            &if field.is_option() {
                quote!(Some(#value))
            } else {
                value
            },
        )
    });
    let flags = omit_flags(body).map(|(flag, _)| setter(&flag, &quote!(bool), &quote!(#flag)));
    let rest = match body.method() {
        Some(method) => method_accessors(method),
        None if body.keeps_unknown => setter(
            &ident("extra"),
            &quote!(impl Into<JsonObject>),
            &quote!(extra.into()),
        ),
        None => quote!(),
    };
    let default = required.is_empty().then(|| {
        quote! {
            impl Default for #name {
                #[inline]
                fn default() -> Self {
                    Self::new()
                }
            }
        }
    });
    Ok(quote! {
        impl #name {
            #new_docs
            #[inline]
            pub fn new(#(#parameters),*) -> Self {
                #literal
            }
            #twin
            #(#setters)*
            #(#lists)*
            #(#flags)*
            #rest
        }
        #default
    })
}

fn method_accessors(method: &str) -> TokenStream {
    let docs = docs::own(&format!("The method, {}.", docs::code(method)));
    quote! {
        #docs
        #[inline]
        pub fn method(&self) -> &String {
            static METHOD: std::sync::OnceLock<String> = std::sync::OnceLock::new();
            METHOD.get_or_init(Self::method_name)
        }
        #docs
        #[inline]
        pub fn method_name() -> String {
            Self::method_value().to_owned()
        }
        #docs
        #[inline]
        pub const fn method_value() -> &'static str {
            #method
        }
        /// Members beside `method` and `params`, when this was read on its own and not in a message.
        #[inline]
        pub fn extra(&self) -> &JsonObject {
            &self.extra
        }
    }
}

/// The field's name as part of a method's.
fn stem(field: &Field) -> &str {
    field.name.trim_end_matches('_')
}

/// `a`, `a and b`, or `a, b and c`, with these for the comma and the last word.
fn listed(words: &[String], comma: &str, and: &str) -> String {
    match words {
        [earlier @ .., last] if !earlier.is_empty() => [&earlier.join(comma), and, last].concat(),
        _ => words.concat(),
    }
}

/// Whether a string literal converts into `ty`, and whether an integer literal does.
fn takes_literals(revision: &Revision, ty: &Type) -> [bool; 2] {
    match (revision.resolve(ty), revision.kind(ty)) {
        (Type::Json, _) | (_, Some(Kind::Kept(_))) => [true, true],
        (Type::String(_) | Type::Version, _) | (_, Some(Kind::Enum(_))) => [true, false],
        (Type::Integer(_) | Type::Count(_) | Type::Number(_), _) => [false, true],
        (_, Some(Kind::Union(union))) => {
            let types = || {
                union
                    .variants
                    .iter()
                    .map(|variant| revision.resolve(&variant.ty))
            };
            [
                types().any(|ty| matches!(ty, Type::String(_))),
                types().any(|ty| matches!(ty, Type::Integer(_))),
            ]
        }
        _ => [false, false],
    }
}

/// The arguments whose order needs naming, in the order to name them.
fn swappable<'a>(revision: &Revision, body: &'a Struct, required: &[&'a Field]) -> Vec<&'a Field> {
    if !body.leading.is_empty() {
        return body
            .leading
            .iter()
            .filter_map(|key| body.field(key))
            .collect();
    }
    let swap = |a: &Field, b: &Field| {
        let [first, second] = [a, b].map(|field| takes_literals(revision, &field.ty));
        a.key != b.key && (a.ty == b.ty || (first[0] && second[0]) || (first[1] && second[1]))
    };
    let fields = required.iter().copied();
    fields
        .filter(|field| required.iter().any(|other| swap(field, other)))
        .collect()
}

/// The docs of `new`, and a twin whose name gives the order where two arguments can be swapped.
fn named_order(
    revision: &Revision,
    body: &Struct,
    required: &[&Field],
) -> (TokenStream, TokenStream) {
    const SUMMARY: &str = "A value with only what is required.";
    let leading = swappable(revision, body, required);
    if leading.is_empty() {
        return (docs::own(SUMMARY), quote!());
    }
    let stems: Vec<String> = leading.iter().map(|field| stem(field).to_owned()).collect();
    let twin = format_ident!("from_{}", listed(&stems, "_", "_and_"));
    let order: Vec<String> = required
        .iter()
        .map(|field| docs::code(&field.name))
        .collect();
    let new_docs = docs::own(&format!(
        "{SUMMARY}\n\nThe order is alphabetical: {}.\nA swap can compile, so prefer [`Self::{twin}`].",
        listed(&order, ", ", " and ")
    ));
    let is_later = |field: &&&Field| leading.iter().all(|other| other.key != field.key);
    let parameters = leading.iter().chain(required.iter().filter(is_later));
    let parameters = parameters.map(|field| parameter(revision, body, field));
    let names = required.iter().map(|field| ident(&field.name));
    let item = quote! {
        /// [`Self::new`], with the arguments in the order of this name.
        #[inline]
        pub fn #twin(#(#parameters),*) -> Self {
            Self::new(#(#names),*)
        }
    };
    (new_docs, item)
}

fn parameter(revision: &Revision, body: &Struct, field: &Field) -> TokenStream {
    let (name, (ty, _)) = (ident(&field.name), argument(revision, body, field));
    quote!(#name: #ty)
}

/// For a list of strings, a twin of its setter, or of a `new` that takes nothing else. Those two
/// cannot take `&str` themselves: `vec![]` and `["a".into()]` would no longer infer.
fn from_texts(revision: &Revision, field: &Field, is_only_argument: bool) -> Option<TokenStream> {
    let Type::List(item, _) = revision.resolve(&field.ty) else {
        return None;
    };
    matches!(revision.resolve(item), Type::String(_)).then_some(())?;
    let texts = quote!(texts: impl IntoIterator<Item = impl AsRef<str>>);
    let list = quote!(Vec::from_iter(
        texts.into_iter().map(|text| text.as_ref().to_owned())
    ));
    let (released, twin) = match field.is_argument() {
        true if is_only_argument => (ident("new"), format_ident!("from_{}", stem(field))),
        true => return None,
        false => (
            format_ident!("with_{}", stem(field)),
            format_ident!("with_{}_from", stem(field)),
        ),
    };
    let docs = docs::own(&format!(
        "[`Self::{released}`], from `&str`s or any iterator of strings."
    ));
    Some(match field.is_argument() {
        true => quote!(#docs pub fn #twin(#texts) -> Self { Self::#released(#list) }),
        false => {
            quote!(#docs #[must_use] pub fn #twin(self, #texts) -> Self { self.#released(#list) })
        }
    })
}
