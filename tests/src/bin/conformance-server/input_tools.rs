//! The tools that need input from the client. Each asks again for an answer that is missing.

use std::time::{Duration, SystemTime};

use mcp_wire::v2026_07_28::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::forms;
use crate::tools::{Builder, Context, Fixture, Outcome, add_fixtures, say};

/// Puts a prompt to the client's model.
#[derive(Deserialize, JsonSchema)]
struct Sampling {
    prompt: String,
}

/// Asks the user for their account, with a message.
#[derive(Deserialize, JsonSchema)]
struct Elicitation {
    message: String,
}

const FIXTURES: &[Fixture] = &[
    (
        "test_elicitation_sep1034_defaults",
        "Shows a form with defaults.",
        |_, params| repeat_answer(params, forms::defaults()),
    ),
    (
        "test_elicitation_sep1330_enums",
        "Shows a form of choices.",
        |_, params| repeat_answer(params, forms::choices()),
    ),
    ("test_missing_capability", "Needs sampling.", |_, params| {
        sample(params, "reply", "Name a colour.")
    }),
    ("test_streaming_elicitation", "Greets the user.", greet),
];

/// Their names begin with `test_input_required_result_`.
const ROUNDS: &[Fixture] = &[
    ("elicitation", "Greets the user.", greet),
    ("sampling", "Asks the model.", |_, params| {
        sample(
            params,
            "capital_question",
            "Which city is the capital of France?",
        )
    }),
    ("list_roots", "Lists the client's roots.", list_roots),
    ("request_state", "Carries state over a round.", confirm),
    ("tampered_state", "Refuses altered state.", confirm),
    ("multiple_inputs", "Asks three things at once.", gather),
    ("multi_round", "Asks two things in turn.", interview),
    (
        "capabilities",
        "Asks only what the client can answer.",
        adapt,
    ),
];

pub fn add(builder: Builder) -> Builder {
    let builder = add_fixtures(builder, FIXTURES)
        .with_tool("test_sampling", async |Sampling { prompt }, context| {
            sample(context.params(), "reply", &prompt)
        })
        .with_tool(
            "test_elicitation",
            async |Elicitation { message }, context| {
                repeat_answer(context.params(), forms::account(&message))
            },
        );
    ROUNDS
        .iter()
        .fold(builder, |builder, &(name, description, run)| {
            let name = format!("test_input_required_result_{name}");
            add_fixtures(builder, &[(&name, description, run)])
        })
}

/// What a call remembers between its rounds.
#[derive(Serialize, Deserialize)]
enum State {
    Asked,
    Named(String),
}

fn seal(
    context: &Context,
    params: &CallToolRequestParams,
    state: &State,
) -> Result<String, RpcError> {
    let expiry = SystemTime::now() + Duration::from_secs(600);
    Ok(params.seal_state(&context.state().state_key, context.caller(), expiry, state)?)
}

fn open(context: &Context, params: &CallToolRequestParams) -> Result<Option<State>, DecodeError> {
    params.open_state(
        &context.state().state_key,
        context.caller(),
        SystemTime::now(),
    )
}

fn ask(key: &str, request: impl Into<InputRequest>) -> InputRequiredResult {
    InputRequiredResult::new().with_input_request(key, request)
}

fn name_question() -> ElicitRequest {
    forms::text("Who are you?", "name")
}

fn name_in(answer: &ElicitResult) -> &str {
    forms::text_in(answer, "name").unwrap_or("stranger")
}

fn model_question(prompt: &str) -> CreateMessageRequest {
    let message = SamplingMessage::user(prompt);
    CreateMessageRequest::new(CreateMessageRequestParams::new(100, [message]))
}

fn uris_in(answer: &ListRootsResult) -> String {
    let uris: Vec<_> = answer.roots.iter().map(|root| root.uri.as_str()).collect();
    uris.join(", ")
}

