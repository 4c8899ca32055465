//! What a union is to the protocol.

use crate::model::{Kind, Revision, Role, Variant};

pub fn role(revision: &Revision, name: &str, variants: &[Variant]) -> Role {
    let request = revision.definitions.iter().find(|(_, definition)| {
        matches!(&definition.kind, Kind::Struct(body) if body.result.as_deref() == Some(name))
    });
    let usual = request
        .and_then(|(request, _)| Some(format!("{}Result", request.strip_suffix("Request")?)));
    for side in &revision.sides {
        let is_result = |variant: &Variant| {
            revision
                .variants(&side.results)
                .iter()
                .any(|result| result.ty == variant.ty)
        };
        match name {
            _ if name == side.requests => return Role::Requests,
            _ if name == side.notifications => return Role::Notifications,
            _ if name == side.results => return Role::Results,
            _ if variants.iter().all(is_result) => {
                return Role::Answers {
                    sender: side.sender,
                    usual,
                };
            }
            _ => {}
        }
    }
    Role::Plain
}
