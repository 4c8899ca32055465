//! The table of tools.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures_util::future::{self, BoxFuture, FutureExt};
use mcp_wire::http::ParamHeaders;
use mcp_wire::v2026_07_28::*;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::context::ServedCall;
use super::handlers::Handler;
use super::output::Output;
use super::private::Private;
use super::{Context, RegistrationError, ToolContext, ToolOutput};
use crate::runtime::lock;

/// What names a tool: a string, or a [`Tool`] with more to say, such as
/// `Tool::for_input::<Search>("search").with_title("Search the notes")`.
///
/// A `Tool` is listed as you give it, so make it from the type that your function takes. If it has no
/// output schema, it gets that of a [`Json`](super::Json) output. For a schema that is known only at run
/// time, take the arguments as a [`JsonObject`].
///
/// This trait cannot be implemented outside this crate.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot name a tool",
    note = "give a `&str`, a `String` or a `Tool`. For a `&String`, use `as_str()`"
)]
pub trait IntoTool: Naming {}

impl<T: Naming> IntoTool for T {}

pub trait Naming {
    fn into_tool<A: JsonSchema>(self, _: Private) -> Tool;
}

impl Naming for &str {
    fn into_tool<A: JsonSchema>(self, _: Private) -> Tool {
        Tool::for_input::<A>(self)
    }
}

impl Naming for String {
    fn into_tool<A: JsonSchema>(self, _: Private) -> Tool {
        Tool::for_input::<A>(self)
    }
}

impl Naming for Tool {
    fn into_tool<A: JsonSchema>(self, _: Private) -> Tool {
        self
    }
}

type Running = BoxFuture<'static, Result<ResultFromServer, RpcError>>;

/// How a server reads its tools' arguments.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub is_lenient: bool,
    #[cfg(feature = "validate_tools")]
    pub validates: bool,
}

pub(super) struct Entry {
    pub tool: Tool,
    run: Handler<(CallToolRequestParams, Reading), ResultFromServer>,
    reading: Reading,
    #[cfg(feature = "validate_tools")]
    validator: Option<Arc<ToolValidator>>,
}

impl Entry {
    pub fn new<S, A, R>(
        tool: impl IntoTool,
        state: &Arc<S>,
        run: impl Fn(A, ToolContext<S>) -> R + Send + Sync + 'static,
    ) -> Self
    where
        S: Send + Sync + 'static,
        A: DeserializeOwned + JsonSchema + 'static,
        R: Future<Output: ToolOutput> + Send + 'static,
    {
        let state = Arc::clone(state);
        Self {
            tool: R::Output::describe(tool.into_tool::<A>(Private(())), Private(())),
            run: Box::new(move |(params, reading), call| {
                let arguments = match reading.is_lenient {
                    true => params.parse_arguments_leniently(),
                    false => params.parse_arguments(),
                };
                match arguments {
                    Ok(arguments) => {
                        let context = ToolContext::new(Context::new(call, &state), params);
                        let running = run(arguments, context);
                        running.map(|it| it.into_outcome(Private(()))).boxed()
                    }
                    Err(mistake) => refuse(&mistake),
                }
            }),
            reading: Reading::default(),
            #[cfg(feature = "validate_tools")]
            validator: None,
        }
    }

    pub fn call(&self, params: CallToolRequestParams, call: ServedCall) -> Running {
        #[cfg(feature = "validate_tools")]
        if let Some(validator) = &self.validator {
            return self.call_validated(Arc::clone(validator), params, call);
        }
        (self.run)((params, self.reading), call)
    }

    #[cfg(feature = "validate_tools")]
    fn call_validated(
        &self,
        validator: Arc<ToolValidator>,
        mut params: CallToolRequestParams,
        call: ServedCall,
    ) -> Running {
        let checked = match self.reading.is_lenient {
            true => params.mend_arguments(&validator),
            false => params.check_arguments(&validator),
        };
        if let Err(mistake) = checked {
            return refuse(&mistake);
        }
        let running = (self.run)((params, self.reading), call);
        Box::pin(async move {
            let outcome = running.await?;
            let result = outcome.as_call_tool_result();
            if let Some(Err(misfit)) = result.map(|it| it.check_output(&validator)) {
                tracing::error!(%misfit, "the tool's result does not fit its output schema");
                let reason = "The tool's result does not fit its output schema";
                return Err(RpcError::internal_error().with_message(reason));
            }
            Ok(outcome)
        })
    }
}

/// The specification makes this the tool's own failure, for the model to see.
fn refuse(mistake: &DecodeError) -> Running {
    future::ok(CallToolResult::from_error(mistake).into()).boxed()
}

pub(super) struct Tools {
    reading: Reading,
    table: Mutex<Table>,
}

#[derive(Default)]
struct Table {
    /// In the order that they were added.
    listed: Vec<Arc<Entry>>,
    by_name: HashMap<String, Arc<Entry>>,
}

impl Tools {
    pub fn of(entries: Vec<Entry>, reading: Reading) -> Result<Self, RegistrationError> {
        let table = Mutex::default();
        let tools = Self { reading, table };
        for entry in entries {
            if let Some(twin) = tools.insert(entry)? {
                return Err(RegistrationError::of_tool(
                    &twin.tool.name,
                    "two have this name",
                ));
            }
        }
        Ok(tools)
    }

    /// Gives the tool whose place it takes.
    pub fn insert(&self, mut entry: Entry) -> Result<Option<Arc<Entry>>, RegistrationError> {
        let name = entry.tool.name.clone();
        if let Err(fault) = ParamHeaders::from_input_schema(&entry.tool.input_schema) {
            return Err(RegistrationError::of_tool(&name, fault));
        }
        entry.reading = self.reading;
        #[cfg(feature = "validate_tools")]
        if self.reading.validates {
            let compiled = entry.tool.validator().map(Arc::new);
            entry.validator = Some(compiled.map_err(|it| RegistrationError::of_tool(&name, it))?);
        }
        let entry = Arc::new(entry);
        let mut table = lock(&self.table);
        match table.listed.iter_mut().find(|it| it.tool.name == name) {
            Some(place) => *place = Arc::clone(&entry),
            None => table.listed.push(Arc::clone(&entry)),
        }
        Ok(table.by_name.insert(name, entry))
    }

    pub fn remove(&self, name: &str) -> bool {
        let mut table = lock(&self.table);
        table.listed.retain(|it| it.tool.name != name);
        let removed = table.by_name.remove(name);
        // What its handler holds is dropped outside the lock.
        drop(table);
        removed.is_some()
    }

    pub fn get(&self, name: &str) -> Option<Arc<Entry>> {
        lock(&self.table).by_name.get(name).cloned()
    }

    pub fn list(&self) -> Vec<Tool> {
        Vec::from_iter(lock(&self.table).listed.iter().map(|it| it.tool.clone()))
    }
}
