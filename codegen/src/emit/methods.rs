//! The one table of what each method needs and mirrors, whatever the revision.

use proc_macro2::TokenStream;
use quote::quote;

use crate::model::{Capability, Method, Mirror, Respelling};

pub fn emit(methods: &[Method]) -> TokenStream {
    let arms = methods.iter().map(|method| {
        let (name, row) = (&method.name, row(method));
        match name.strip_suffix('*') {
            Some(start) => quote!(_ if name.starts_with(#start) => &#row),
            None => quote!(#name => &#row),
        }
    });
    quote! {
        //! What each method needs and mirrors, whatever the revision.
        #![allow(unused_imports)]
        use super::{Era, Method, MethodOption, Respelling};
        pub fn method(name: &str) -> &'static Method {
            match name {
                #(#arms,)*
                _ => &Method::PLAIN,
            }
        }
    }
}

pub fn path(Capability(keys): &Capability) -> TokenStream {
    quote!([#(#keys),*])
}

fn row(method: &Method) -> TokenStream {
    let entry = &method.entry;
    let members: Vec<_> = method
        .members
        .iter()
        .filter(|key| *key != "_meta")
        .collect();
    let options = entry.options.iter().map(|option| {
        let (member, values, needs) = (&option.member, &option.is, path(&option.needs));
        let once = option.once.as_ref().map(path);
        let once = once.map_or(quote!(None), |path| quote!(Some(&#path)));
        quote!(MethodOption { member: #member, is: &[#(#values),*], needs: &#needs, once: #once })
    });
    let respellings = method.respellings.iter().map(|(version, it)| {
        let Respelling { target, arguments } = it;
        quote!(Respelling { version: #version, target: &[#(#target),*], arguments: &[#(#arguments),*] })
    });
    let mirrors = |what| entry.mirrors.contains(&what);
    let fields = [
        match (method.in_legacy, method.in_modern) {
            (true, false) => Some(quote!(era: Some(Era::Legacy))),
            (false, true) => Some(quote!(era: Some(Era::Modern))),
            _ => None,
        },
        method.opens_session.then(|| quote!(opens_session: true)),
        method
            .is_modern_request
            .then(|| quote!(is_modern_request: true)),
        (!members.is_empty()).then(|| quote!(members: &[#(#members),*])),
        entry
            .needs
            .as_ref()
            .map(path)
            .map(|path| quote!(needs: &#path)),
        (!entry.options.is_empty()).then(|| quote!(options: &[#(#options),*])),
        entry.target.as_ref().map(|key| quote!(target: Some(#key))),
        mirrors(Mirror::Target).then(|| quote!(mirrors_target: true)),
        mirrors(Mirror::Arguments).then(|| quote!(mirrors_arguments: true)),
        (!method.respellings.is_empty()).then(|| quote!(respellings: &[#(#respellings),*])),
    ];
    let fields = fields.into_iter().flatten();
    quote!(Method { #(#fields,)* ..Method::PLAIN })
}
