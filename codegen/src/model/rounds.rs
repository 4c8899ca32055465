//! Finds the methods that have rounds: those whose params take a retry's answers and state.

use super::{Field, Method, Revision, Sender, Struct, Type};

const RETRY: [&str; 2] = ["inputResponses", "requestState"];

pub struct Rounds<'r> {
    pub method: &'r str,
    /// The definition of its params.
    pub params: &'r String,
    /// What a retry must repeat, if `methods.toml` gives it a target.
    pub subject: Option<(&'r Field, Option<&'r Field>)>,
}

pub fn rounds<'r>(revision: &'r Revision, methods: &[Method]) -> Vec<Rounds<'r>> {
    let requests = revision.calls().filter(|it| it.1 == Sender::Client);
    let found = requests.filter_map(|(method, _, call)| {
        let (params, body) = revision.params_of(call)?;
        let takes = |key: &&str| body.field(key).is_some_and(Field::is_option);
        let has_rounds = call.field("params")?.is_argument() && RETRY.iter().all(takes);
        let row = methods.iter().find(|row| row.name == method)?;
        let subject = subject(revision, body, row);
        has_rounds.then_some(Rounds {
            method,
            params,
            subject,
        })
    });
    found.collect()
}

fn subject<'r>(
    revision: &'r Revision,
    params: &'r Struct,
    method: &Method,
) -> Option<(&'r Field, Option<&'r Field>)> {
    let spelling = method.spelling_in(&revision.name);
    let ([target], [arguments]) = (&spelling.target[..], &spelling.arguments[..]) else {
        return None;
    };
    let target = params.field(target).filter(|field| field.is_argument())?;
    let arguments = params.field(arguments);
    let is_object = |field: &Field| {
        field.is_option() && matches!(revision.resolve(&field.ty), Type::JsonObject | Type::Map(_))
    };
    let is_text = matches!(revision.resolve(&target.ty), Type::String(_));
    (is_text && arguments.is_none_or(is_object)).then_some((target, arguments))
}
