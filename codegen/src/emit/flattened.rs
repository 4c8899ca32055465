//! Reads and writes a struct whose union's members stand beside its own.

use proc_macro2::TokenStream;
use quote::quote;

use super::tokens::{ident, rust_type};
use crate::model::{Field, Kind, Revision, Type};

/// Reads the object twice: for its own members, and then as the union, which keeps the unknown ones.
pub fn read(revision: &Revision, field: &Field) -> TokenStream {
    let name = ident(&field.name);
    let ty = rust_type(revision, revision.resolve(&field.ty));
    let mut arms = Vec::new();
    if let Some(Kind::Union(union)) = revision.kind(&field.ty) {
        let variants = union.variants.iter().map(|variant| ident(&variant.name));
        arms.extend(variants.map(|variant| quote!(#ty::#variant(value) => &mut value.extra)));
        arms.extend(
            union
                .has_unknown()
                .then(|| quote!(#ty::Unknown(object) => object)),
        );
    }
    let unbox = matches!(field.ty, Type::Boxed(_)).then(|| quote!(*));
    quote! {
        let start = reader.mark();
        reader.object(&Self::LAYOUT, self)?;
        reader.seek(start);
        read::Read::read(&mut self.#name, reader)?;
        let unknown = match &mut #unbox self.#name { #(#arms,)* };
        unknown.retain(|key, _| Self::LAYOUT.index_of(key).is_none());
        Ok(())
    }
}

/// The union's members, which end the object.
pub fn members(field: &Field) -> TokenStream {
    let name = ident(&field.name);
    quote!(crate::message::payload::members_of(&self.#name))
}
