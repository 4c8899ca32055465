//! The forms that tools and prompts put to the user.

use mcp_wire::v2026_07_28::*;

/// A form of one required text.
pub fn text(message: &str, field: &str) -> ElicitRequest {
    let form = ElicitFormSchema::empty().with_required_field(field, StringSchema::new());
    ElicitRequest::form(message, form)
}

/// The text in `field`, if the user gave one.
pub fn text_in<'a>(answer: &'a ElicitResult, field: &str) -> Option<&'a str> {
    match (&answer.action, answer.content.as_ref()?.get(field)?) {
        (ElicitResultAction::Accept, ElicitResultContent::String(text)) => Some(text),
        _ => None,
    }
}

pub fn confirmation() -> ElicitRequest {
    let form = ElicitFormSchema::empty().with_required_field("ok", BooleanSchema::new());
    ElicitRequest::form("Go ahead?", form)
}

pub fn account(message: &str) -> ElicitRequest {
    let form = ElicitFormSchema::empty()
        .with_required_field("username", StringSchema::new())
        .with_required_field("email", StringSchema::new());
    ElicitRequest::form(message, form)
}

fn strings<const N: usize>(texts: [&str; N]) -> [String; N] {
    texts.map(String::from)
}

/// A field of each primitive type, each with a default.
pub fn defaults() -> ElicitRequest {
    let integer = NumberSchema::new(NumberSchemaType::Integer);
    let number = NumberSchema::new(NumberSchemaType::Number);
    let status = UntitledSingleSelectEnumSchema::new(strings(["active", "inactive", "pending"]));
    let form = ElicitFormSchema::empty()
        .with_field("name", StringSchema::new().with_default("John Doe"))
        .with_field("age", integer.with_default(30.0))
        .with_field("score", number.with_default(95.5))
        .with_field("status", status.with_default("active"))
        .with_field("verified", BooleanSchema::new().with_default(true));
    ElicitRequest::form("Change what is wrong.", form)
}

/// A field of each kind of choice.
pub fn choices() -> ElicitRequest {
    let plain = || strings(["option1", "option2", "option3"]);
    let titled = || {
        [("value1", "Red"), ("value2", "Green"), ("value3", "Blue")]
            .map(|(value, title)| EnumOption::new(value, title))
    };
    let legacy = LegacyTitledEnumSchema::new(strings(["opt1", "opt2", "opt3"]))
        .with_enum_names(strings(["Small", "Medium", "Large"]));
    let plain_many = UntitledMultiSelectEnumSchemaItems::new(plain());
    let titled_many = TitledMultiSelectEnumSchemaItems::new(titled());
    let form = ElicitFormSchema::empty()
        .with_field(
            "untitledSingle",
            UntitledSingleSelectEnumSchema::new(plain()),
        )
        .with_field("titledSingle", TitledSingleSelectEnumSchema::new(titled()))
        .with_field("legacyEnum", legacy)
        .with_field(
            "untitledMulti",
            UntitledMultiSelectEnumSchema::new(plain_many),
        )
        .with_field("titledMulti", TitledMultiSelectEnumSchema::new(titled_many));
    ElicitRequest::form("Take your pick.", form)
}
