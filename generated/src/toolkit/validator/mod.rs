//! Checks arguments and results against a tool's schemas, with the `jsonschema` crate.

mod faults;
mod graph;
mod pattern;
mod remedy;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use jsonschema::{Draft, ValidationError};
use serde::Serialize;
use serde_json::Value;

use crate::json::{Coercion, JsonObject, Node};
use crate::message::{DecodeError, RpcError};
use crate::syntax::read::excerpt;
use faults::Fault;
use graph::Graph;
use pattern::cost;
use remedy::Remedy;

const ARGUMENTS: &str = "/params/arguments";
const OUTPUT: &str = "/structuredContent";

const TOO_LARGE: &str =
    "this does not fit the tool's schema, and is too large or too deep to say where";
const TOO_LONG: &str = "the texts are too long to be matched against the schema's patterns";

/// Each round mends all that is refused, and that can bring more to light, as JSON in a string does.
const MAX_ROUNDS: usize = 8;

/// Where not all errors can be listed, those outside the members that are larger than this can.
const LARGE_MEMBER: usize = 16 << 10;

/// A tool's schemas, compiled. `Tool::validator` makes one, to keep for all the tool's calls.
///
/// ```
/// # #[cfg(feature = "2026_07_28")] {
/// use mcp_wire::v2026_07_28::*;
/// use serde_json::json;
///
/// let title = json!({"type": "string", "minLength": 1});
/// let schema = json!({"type": "object", "properties": {"title": title}});
/// let validator = Tool::from_name_and_input_schema("add", schema).validator()?;
///
/// # let meta = RequestMetaObject::new(ClientCapabilities::new(), PROTOCOL_VERSION);
/// let call = CallToolRequestParams::new(meta, "add").with_arguments([("title", "")]);
/// let error = call.check_arguments(&validator).unwrap_err();
/// assert_eq!(error.message(), r#"/params/arguments/title: "" is shorter than 1 character"#);
/// # }
/// # Ok::<(), mcp_wire::DecodeError>(())
/// ```
///
/// It knows the drafts 4, 6, 7, 2019-09 and 2020-12, which is the default. It fetches no `$ref`,
/// and matches a `pattern` without backtracking. `docs/arguments.md` in the repository has its limits.
pub struct ToolValidator {
    input: Compiled,
    output: Option<Compiled>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Input,
    /// A client cannot mend a server's schema, so it goes without the checks that are optional.
    Output,
}

struct Compiled {
    validator: jsonschema::Validator,
    graph: Graph,
}

impl ToolValidator {
    pub(crate) fn new(tool: &impl Serialize) -> Result<Self, DecodeError> {
        let tool = JsonObject::from_serialize(tool).map_err(|error| unusable("", &error))?;
        let compile = |key: &str, role| {
            let compiled = tool.get(key).map(|it| Compiled::new(it.into(), role));
            (compiled.transpose()).map_err(|error| error.below(&format!("/{key}")))
        };
        let input = compile("inputSchema", Role::Input)?;
        Ok(Self {
            input: input.ok_or_else(|| unusable("/inputSchema", &"there is none"))?,
            output: compile("outputSchema", Role::Output)?,
        })
    }

    /// Gives the arguments as they fit, if that took an edit.
    pub(crate) fn check_arguments(
        &self,
        arguments: Option<&JsonObject>,
        coercion: Coercion,
    ) -> Result<Option<JsonObject>, DecodeError> {
        let given = arguments.map_or("{}".into(), JsonObject::to_json);
        let (mut json, mut dropped) = (Cow::Borrowed(&*given), BTreeMap::new());
        let mut nulls = Vec::new();
        for round in 1.. {
            let mut value = Node::new(&json).into_value();
            nulls.iter().for_each(|it: &String| remove(&mut value, it));
            let (faults, is_matched) =
                cost::bounded(json.len(), || self.input.faults(&mut value, Some(coercion)));
            let faults = match faults {
                _ if !is_matched => return Err(refusal(ARGUMENTS, TOO_LONG)),
                Some(faults) if faults.is_empty() => break,
                Some(faults) => faults,
                None => return Err(refusal(ARGUMENTS, TOO_LARGE)),
            };
            let (mendable, mut lasting): (Vec<Fault>, _) =
                (faults.into_iter()).partition(|it| it.remedy.is_some() && round < MAX_ROUNDS);
            if mendable.is_empty() {
                // A required member that was left out is wrong, and not missing.
                for fault in &mut lasting {
                    if let Some(refusal) = dropped.remove(&fault.path) {
                        *fault = refusal;
                    }
                }
                return Err(faults::error(ARGUMENTS, &lasting));
            }
            if let Some(mended) = remedy::apply(&json, &mendable) {
                json = mended.into();
            }
            for fault in mendable {
                match fault.remedy {
                    Some(Remedy::Overlook) => nulls.push(fault.path.clone()),
                    Some(Remedy::Drop) => {}
                    _ => continue,
                }
                dropped.insert(fault.path.clone(), fault);
            }
        }
        Ok(matches!(json, Cow::Owned(_)).then(|| JsonObject::from_compact(json)))
    }

