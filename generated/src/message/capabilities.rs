//! Which capability each request needs. The specification says this in prose only.

use std::borrow::Cow;

use serde::Serialize;

use super::{Era, ProtocolVersion, RpcError};
use crate::json::{JsonObject, JsonValue, Node};
use crate::shape::{Shape, Shaped};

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

    fn lacks_for_params(&self, request: &Node<'_>, beside_url: bool) -> Option<Path> {
        let has_param = |key| {
            request
                .get("params")
                .is_some_and(|all| all.get(key).is_some())
        };
        let path = match &*method_of(request) {
            "sampling/createMessage" if has_param("tools") || has_param("toolChoice") => {
                SAMPLING_TOOLS
            }
            _ if is_url_elicitation(request) => URL,
            // An `elicitation` that names no mode means forms, but only as long as it names none.
            "elicitation/create" if beside_url || self.has(URL) => FORM,
            _ => return None,
        };
        self.lacks(path).then_some(path)
    }
}

fn method_of<'a>(request: &Node<'a>) -> Cow<'a, str> {
    let method = request.get("method").and_then(Node::as_str);
    method.unwrap_or_default()
}

fn is_url_elicitation(request: &Node<'_>) -> bool {
    let mode = request.get("params").and_then(|params| params.get("mode"));
    method_of(request) == "elicitation/create"
        && mode
            .and_then(Node::as_str)
            .is_some_and(|mode| mode == "url")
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
        shape: C::SHAPE,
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
        shape: C::SHAPE,
    };
    let texts = requests
        .into_iter()
        .map(|request| serde_json::to_string(&request));
    let texts = texts.collect::<Result<Vec<_>, _>>()?;
    let requests: Vec<_> = texts.iter().map(|json| Node::new(json)).collect();
    let has_url = requests.iter().any(is_url_elicitation);
    let mut missing = JsonObject::new();
    for request in &requests {
        let for_method = declared.lacks_for_method(&method_of(request));
        let for_params = declared.lacks_for_params(request, has_url);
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
