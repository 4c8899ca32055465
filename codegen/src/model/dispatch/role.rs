//! What a union is to the protocol.

use crate::model::{Kind, Revision, Role, Variant};

pub fn role(revision: &Revision, name: &str, variants: &[Variant]) -> Role {
    let mut outcomes = revision.extension.iter().flat_map(|added| &added.outcomes);
    if let Some(outcome) = outcomes.find(|outcome| outcome.union == name) {
        let (sender, usual) = (outcome.sender.peer(), usual_result(&outcome.core_request));
        return Role::Answers { sender, usual };
    }
    let request = revision.definitions.iter().find(|(_, definition)| {
        matches!(&definition.kind, Kind::Struct(body) if body.result.as_deref() == Some(name))
    });
    let usual = request.and_then(|(request, _)| usual_result(request));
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

fn usual_result(request: &str) -> Option<String> {
    Some(format!("{}Result", request.strip_suffix("Request")?))
}
