//! What can be asked of a request whatever its method: its `_meta`, and the pages of a list.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::tokens::{ident, rust_type};
use crate::model::{Field, Kind, Revision, Role, Struct, Type, Union};

const PARAMS: &str = "params";
const META: &str = "_meta";
const CURSOR: &str = "cursor";
const NEXT_CURSOR: &str = "nextCursor";
const TTL: &str = "ttlMs";
const CACHE_SCOPE: &str = "cacheScope";

pub fn emit(revision: &Revision) -> TokenStream {
    let impls = revision.generated().flat_map(|definition| {
        let name = ident(&definition.rust_name);
        match &definition.kind {
            Kind::Struct(body) if body.result.is_some() => [
                own_meta(revision, &name, body),
                paged(revision, &name, body),
            ],
            Kind::Union(union) if union.role == Role::Requests => {
                [any_meta(revision, &name, union), None]
            }
            _ => [None, None],
        }
    });
    impls.flatten().collect()
}

/// The `_meta` of `params`, if it is a struct.
fn typed_meta<'a>(revision: &'a Revision, params: &'a Type) -> Option<&'a Field> {
    let meta = revision.struct_of(params)?.field(META)?;
    revision.struct_of(&meta.ty).map(|_| meta)
}

fn own_meta(revision: &Revision, name: &Ident, request: &Struct) -> Option<TokenStream> {
    let params = request.field(PARAMS)?;
    let meta = typed_meta(revision, &params.ty)?;
    let (field, ty) = (ident(&meta.name), rust_type(revision, &meta.ty));
    let (ty, value) = match (params.is_option(), meta.is_option()) {
        (false, false) => (quote!(&#ty), quote!(&self.params.#field)),
        (false, true) => (quote!(Option<&#ty>), quote!(self.params.#field.as_ref())),
        (true, false) => (
            quote!(Option<&#ty>),
            quote!(Some(&self.params.as_ref()?.#field)),
        ),
        (true, true) => (
            quote!(Option<&#ty>),
            quote!(self.params.as_ref()?.#field.as_ref()),
        ),
    };
    Some(quote! {
        impl #name {
            /// The `_meta` of its params.
            #[inline]
            pub fn meta(&self) -> #ty {
                #value
            }
        }
    })
}

fn any_meta(revision: &Revision, name: &Ident, union: &Union) -> Option<TokenStream> {
    let params = |ty| revision.struct_of(ty)?.field(PARAMS);
    let mut all = union
        .variants
        .iter()
        .filter_map(|variant| params(&variant.ty));
    let ty = &all.find_map(|params| typed_meta(revision, &params.ty))?.ty;
    let arms = union.variants.iter().map(|variant| {
        let name = ident(&variant.name);
        let Some(params) = params(&variant.ty) else {
            return quote!(Self::#name(_) => None,);
        };
        let value = match typed_meta(revision, &params.ty).filter(|meta| meta.ty == *ty) {
            Some(meta) if params.is_option() || meta.is_option() => {
                quote!(request.meta().map(std::borrow::Cow::Borrowed))
            }
            Some(_) => quote!(Some(std::borrow::Cow::Borrowed(request.meta()))),
            None => quote!(crate::toolkit::read_meta(&request.params)),
        };
        quote!(Self::#name(request) => #value,)
    });
    let (custom, ty) = (ident(union.custom()?), rust_type(revision, ty));
    Some(quote! {
        impl #name {
            /// The `_meta` of its params. Where that is no field, as in a custom request, it is
            /// read on each call, and is `None` unless it fits the type.
            #[inline]
            pub fn meta(&self) -> Option<std::borrow::Cow<'_, #ty>> {
                match self {
                    #(#arms)*
                    Self::#custom(request) => crate::toolkit::read_meta_of(request.params.as_ref()?),
                }
            }
        }
    })
}

/// For a request with a cursor whose result has the next one and requires nothing but a list.
fn paged(revision: &Revision, name: &Ident, request: &Struct) -> Option<TokenStream> {
    let is_cursor = |field: &&Field| {
        field.is_option() && matches!(revision.resolve(&field.ty), Type::String(_))
    };
    let params = request.field(PARAMS)?;
    let params_body = revision.struct_of(&params.ty)?;
    let cursor = ident(&params_body.field(CURSOR).filter(is_cursor)?.name);
    let result = Type::Named(request.result.clone()?);
    let page = revision.struct_of(&result)?;
    let next = ident(&page.field(NEXT_CURSOR).filter(is_cursor)?.name);
    let required: Vec<&Field> = page
        .fields
        .iter()
        .filter(|field| field.is_argument())
        .collect();
    let [list] = required.as_slice() else {
        return None;
    };
    let Type::List(item, _) = revision.resolve(&list.ty) else {
        return None;
    };
    let (get, set) = match params.is_option() {
        false => (quote!(self.params), quote!(self.params.#cursor = cursor;)),
        true if params_body.fields.iter().any(Field::is_argument) => return None,
        true => (
            quote!(self.params.as_ref()?),
            quote! {
                if cursor.is_some() || self.params.is_some() {
                    self.params.get_or_insert_default().#cursor = cursor;
                }
            },
        ),
    };
    let (key, items, hints) = (&list.key, ident(&list.name), cache_hints(revision, page));
    let (result, item) = (rust_type(revision, &result), rust_type(revision, item));
    Some(quote! {
        impl crate::protocol::Listing for #name {
            const ITEMS: &'static str = #key;
        }
        impl Paged for #name {
            type Item = #item;
            #[inline]
            fn cursor(&self) -> Option<&str> {
                #get.#cursor.as_deref()
            }
            #[inline]
            fn with_cursor(mut self, cursor: Option<String>) -> Self {
                #set
                self
            }
            #[inline]
            fn page(items: Vec<#item>, next_cursor: Option<String>) -> #result {
                let mut page = #result::new(items);
                page.#next = next_cursor;
                page
            }
            #[inline]
            fn items(page: &#result) -> &[#item] {
                &page.#items
            }
            #[inline]
            fn items_mut(page: &mut #result) -> &mut Vec<#item> {
                &mut page.#items
            }
            #[inline]
            fn next_cursor(page: &#result) -> Option<&str> {
                page.#next.as_deref()
            }
            #hints
        }
    })
}

fn cache_hints(revision: &Revision, page: &Struct) -> Option<TokenStream> {
    let (ttl, scope) = (page.field(TTL)?, page.field(CACHE_SCOPE)?);
    let fits = matches!(revision.resolve(&ttl.ty), Type::Count(_))
        && matches!(revision.kind(&scope.ty), Some(Kind::Enum(_)))
        && !ttl.is_option()
        && !scope.is_option();
    let (ttl, scope) = (ident(&ttl.name), ident(&scope.name));
    fits.then(|| {
        quote! {
            #[inline]
            fn ttl(page: &Self::Result) -> std::time::Duration {
                std::time::Duration::from_millis(page.#ttl)
            }
            #[inline]
            fn is_public(page: &Self::Result) -> bool {
                page.#scope.as_str() == "public"
            }
        }
    })
}
