//! `Read` and `Deserialize`.

use proc_macro2::{Ident, Literal as Token, Span, TokenStream};
use quote::quote;

use super::tokens::{clue, deserialize_impl, ident, index, rust_type, struct_literal};
use crate::Error;
use crate::model::{
    Clue, Constant, ConstantPresence, Definition, Field, Group, Kind, Literal, Presence, Revision,
    Scalar, Struct, Tolerance, Type, Union,
};

pub fn emit(revision: &Revision, definition: &Definition) -> Result<TokenStream, Error> {
    let name = ident(&definition.rust_name);
    let (own, blank, read) = match &definition.kind {
        _ if definition.shared.is_some() => return Ok(quote!()),
        Kind::Alias(_) | Kind::Kept(_) => return Ok(quote!()),
        Kind::Struct(body) => {
            let blank = struct_literal(revision, definition, body, true, |_| None)?;
            let own = [layout(&name, body), members(revision, &name, body)];
            let read = match body.flattened() {
                Some(union) => super::flattened::read(revision, union),
                None => quote!(reader.object(&Self::LAYOUT, self)),
            };
            (own.into_iter().collect(), blank, read)
        }
        Kind::Enum(_) => {
            let read = quote! {
                *self = Self::from(&*reader.string()?);
                Ok(())
            };
            (quote!(), quote!(Self::Unknown(String::new())), read)
        }
        Kind::Union(body) => (read_as(&name, body), blank_union(body), union(body)),
    };
    let inline = matches!(definition.kind, Kind::Struct(_)).then(|| quote!(#[inline]));
    let deserialize = deserialize_impl(&name);
    Ok(quote! {
        #own
        impl read::Read for #name {
            #[inline]
            fn blank() -> Self {
                #blank
            }
            #inline
            fn read(&mut self, reader: &mut read::Reader<'_>) -> read::Step {
                #read
            }
        }
        #deserialize
    })
}

/// A literal whose lowest bit is the first of `bits`.
fn mask(bits: impl DoubleEndedIterator<Item = bool>) -> syn::LitInt {
    let mask = bits.rfold(0u64, |mask, bit| (mask << 1) | u64::from(bit));
    syn::LitInt::new(&format!("{mask:#b}"), Span::call_site())
}

fn layout(name: &Ident, body: &Struct) -> TokenStream {
    let constants = body.constants.iter().map(|constant| {
        (
            &constant.key,
            constant.presence == ConstantPresence::Required,
        )
    });
    let fields = body
        .wire_fields()
        .into_iter()
        .map(|field| (&field.key, field.presence == Presence::Required));
    let (keys, required): (Vec<&String>, Vec<bool>) = constants.chain(fields).unzip();
    let mask = mask(required.into_iter());
    quote! {
        impl #name {
            pub(crate) const LAYOUT: read::Layout = read::Layout::new(&[#(read::key(#keys)),*], #mask);
        }
    }
}

fn members(revision: &Revision, name: &Ident, body: &Struct) -> TokenStream {
    let constants = body
        .constants
        .iter()
        .enumerate()
        .map(|(at, constant)| constant_arm(&index(at), constant));
    let fields = (body.constants.len()..).zip(body.wire_fields());
    let fields = fields.map(|(at, field)| field_arm(revision, body, &index(at), field));
    let unknown = match body.keeps_unknown {
        true => quote!(object.unknown(&mut self.extra)),
        false => quote!(object.discard()),
    };
    let arms = Vec::from_iter(constants.chain(fields));
    let (index, read) = match arms.is_empty() {
        true => (quote!(_), unknown),
        false => (
            quote!(index),
            quote!(match index { #(#arms,)* _ => #unknown, }),
        ),
    };
    quote! {
        impl read::Members<'_> for #name {
            fn read_member(&mut self, #index: usize, object: &mut read::Object<'_, '_>) -> read::Step {
                #read
            }
        }
    }
}

fn constant_arm(at: &Token, constant: &Constant) -> TokenStream {
    let flag = ident(&constant.omit_flag);
    let read = match (&constant.value, constant.presence) {
        (Literal::Text(text), ConstantPresence::Required) => quote!(object.constant(#text)),
        (Literal::Text(text), ConstantPresence::Implied) => {
            quote!(object.optional_constant(#text).map(drop))
        }
        (Literal::Text(text), ConstantPresence::Optional) => {
            quote!(object.optional_constant(#text).map(|came| self.#flag = !came))
        }
        (Literal::Code(code), presence) => {
            let code = Token::i64_unsuffixed(*code);
            let note = (presence == ConstantPresence::Optional)
                .then(|| quote!(.map(|()| self.#flag = false)));
            quote!(object.integer_constant(#code) #note)
        }
    };
    quote!(#at => #read)
}

fn field_arm(revision: &Revision, body: &Struct, at: &Token, field: &Field) -> TokenStream {
    let name = ident(&field.name);
    let field_and = |rest| quote!((&mut self.#name, #rest));
    let tolerant = match field.tolerance.or(body.lenient.then_some(Tolerance::Loose)) {
        Some(Tolerance::Loose) => Some((quote!(lenient), field_and(quote!(&mut self.extra)))),
        Some(Tolerance::Switch) => Some((quote!(switch), field_and(quote!(read::Read::read)))),
        Some(Tolerance::Switches) => {
            Some((quote!(switch), field_and(quote!(JsonMap::read_switches))))
        }
        Some(Tolerance::Modes) => {
            let modes = rust_type(revision, &field.ty);
            Some((quote!(modes), field_and(quote!(&#modes::LAYOUT))))
        }
        Some(Tolerance::Words) => Some((quote!(words), quote!((&mut self.#name)))),
        Some(Tolerance::Single) => Some((quote!(single), quote!((&mut self.#name)))),
        None => None,
    };
    if let Some((method, arguments)) = tolerant {
        return quote!(#at => object.#method #arguments);
    }
    let method = match field.presence {
        Presence::Optional if revision.accepts_null(&field.ty) => quote!(nullable),
        Presence::Preset(_) if matches!(field.ty, Type::Count(_)) => quote!(at_least_zero),
        Presence::Defaulted(_) | Presence::Preset(_) => quote!(defaulted),
        // Go writes an empty list as `null`.
        Presence::Required if matches!(revision.resolve(&field.ty), Type::List(..)) => {
            quote!(defaulted)
        }
        _ => return quote!(#at => self.#name.read(object.reader)),
    };
    quote!(#at => object.#method(&mut self.#name))
}

fn blank_union(body: &Union) -> TokenStream {
    blank_variant(body.catch_all().unwrap_or(&body.variants[body.blank].name))
}

/// Lets a union become one variant, whose value is then filled in place.
fn read_as(name: &Ident, body: &Union) -> TokenStream {
    let variants = body.variants.iter().map(|variant| &*variant.name);
    let variants = variants.chain(body.catch_all()).map(ident);
    quote! {
        impl #name {
            #[inline(never)]
            fn read_as(&mut self, blank: Self, reader: &mut read::Reader<'_>) -> read::Step {
                *self = blank;
                match self {
                    #(Self::#variants(value) => value.read(reader),)*
                }
            }
        }
    }
}

fn blank_variant(name: &str) -> TokenStream {
    let name = ident(name);
    quote!(Self::#name(read::Read::blank()))
}

fn variant(name: &str) -> TokenStream {
    let blank = blank_variant(name);
    quote!(self.read_as(#blank, reader))
}

fn union(body: &Union) -> TokenStream {
    let rule = &body.rule;
    let objects = objects(body);
    if rule.scalars.is_empty() && rule.arrays.is_none() {
        return objects;
    }
    let has_number = rule
        .scalars
        .iter()
        .any(|(scalar, _)| *scalar == Scalar::Number);
    let (mut arms, mut kinds) = (Vec::new(), Vec::new());
    for &(scalar, at) in &rule.scalars {
        let (pattern, kind) = match scalar {
            Scalar::Boolean => (quote!(b't' | b'f'), "a boolean"),
            Scalar::Integer if has_number => (
                quote!(b'-' | b'0'..=b'9' if reader.at_integer()),
                "an integer",
            ),
            Scalar::Integer => (quote!(b'-' | b'0'..=b'9'), "an integer"),
            Scalar::Number => (quote!(b'-' | b'0'..=b'9'), "a number"),
            Scalar::String => (quote!(b'"'), "a string"),
        };
        let read = variant(&body.variants[at].name);
        arms.push(quote!(#pattern => #read));
        kinds.push(kind);
    }
    if let Some(arrays) = &rule.arrays {
        let read = group(body, arrays);
        arms.push(quote!(b'[' => #read));
        kinds.push("an array");
    }
    if !rule.objects.is_empty() {
        arms.push(quote!(b'{' => #objects));
        kinds.push("an object");
    }
    let expected = kinds.join(" or ");
    quote! {
        match reader.peek() {
            #(#arms,)*
            _ => reader.expected(#expected),
        }
    }
}

fn objects(body: &Union) -> TokenStream {
    let Some(tag) = &body.rule.tag else {
        return body
            .rule
            .objects
            .iter()
            .map(|only| group(body, only))
            .collect();
    };
    let key = &tag.key;
    let absent = tag
        .absent
        .as_ref()
        .map_or(quote!(None), |text| quote!(Some(#text)));
    let arms = body.rule.objects.iter().map(|tagged| {
        let (tags, read) = (&tagged.tags, group(body, tagged));
        quote!(#(#tags)|* => #read)
    });
    let unknown = match body.custom() {
        Some(custom) => variant(custom),
        None => {
            let read = variant("Unknown");
            quote!({
                reader.refuse_second_tag(#key)?;
                #read
            })
        }
    };
    let tag = match body.keeps_untagged {
        true => quote!(reader.tag_if_any(#key)),
        false => quote!(reader.tag(#key, #absent)),
    };
    quote! {
        match &*#tag? {
            #(#arms,)*
            _ => #unknown,
        }
    }
}

fn group(body: &Union, group: &Group) -> TokenStream {
    if let [only] = group.arms.as_slice() {
        return variant(&body.variants[only.variant].name);
    }
    let numbered = || group.arms.iter().enumerate();
    let clues = numbered().flat_map(|(at, arm)| {
        let at = index(at);
        (arm.clues.iter().map(clue)).map(move |clue| quote!((#at, #clue)))
    });
    let clueless = mask(group.arms.iter().map(|arm| arm.clues.is_empty()));
    let otherwise = group
        .arms
        .iter()
        .position(|arm| Some(arm.variant) == group.otherwise)
        .map(index);
    let otherwise = otherwise.map_or(quote!(None), |at| quote!(Some(#at)));
    let signs = group
        .arms
        .iter()
        .flat_map(|arm| &arm.clues)
        .map(|clue| match clue {
            Clue::Has(key) | Clue::Is(key, _) => format!("`{key}`"),
            Clue::Within(key, inner) => format!("`{key}.{inner}`"),
        });
    let expected = format!(
        "an object with one of {}",
        signs.collect::<Vec<_>>().join(", ")
    );
    let blanks = numbered().map(|(at, arm)| {
        let blank = blank_variant(&body.variants[arm.variant].name);
        let at = if at + 1 == group.arms.len() {
            quote!(_)
        } else {
            quote::ToTokens::into_token_stream(index(at))
        };
        quote!(#at => #blank)
    });
    quote! {
        reader.choose(
            &read::Choice { clues: &[#(#clues),*], clueless: #clueless, otherwise: #otherwise, expected: #expected },
            &mut |reader, arm| self.read_as(match arm { #(#blanks,)* }, reader),
        )
    }
}
