//! The prompts, and the completion of their arguments.

use mcp_wire::v2026_07_28::*;
use serde::Deserialize;

use crate::changes::Change;
use crate::media::{PNG, PNG_TYPE, TEXT_TYPE};
use crate::{Shared, forms, handlers};

const SIMPLE: &str = "test_simple_prompt";
const WITH_ARGUMENTS: &str = "test_prompt_with_arguments";
const WITH_RESOURCE: &str = "test_prompt_with_embedded_resource";
const WITH_IMAGE: &str = "test_prompt_with_image";
const WITH_INPUT: &str = "test_input_required_result_prompt";

const SUGGESTIONS: [&str; 4] = ["hello", "parcel", "parsley", "world"];

#[derive(Deserialize)]
struct Pair {
    arg1: String,
    arg2: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Embedding {
    resource_uri: String,
}

pub fn list(shared: &Shared) -> ListPromptsResult {
    let prompt = |name, description: &str| Prompt::new(name).with_description(description);
    let required = |name| PromptArgument::new(name).with_required(true);
    let edition = shared.changes.count(Change::PromptList);
    ListPromptsResult::new([
        prompt(SIMPLE, &format!("One sentence (edition {edition}).")),
        prompt(WITH_ARGUMENTS, "Repeats two arguments.")
            .with_arguments([required("arg1"), required("arg2")]),
        prompt(WITH_RESOURCE, "Embeds a resource.").with_arguments([required("resourceUri")]),
        prompt(WITH_IMAGE, "Shows a picture."),
        prompt(WITH_INPUT, "Asks the user for its context."),
    ])
}

pub fn get(params: &GetPromptRequestParams) -> Result<GetPromptOutcome, RpcError> {
    let blocks = match params.name.as_str() {
        SIMPLE => vec![ContentBlock::text("Say something simple.")],
        WITH_ARGUMENTS => {
            let Pair { arg1, arg2 } = params.parse_arguments()?;
            vec![ContentBlock::text(format!("Compare {arg1} with {arg2}."))]
        }
        WITH_RESOURCE => {
            let Embedding { resource_uri } = params.parse_arguments()?;
            let resource = ReadResourceContent::text(resource_uri, "A note to sum up.");
            vec![
                ContentBlock::resource(resource.with_mime_type(TEXT_TYPE)),
                ContentBlock::text("Sum up this resource."),
            ]
        }
        WITH_IMAGE => vec![
            ContentBlock::image(PNG, PNG_TYPE),
            ContentBlock::text("Describe this picture."),
        ],
        WITH_INPUT => match params.input_response::<ElicitResult>("user_context")? {
            Some(answer) => {
                let context = forms::text_in(&answer, "context").unwrap_or("nothing");
                vec![ContentBlock::text(format!("Bear in mind: {context}"))]
            }
            None => {
                let question = forms::text("What should the prompt bear in mind?", "context");
                let required =
                    InputRequiredResult::new().with_input_request("user_context", question);
                return Ok(required.into());
            }
        },
        name => return Err(handlers::unknown("prompt", name)),
    };
    let messages: Vec<_> = blocks.into_iter().map(PromptMessage::user).collect();
    Ok(GetPromptResult::new(messages).into())
}

pub fn complete(params: &CompleteRequestParams) -> CompleteResult {
    let has_suggestions = matches!(
        &params.ref_,
        CompleteRequestRef::PromptReference(prompt) if prompt.name == WITH_ARGUMENTS
    );
    let values: Vec<String> = SUGGESTIONS
        .into_iter()
        .filter(|word| has_suggestions && word.starts_with(&params.argument.value))
        .map(String::from)
        .collect();
    CompleteResult::new(CompleteResultCompletion::new(values).with_has_more(false))
}
