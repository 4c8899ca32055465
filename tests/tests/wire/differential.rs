//! Every definition of every revision and extension against the `jsonschema` crate.

use fastrand::Rng;
use heck::ToUpperCamelCase;
use mcp_wire::RpcError;
use serde_json::{Value, json};

use crate::support::catalogue::{EXTENSIONS, REVISIONS, Revision, sampled};
use crate::support::draw::{Drawn, Fault, Site, damage, draw, remove, shuffled};
use crate::support::oracle::Oracle;
use crate::support::{assert_same, by_value, parsed};

const DRAWS: usize = 40;

/// Results that no member tells apart, and arms that are no structs.
const NOT_TOLD: &[&str] = &[
    "CancelTaskResult",
    "DynamicResources",
    "GetTaskPayloadResult",
    "GetTaskResult",
    "Result",
];

fn last_key(site: &Site) -> &str {
    site.pointer.rsplit('/').next().unwrap()
}

/// The tolerances that docs/decoding.md lists, in which the value is mended and so not reported.
fn is_mended(definition: &str, value: &Value, site: &Site, fault: Fault) -> bool {
    let has_default = [
        "resultType",
        "ttlMs",
        "cacheScope",
        "inputSchema",
        "content",
    ]
    .contains(&last_key(site));
    match fault {
        Fault::Null => !site.required || has_default || site.schema["type"] == "array",
        Fault::Missing => has_default,
        Fault::OutOfRange => last_key(site) == "ttlMs",
        Fault::WrongType => match value.pointer(&site.pointer) {
            Some(Value::Bool(_)) => {
                let is_object = site.schema["type"] == "object" || site.schema["$ref"].is_string();
                is_object
                    && format!("{definition}{}/", site.pointer).contains("apabilities/")
                    && !site.required
            }
            Some(Value::String(_)) => ["sizes", "error"].contains(&last_key(site)),
            _ => false,
        },
        Fault::UnknownString => false,
    }
}

/// The tolerances in which the value is kept as it came, and reported.
fn is_kept(site: &Site) -> bool {
    let in_form = site
        .pointer
        .strip_prefix("/params/requestedSchema/properties/");
    let is_fields_type =
        in_form.is_some_and(|rest| rest.matches('/').count() == 1) && last_key(site) == "type";
    is_fields_type || last_key(site) == "structuredContent"
}

/// The envelope owns these, so a request read on its own does not judge them.
fn is_envelope_member(value: &Value, definition: &str, site: &Site) -> bool {
    let is_call = value.get("method").is_some() && !definition.starts_with("JSONRPC");
    let is_error_id = last_key(site) == "id"
        && value
            .pointer(&site.pointer.replace("/id", "/error"))
            .is_some();
    (is_call && ["/id", "/jsonrpc"].contains(&&*site.pointer)) || is_error_id
}

/// Within a union the fault can only be pinned to the object that fits no variant.
fn points_at(path: &str, site: &Site) -> bool {
    format!("{}/", site.pointer).starts_with(&format!("{path}/"))
        || path.starts_with(&format!("{}/", site.pointer))
}

#[test]
fn valid_values_decode_to_the_right_variant_and_come_back_equal() {
    let (mut rng, mut oracle) = (Rng::with_seed(1), Oracle::default());
    for revision in REVISIONS.iter().chain(&*EXTENSIONS) {
        for (definition, decode) in &revision.types {
            for _ in 0..DRAWS {
                let Drawn {
                    value, variants, ..
                } = draw(revision, definition, &mut rng);
                let text = shuffled(&value, &mut rng);
                let context = format!("{} {definition} {text}", revision.name);
                assert_eq!(
                    oracle.rejection(revision, definition, &value),
                    None,
                    "bad draw: {context}"
                );
                let decoded = decode(&text).unwrap_or_else(|error| panic!("{error}: {context}"));
                assert_same(&decoded.json, &text, &context);
                assert_eq!(decoded.violations, [""; 0], "{context}");
                for variant in variants
                    .iter()
                    .filter(|variant| !NOT_TOLD.contains(&variant.as_str()))
                {
                    let name = variant
                        .replace("JSONRPCError", "JSONRPCErrorResponse")
                        .replace("ResponseResponse", "Response");
                    assert!(
                        decoded.holds(&name.to_upper_camel_case()),
                        "no {variant} in {}: {context}",
                        decoded.debug
                    );
                }
            }
        }
    }
}

