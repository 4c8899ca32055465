//! A user who agrees to everything, with a model that has little to say.

use mcp_wire::v2026_07_28::*;

/// A server chooses a field's least length.
const MAX_TEXT_LENGTH: i64 = 10_000;

pub async fn answer(question: InputRequest) -> Result<InputResponse, RpcError> {
    match question {
        InputRequest::ElicitRequest(request) => {
            match request.params.as_elicit_request_form_params() {
                Some(form) => Ok(fill_in(&form.requested_schema)?.into()),
                None => Ok(ElicitResult::decline().into()),
            }
        }
        InputRequest::CreateMessageRequest(_) => {
            let content = CreateMessageContent::text("sampled");
            Ok(
                CreateMessageResult::from_role_content_and_model(Role::Assistant, content, "none")
                    .into(),
            )
        }
        _ => Err(RpcError::method_not_found()),
    }
}

fn fill_in(form: &ElicitFormSchema) -> Result<ElicitResult, RpcError> {
    let mut answer = ElicitResult::accept(&JsonObject::new())?;
    form.fill_defaults(&mut answer);
    let mut content = JsonObject::from_serialize(&answer.content)?;
    for (name, field) in &form.properties {
        if let Some(value) = plain_value(field).filter(|_| !content.contains_key(name)) {
            content.insert(name, value);
        }
    }
    Ok(ElicitResult::accept(&content)?)
}

fn plain_value(field: &PrimitiveSchemaDefinition) -> Option<JsonValue> {
    use PrimitiveSchemaDefinition as Field;
    let count = |least: Option<i64>| usize::try_from(least.unwrap_or(1)).unwrap_or(1).max(1);
    Some(match field {
        Field::StringSchema(text) => plain_text(text).into(),
        Field::NumberSchema(number) => plain_number(number)?,
        Field::BooleanSchema(_) => true.into(),
        Field::UntitledSingleSelectEnumSchema(choice) => choice.enum_.first()?.as_str().into(),
        Field::LegacyTitledEnumSchema(choice) => choice.enum_.first()?.as_str().into(),
        Field::TitledSingleSelectEnumSchema(choice) => {
            choice.one_of.first()?.const_.as_str().into()
        }
        Field::UntitledMultiSelectEnumSchema(choice) => {
            let values = choice.items.enum_.iter().map(String::as_str);
            values.take(count(choice.min_items)).collect()
        }
        Field::TitledMultiSelectEnumSchema(choice) => {
            let values = choice.items.any_of.iter().map(|it| it.const_.as_str());
            values.take(count(choice.min_items)).collect()
        }
        _ => return None,
    })
}

fn plain_text(field: &StringSchema) -> String {
    match field.format {
        Some(StringSchemaFormat::Email) => "user@example.com".into(),
        Some(StringSchemaFormat::Uri) => "https://example.com/".into(),
        Some(StringSchemaFormat::Date) => "2026-01-01".into(),
        Some(StringSchemaFormat::DateTime) => "2026-01-01T00:00:00Z".into(),
        _ => {
            let length = field.min_length.unwrap_or(0).max(4);
            let length = length
                .min(field.max_length.unwrap_or(length))
                .clamp(0, MAX_TEXT_LENGTH);
            "text".chars().cycle().take(length as usize).collect()
        }
    }
}

fn plain_number(field: &NumberSchema) -> Option<JsonValue> {
    let (least, most) = (
        field.minimum.unwrap_or(1.0),
        field.maximum.unwrap_or(f64::MAX),
    );
    match field.type_ {
        NumberSchemaType::Integer => Some((least.ceil().max(1.0).min(most.floor()) as i64).into()),
        _ => JsonValue::from_serialize(&least.max(1.0).min(most)).ok(),
    }
}