    pub(crate) fn check_output(&self, content: Option<&str>) -> Result<(), DecodeError> {
        let Some(output) = &self.output else {
            return Ok(());
        };
        let Some(content) = content else {
            let reason = "expected this member, as the tool has an output schema, found none";
            return Err(refusal(OUTPUT, reason));
        };
        let mut value = Node::new(content).into_value();
        match cost::bounded(content.len(), || output.faults(&mut value, None)).0 {
            Some(faults) if faults.is_empty() => Ok(()),
            Some(faults) => Err(faults::error(OUTPUT, &faults)),
            None => Err(refusal(OUTPUT, TOO_LARGE)),
        }
    }
}

impl Compiled {
    fn new(mut schema: Value, role: Role) -> Result<Self, DecodeError> {
        if Draft::default().detect(&schema) == Draft::Unknown {
            let reason =
                "this dialect is not supported; the drafts 4, 6, 7, 2019-09 and 2020-12 are";
            return Err(unusable("/$schema", &reason));
        }
        let (graph, patterns) = Graph::of(&schema).map_err(|reason| unusable("", &reason))?;
        pattern::alias(&mut schema);
        let mut options = pattern::options(patterns).should_validate_formats(role == Role::Input);
        for name in ["pattern", pattern::ALIAS] {
            options =
                options.with_keyword(name, move |_, it, _| pattern::keyword(it, role, patterns));
        }
        let refuse = |error: ValidationError<'_>| {
            unusable(error.instance_path().as_str().trim_end(), &error)
        };
        let validator = options.build(&schema).map_err(refuse)?;
        Ok(Self { validator, graph })
    }

    /// `None` if there are some, and it would cost too much to list any. `value` may lose members.
    fn faults(&self, value: &mut Value, mending: Option<Coercion>) -> Option<Vec<Fault>> {
        if self.validator.is_valid(value) {
            return Some(Vec::new());
        }
        if let Some(faults) = self.list(value, mending) {
            return Some(faults);
        }
        if mending.is_some() {
            let mut plain = value.clone();
            remove_nulls(&mut plain, &self.graph.has_property());
            if self.validator.is_valid(&plain) {
                return Some(Vec::new());
            }
        }
        (value.as_object_mut()?).retain(|_, member| graph::bulk(member) <= LARGE_MEMBER);
        let mut faults = self.list(value, mending)?;
        faults.retain(|it| !it.is_missing() || it.path.matches('/').count() > 1);
        Some(faults).filter(|it| !it.is_empty())
    }

    fn list(&self, value: &Value, mending: Option<Coercion>) -> Option<Vec<Fault>> {
        let errors =
            (self.graph.is_affordable(value)).then(|| self.validator.iter_errors(value))?;
        let mut faults = Vec::from_iter(errors.flat_map(|it| faults::of(&it, mending)));
        faults.dedup_by(|fault, earlier| fault.repeats(earlier));
        Some(faults).filter(|it| !it.is_empty())
    }
}

/// The schemas are a server's, so the fault is never in a request.
fn unusable(path: &str, reason: &dyn fmt::Display) -> DecodeError {
    let reason = format!(
        "the schema cannot be used: {}",
        excerpt(&reason.to_string(), 240)
    );
    DecodeError::new(RpcError::INTERNAL_ERROR, path.to_owned(), &reason)
}

fn refusal(path: &str, reason: &str) -> DecodeError {
    DecodeError::new(RpcError::INVALID_PARAMS, path.to_owned(), reason)
}

fn remove(value: &mut Value, pointer: &str) {
    if let Some((parent, key)) = pointer.rsplit_once('/') {
        if let Some(Value::Object(members)) = value.pointer_mut(parent) {
            members.remove(&key.replace("~1", "/").replace("~0", "~"));
        }
    }
}

fn remove_nulls(value: &mut Value, is_property: &dyn Fn(&str) -> bool) {
    match value {
        Value::Array(elements) => elements
            .iter_mut()
            .for_each(|it| remove_nulls(it, is_property)),
        Value::Object(members) => members.retain(|name, member| {
            remove_nulls(member, is_property);
            !(member.is_null() && is_property(name))
        }),
        _ => {}
    }
}

impl fmt::Debug for ToolValidator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ToolValidator")
            .finish_non_exhaustive()
    }
}
