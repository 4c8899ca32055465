//! Which capability each request needs. The specification says this in prose only.

use serde::Serialize;

use crate::json::Node;
use crate::shape::{Shape, Shaped};
use crate::{Era, JsonObject, JsonValue, ProtocolVersion, RpcError};

/// The keys that lead to a capability.
type Path = &'static [&'static str];

/// What a method needs of its receiver: the first entry that its name starts with.
const BY_METHOD: &[(&str, Path)] = &[
    ("completion/complete", &["completions"]),
    ("elicitation/create", &["elicitation"]),
    ("logging/setLevel", &["logging"]),
    ("prompts/", &["prompts"]),
    ("resources/subscribe", &["resources", "subscribe"]),
    ("resources/unsubscribe", &["resources", "subscribe"]),
    ("resources/", &["resources"]),
    ("roots/list", &["roots"]),
    ("sampling/createMessage", &["sampling"]),
    ("tasks/cancel", &["tasks", "cancel"]),
    ("tasks/list", &["tasks", "list"]),
    ("tasks/", &["tasks"]),
    ("tools/", &["tools"]),
];

const FORM: Path = &["elicitation", "form"];
const URL: Path = &["elicitation", "url"];
const SAMPLING_TOOLS: Path = &["sampling", "tools"];

struct Declared<'a> {
    capabilities: Node<'a>,
    shape: &'static Shape,
}

impl Declared<'_> {
    fn has(&self, path: Path) -> bool {
        let found = path
            .iter()
            .try_fold(&self.capabilities, |node, key| node.get(key));
        found.is_some_and(|node| !matches!(node, Node::Null | Node::Boolean(false)))
    }

    /// A revision that does not define a capability does not ask for it.
    fn lacks(&self, path: Path) -> bool {
        let defined = path.iter().try_fold(self.shape, |shape, key| match shape {
            Shape::Object(object) => object.member(key).map(|member| member.shape),
            _ => None,
        });
        defined.is_some() && !self.has(path)
    }

    fn lacks_for_method(&self, method: &str) -> Option<Path> {
        let (_, path) = BY_METHOD
            .iter()
            .find(|(start, _)| method.starts_with(start))?;
        self.lacks(path).then_some(path)
    }

    fn lacks_for_params(&self, method: &str, params: &Node<'_>) -> Option<Path> {
        let path = match method {
            "sampling/createMessage"
                if params.get("tools").or(params.get("toolChoice")).is_some() =>
            {
                SAMPLING_TOOLS
            }
            "elicitation/create"
                if params
                    .get("mode")
                    .and_then(Node::as_str)
                    .is_some_and(|mode| mode == "url") =>
            {
                URL
            }
            // An `elicitation` that names no mode means forms.
            "elicitation/create" if self.has(URL) => FORM,
            _ => return None,
        };
        self.lacks(path).then_some(path)
    }
}

fn undeclared(error: RpcError, path: Path) -> RpcError {
    let message = format!(
        "{}: the capability `{}` was not declared",
        error.message,
        path.join(".")
    );
    error.with_message(message)
}

pub fn check_server<C: Shaped>(capabilities: &C, method: &str) -> Result<(), RpcError> {
    let json = serde_json::to_string(capabilities)?;
    let declared = Declared {
        capabilities: Node::new(&json),
        shape: C::shape(),
    };
    match declared.lacks_for_method(method) {
        Some(path) => Err(undeclared(RpcError::method_not_found(), path)),
        None => Ok(()),
    }
}

pub fn check_client<C: Shaped>(
    capabilities: &C,
    requests: impl IntoIterator<Item = impl Serialize>,
    version: &ProtocolVersion,
) -> Result<(), RpcError> {
    let json = serde_json::to_string(capabilities)?;
    let declared = Declared {
        capabilities: Node::new(&json),
        shape: C::shape(),
    };
    let mut missing = JsonObject::new();
    for request in requests {
        let json = serde_json::to_string(&request)?;
        let request = Node::new(&json);
        let method = request
            .get("method")
            .and_then(Node::as_str)
            .unwrap_or_default();
        let for_method = declared.lacks_for_method(&method);
        let for_params =
            declared.lacks_for_params(&method, request.get("params").unwrap_or(&Node::Null));
        match (version.era(), for_method, for_params) {
            (Some(Era::Legacy), Some(path), _) => {
                return Err(undeclared(RpcError::method_not_found(), path));
            }
            (Some(Era::Legacy), _, Some(path)) => {
                return Err(undeclared(RpcError::invalid_params(), path));
            }
            _ => add(&mut missing, for_params.or(for_method).unwrap_or_default()),
        }
    }
    match missing.is_empty() {
        true => Ok(()),
        false => Err(RpcError::missing_capabilities(&missing)),
    }
}

fn add(capabilities: &mut JsonObject, path: &[&str]) {
    if let Some((key, rest)) = path.split_first() {
        let mut inner = capabilities
            .get(key)
            .and_then(JsonValue::to_object)
            .unwrap_or_default();
        add(&mut inner, rest);
        capabilities.insert(*key, inner);
    }
}
