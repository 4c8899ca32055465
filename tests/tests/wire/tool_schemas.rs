use mcp_wire::v2026_07_28::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Looks up the weather.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Weather {
    city: String,
    #[serde(default)]
    days: u8,
    anything: Option<Value>,
}

#[test]
fn a_tools_schemas_come_from_rust_types() {
    let tool = Tool::for_input::<Weather>("weather").with_output::<Weather>();
    assert_eq!(tool.description.as_deref(), Some("Looks up the weather."));
    assert_eq!(tool.input_schema.get("required").unwrap(), json!(["city"]));
    assert_eq!(
        tool.output_schema.unwrap().get("required").unwrap(),
        json!(["city", "days", "anything"])
    );
}

#[test]
fn the_schemas_are_valid_in_older_revisions_too() {
    #[derive(Deserialize, JsonSchema)]
    #[serde(tag = "unit")]
    enum Choice {
        Metric,
        Imperial,
    }
    assert_eq!(
        mcp_wire::v2024_11_05::Tool::for_input::<Weather>("a").validate(),
        []
    );
    assert_eq!(
        mcp_wire::v2025_06_18::Tool::for_input::<Choice>("a")
            .with_output::<Weather>()
            .validate(),
        []
    );
}

#[cfg(feature = "oracle")]
#[test]
fn our_types_schemas_judge_as_the_official_one_does() {
    use crate::support::draw::{damage, draw};
    #[derive(JsonSchema)]
    #[expect(dead_code)]
    struct Holder {
        value: JsonMap<CreateMessageRequestParams>,
    }
    let ours = jsonschema::validator_for(schemars::schema_for!(Holder).as_value()).unwrap();
    let revision = crate::support::catalogue::revision("2026-07-28");
    let (mut rng, mut oracle) = (
        fastrand::Rng::with_seed(6),
        crate::support::oracle::Oracle::default(),
    );
    for _ in 0..500 {
        let mut drawn = draw(revision, "CreateMessageRequestParams", &mut rng);
        assert!(ours.is_valid(&json!({"value": {"k": drawn.value}})));
        damage(
            &mut drawn.value,
            rng.choice(&drawn.sites).unwrap(),
            &mut rng,
        );
        let is_valid = oracle
            .rejection(revision, "CreateMessageRequestParams", &drawn.value)
            .is_none();
        assert_eq!(
            ours.is_valid(&json!({"value": {"k": drawn.value}})),
            is_valid,
            "{}",
            drawn.value
        );
    }
}