fn sample(params: &CallToolRequestParams, key: &str, prompt: &str) -> Outcome {
    match params.input_response::<CreateMessageResult>(key)? {
        Some(reply) => say(format!(
            "The model said: {}",
            reply.content.as_text().unwrap_or_default()
        )),
        None => Ok(ask(key, model_question(prompt)).into()),
    }
}

fn repeat_answer(params: &CallToolRequestParams, form: ElicitRequest) -> Outcome {
    match params.input_response::<ElicitResult>("form")? {
        Some(answer) => say(format!(
            "The user said: {}",
            JsonValue::from_serialize(&answer)?
        )),
        None => Ok(ask("form", form).into()),
    }
}

fn greet(_: &Context, params: &CallToolRequestParams) -> Outcome {
    match params.input_response("user_name")? {
        Some(answer) => say(format!("Hello, {}!", name_in(&answer))),
        None => Ok(ask("user_name", name_question()).into()),
    }
}

fn list_roots(_: &Context, params: &CallToolRequestParams) -> Outcome {
    match params.input_response("client_roots")? {
        Some(answer) => say(format!("Roots: {}", uris_in(&answer))),
        None => Ok(ask("client_roots", ListRootsRequest::new()).into()),
    }
}

fn confirm(context: &Context, params: &CallToolRequestParams) -> Outcome {
    match (
        open(context, params)?,
        params.input_response::<ElicitResult>("confirm")?,
    ) {
        (Some(_), Some(answer)) => {
            say(format!("state-ok: {}", JsonValue::from_serialize(&answer)?))
        }
        _ => Ok(ask("confirm", forms::confirmation())
            .with_request_state(seal(context, params, &State::Asked)?)
            .into()),
    }
}

fn gather(context: &Context, params: &CallToolRequestParams) -> Outcome {
    if open(context, params)?.is_some()
        && let Some(user) = params.input_response("user_name")?
        && let Some(reply) = params.input_response::<CreateMessageResult>("greeting")?
        && let Some(roots) = params.input_response("client_roots")?
    {
        let greeting = reply.content.as_text().unwrap_or_default();
        return say(format!(
            "{greeting} {} works in {}.",
            name_in(&user),
            uris_in(&roots)
        ));
    }
    Ok(ask("user_name", name_question())
        .with_input_request("greeting", model_question("Think of a greeting."))
        .with_input_request("client_roots", ListRootsRequest::new())
        .with_request_state(seal(context, params, &State::Asked)?)
        .into())
}

/// The first answer waits in the state while the second is asked for.
fn interview(context: &Context, params: &CallToolRequestParams) -> Outcome {
    let remembered = match open(context, params)? {
        Some(State::Named(name)) => Some(name),
        _ => None,
    };
    let first = params.input_response("step1")?;
    let (required, state) = match (
        remembered.as_deref().or(first.as_ref().map(name_in)),
        params.input_response("step2")?,
    ) {
        (Some(name), Some(second)) => {
            let colour = forms::text_in(&second, "color").unwrap_or("no colour");
            return say(format!("{name} likes {colour}."));
        }
        (Some(name), None) => {
            let question = forms::text("Which colour do you like?", "color");
            (ask("step2", question), State::Named(name.to_owned()))
        }
        (None, _) => (ask("step1", name_question()), State::Asked),
    };
    Ok(required
        .with_request_state(seal(context, params, &state)?)
        .into())
}

fn adapt(_: &Context, params: &CallToolRequestParams) -> Outcome {
    let questions: [(&str, InputRequest); 3] = [
        ("user_name", name_question().into()),
        ("greeting", model_question("Think of a greeting.").into()),
        ("client_roots", ListRootsRequest::new().into()),
    ];
    let capabilities = &params.meta.client_capabilities;
    let possible: InputRequests = questions
        .into_iter()
        .filter(|(_, question)| capabilities.check_request(question).is_ok())
        .collect();
    let responses = params.input_responses.clone().unwrap_or_default();
    if possible.keys().all(|key| responses.contains_key(key)) {
        return say(format!("Got {} answers.", possible.len()));
    }
    Ok(InputRequiredResult::new()
        .with_input_requests(possible)
        .into())
}