#[test]
fn invalid_values_are_refused_or_reported_or_mended() {
    let (mut rng, mut oracle) = (Rng::with_seed(2), Oracle::default());
    let (mut refused, mut reported, mut mended) = (0, 0, 0);
    for revision in sampled().chain(&*EXTENSIONS) {
        for (definition, decode) in &revision.types {
            for _ in 0..DRAWS {
                let Drawn {
                    mut value, sites, ..
                } = draw(revision, definition, &mut rng);
                let Some(site) = rng
                    .choice(&sites)
                    .filter(|site| !is_envelope_member(&value, definition, site))
                else {
                    continue;
                };
                let fault = damage(&mut value, site, &mut rng);
                let text = shuffled(&value, &mut rng);
                let context = format!(
                    "{fault:?} at {} in {} {definition} {text}",
                    site.pointer, revision.name
                );
                match (
                    oracle.rejection(revision, definition, &value),
                    decode(&text),
                ) {
                    (None, Ok(_)) if is_mended(definition, &value, site, fault) => {}
                    (None, Ok(decoded)) => assert_same(&decoded.json, &text, &context),
                    (None, Err(error)) => {
                        assert!(is_stricter_by_design(&value, site), "{error}: {context}")
                    }
                    (Some(_), Err(error)) => {
                        assert!(
                            points_at(error.path(), site) || is_tag(site),
                            "{error}: {context}"
                        );
                        refused += 1;
                    }
                    (Some(_), Ok(decoded)) if !decoded.violations.is_empty() => {
                        assert!(
                            decoded.violations.iter().any(|path| points_at(path, site))
                                || is_tag(site),
                            "{decoded:?}: {context}"
                        );
                        reported += 1;
                    }
                    (Some(why), Ok(decoded)) => {
                        assert!(
                            is_mended(definition, &value, site, fault),
                            "{why}: {context}"
                        );
                        let mut output = parsed(&decoded.json);
                        assert_eq!(
                            oracle.rejection(revision, definition, &output),
                            None,
                            "{context}"
                        );
                        remove(&mut output, &site.pointer);
                        remove(&mut value, &site.pointer);
                        // Without `resultType` a result is a finished one, and gets its defaults.
                        if site.pointer == "/result/resultType"
                            && value.pointer("/result/content").is_none()
                        {
                            remove(&mut output, "/result/content");
                        }
                        assert_eq!(by_value(&output), by_value(&value), "{context}");
                        mended += 1;
                    }
                }
            }
        }
    }
    assert!(
        refused > 10_000 && reported > 100 && mended > 1000,
        "{refused} {reported} {mended}"
    );
}

/// Without its tag or telling member an object is read as a sibling, and faults as that.
fn is_tag(site: &Site) -> bool {
    ["mode", "resultType", "result", "error", "id", "method"].contains(&last_key(site))
}

/// `InputRequiredResult` fits every result by the schema, so the schema hides a result's faults.
fn is_stricter_by_design(value: &Value, site: &Site) -> bool {
    value.pointer("/result/resultType").is_some() && site.pointer.starts_with("/result")
}

/// A drawn request or notification as a whole message, and the reader for its sender.
fn call(
    revision: &Revision,
    rng: &mut Rng,
) -> (&'static str, Drawn, crate::support::catalogue::Decoding) {
    let unions = [
        "ClientRequest",
        "ClientRequest",
        "ClientNotification",
        "ServerNotification",
        if revision.is_modern() {
            "InputRequest"
        } else {
            "ServerRequest"
        },
    ];
    let union = rng.choice(unions).unwrap();
    let mut drawn = draw(revision, union, rng);
    drawn.value["jsonrpc"] = json!("2.0");
    if union.ends_with("Request") {
        drawn.value["id"] = json!(7);
    }
    (
        union,
        drawn,
        if union.starts_with("Client") {
            revision.client
        } else {
            revision.server
        },
    )
}

#[test]
fn a_thousand_messages_with_unknown_members_come_back_intact() {
    let mut rng = Rng::with_seed(3);
    for revision in REVISIONS.iter() {
        for round in 0..1000 {
            let (mut drawn, decode) = match round % 4 {
                0 => (draw(revision, "ServerResult", &mut rng), revision.server),
                1 => (draw(revision, "ClientResult", &mut rng), revision.client),
                _ => {
                    let (_, drawn, decode) = call(revision, &mut rng);
                    (drawn, decode)
                }
            };
            if round % 4 < 2 {
                drawn.value = json!({"jsonrpc": "2.0", "id": "r", "result": drawn.value, "com.example/hop": 1});
            }
            let text = shuffled(&drawn.value, &mut rng);
            let decoded = decode(&text).unwrap_or_else(|error| panic!("{error}: {text}"));
            assert_same(&decoded.json, &text, revision.name);
            assert_eq!(decoded.violations, [""; 0], "{text}");
            for variant in drawn
                .variants
                .iter()
                .filter(|variant| !NOT_TOLD.contains(&variant.as_str()))
            {
                assert!(
                    decoded.holds(&variant.to_upper_camel_case()),
                    "no {variant} in {}",
                    decoded.debug
                );
            }
        }
    }
}

#[test]
fn a_thousand_calls_with_one_fault_are_refused_with_code_id_and_path() {
    let (mut rng, mut oracle) = (Rng::with_seed(4), Oracle::default());
    for revision in sampled() {
        let (mut refused, mut exact) = (0, 0);
        while refused < 1000 {
            let (
                union,
                Drawn {
                    mut value, sites, ..
                },
                decode,
            ) = call(revision, &mut rng);
            let in_params = |site: &&Site| {
                site.pointer.starts_with("/params") && !site.pointer.contains("putSchema")
            };
            let Some(site) = rng.choice(&sites).filter(in_params) else {
                continue;
            };
            let fault = damage(&mut value, site, &mut rng);
            let is_plain_fault = matches!(fault, Fault::Missing | Fault::WrongType)
                && !is_mended(union, &value, site, fault)
                && !is_kept(site);
            if !is_plain_fault || oracle.rejection(revision, union, &value).is_none() {
                continue;
            }
            let text = shuffled(&value, &mut rng);
            let error = decode(&text).expect_err(&text);
            let id = union.ends_with("Request").then(|| 7.into());
            assert_eq!(
                (error.code(), error.request_id()),
                (RpcError::INVALID_PARAMS, id.as_ref()),
                "{text}"
            );
            let is_answered = id.is_some() && union != "InputRequest";
            assert_eq!(error.needs_response(), is_answered, "{text}");
            assert!(
                points_at(error.path(), site) || is_tag(site),
                "{error}, not {}: {text}",
                site.pointer
            );
            refused += 1;
            exact += usize::from(error.path() == site.pointer);
        }
        assert!(exact > 960, "{}: {exact} exact paths", revision.name);
    }
}
