//! Whether declared capabilities allow a request, by the table of methods.

use crate::json::{JsonObject, JsonValue};
use crate::message::{Era, Keys, MethodOption, ProtocolVersion, RpcError, method};

pub trait Capabilities {
    /// `None` if the revision does not define this capability, and so does not ask for it.
    fn declares(&self, path: &[&str]) -> Option<bool>;

    fn lacks(&self, path: &[&str]) -> bool {
        self.declares(path) == Some(false)
    }
}

pub trait Request {
    fn method_name(&self) -> &str;

    /// A member of params that may need a capability, if it is set: its text, or `""` if it has none.
    fn option(&self, member: &str) -> Option<&str>;
}

enum Lack {
    Method(Keys),
    Option(Keys),
}

fn options_used(request: &dyn Request) -> impl Iterator<Item = &'static MethodOption> {
    let options = method(request.method_name()).options.iter();
    options.filter(|option| {
        let value = request.option(option.member);
        value.is_some_and(|value| option.is.is_empty() || option.is.contains(&value))
    })
}

/// What `requests`, which are sent together, need and `declared` lacks.
fn lacks(declared: &dyn Capabilities, requests: &[&dyn Request]) -> Vec<Lack> {
    let options = requests.iter().flat_map(|request| options_used(*request));
    let mut wanted: Vec<Keys> = options.map(|option| option.needs).collect();
    wanted.sort_unstable();
    wanted.dedup();
    let in_play = |path| wanted.contains(&path) || declared.declares(path) == Some(true);
    let mut lacks = Vec::new();
    for request in requests {
        let needs = method(request.method_name()).needs;
        lacks.extend(declared.lacks(needs).then_some(Lack::Method(needs)));
        let unmet = options_used(*request)
            .filter(|option| option.once.is_none_or(in_play) && declared.lacks(option.needs));
        lacks.extend(unmet.map(|option| Lack::Option(option.needs)));
    }
    lacks
}

fn undeclared(error: RpcError, path: Keys) -> RpcError {
    let message = format!(
        "{}: the capability `{}` was not declared",
        error.message,
        path.join(".")
    );
    error.with_message(message)
}

pub fn check_server(declared: &dyn Capabilities, request: &dyn Request) -> Result<(), RpcError> {
    match lacks(declared, &[request]).first() {
        Some(Lack::Method(path) | Lack::Option(path)) => {
            Err(undeclared(RpcError::method_not_found(), path))
        }
        None => Ok(()),
    }
}

pub fn check_client<'r, R: Request + 'r>(
    declared: &dyn Capabilities,
    requests: impl IntoIterator<Item = &'r R>,
    version: &ProtocolVersion,
) -> Result<(), RpcError> {
    let requests: Vec<&dyn Request> = requests.into_iter().map(|request| request as _).collect();
    let lacks = lacks(declared, &requests);
    match (lacks.first(), version.era()) {
        (None, _) => Ok(()),
        (Some(Lack::Method(path)), Some(Era::Legacy)) => {
            Err(undeclared(RpcError::method_not_found(), path))
        }
        (Some(Lack::Option(path)), Some(Era::Legacy)) => {
            Err(undeclared(RpcError::invalid_params(), path))
        }
        _ => {
            let mut missing = JsonObject::new();
            for Lack::Method(path) | Lack::Option(path) in lacks {
                add(&mut missing, path);
            }
            Err(RpcError::missing_capabilities(&missing))
        }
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
