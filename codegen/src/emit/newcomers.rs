//! A method that the default revision lacks is a custom one there. These turn it into its type and back.

use proc_macro2::TokenStream;
use quote::quote;

use super::tokens::{from_impl, ident};
use crate::model::{Kind, Revision};

pub fn emit(revision: &Revision, all: &[Revision]) -> TokenStream {
    let default = all.iter().find(|it| it.is_default && revision.is_later);
    let impls = revision.generated().filter_map(|definition| {
        let Kind::Struct(body) = &definition.kind else {
            return None;
        };
        let (method, default) = (body.method()?, default?);
        let is_known = default
            .call_named(revision.method_in(default, method))
            .is_some();
        let name = ident(&definition.rust_name);
        let custom = ident(if body.result.is_some() {
            "CustomRequest"
        } else {
            "CustomNotification"
        });
        let into = from_impl(
            &name,
            &custom,
            &quote! {
                Self::new(#method).with_params(message::payload::members_of(&value.params))
            },
        );
        (!is_known).then(|| {
            quote! {
                #into
                impl TryFrom<#custom> for #name {
                    type Error = RpcError;
                    fn try_from(value: #custom) -> Result<Self, RpcError> {
                        if value.method != #method {
                            return Err(RpcError::wrong_variant(#method, &value.method));
                        }
                        let mut call = <Self as read::Read>::blank();
                        call.params = message::payload::decode_params(value.params.as_ref())?;
                        Ok(call)
                    }
                }
            }
        })
    });
    impls.collect()
}
