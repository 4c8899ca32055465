//! The table of tools.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures_util::future::{self, FutureExt};
use mcp_wire::http::ParamHeaders;
use mcp_wire::v2026_07_28::*;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::handlers::Handler;
use super::output::Output;
use super::{Context, RegistrationError, ToolContext, ToolOutput};
use crate::runtime::lock;

/// What names a tool: a string, or a [`Tool`] with more to say, such as
/// `Tool::for_input::<Search>("search").with_title("Search the notes")`.
///
/// A `Tool` is listed as it is, but for an output schema that it lacks, so make it from the type that the
/// function takes. For a schema that is known only
/// at run time, take the arguments as a [`JsonObject`]. It cannot be implemented outside this crate.
pub trait IntoTool: Naming {}

impl<T: Naming> IntoTool for T {}

pub trait Naming {
    fn into_tool<A: JsonSchema>(self) -> Tool;
}

impl Naming for &str {
    fn into_tool<A: JsonSchema>(self) -> Tool {
        Tool::for_input::<A>(self)
    }
}

impl Naming for String {
    fn into_tool<A: JsonSchema>(self) -> Tool {
        Tool::for_input::<A>(self)
    }
}

impl Naming for Tool {
    fn into_tool<A: JsonSchema>(self) -> Tool {
        self
    }
}

pub(super) struct Entry {
    pub tool: Tool,
    pub run: Handler<CallToolRequestParams, ResultFromServer>,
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
            tool: R::Output::describe(tool.into_tool::<A>()),
            run: Box::new(move |params, call| match params.parse_arguments() {
                Ok(arguments) => {
                    let context = ToolContext::new(Context::new(call, &state), params);
                    run(arguments, context).map(Output::into_outcome).boxed()
                }
                Err(mistake) => future::ok(CallToolResult::from_error(&mistake).into()).boxed(),
            }),
        }
    }
}

#[derive(Default)]
pub(super) struct Tools(Mutex<Table>);

#[derive(Default)]
struct Table {
    /// In the order that they were added.
    listed: Vec<Arc<Entry>>,
    by_name: HashMap<String, Arc<Entry>>,
}

impl Tools {
    pub fn of(entries: Vec<Entry>) -> Result<Self, RegistrationError> {
        let tools = Self::default();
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
    pub fn insert(&self, entry: Entry) -> Result<Option<Arc<Entry>>, RegistrationError> {
        let (name, entry) = (entry.tool.name.clone(), Arc::new(entry));
        if let Err(fault) = ParamHeaders::from_input_schema(&entry.tool.input_schema) {
            return Err(RegistrationError::of_tool(&name, fault));
        }
        let mut table = lock(&self.0);
        match table.listed.iter_mut().find(|it| it.tool.name == name) {
            Some(place) => *place = Arc::clone(&entry),
            None => table.listed.push(Arc::clone(&entry)),
        }
        Ok(table.by_name.insert(name, entry))
    }

    pub fn remove(&self, name: &str) -> bool {
        let mut table = lock(&self.0);
        table.listed.retain(|it| it.tool.name != name);
        let removed = table.by_name.remove(name);
        // What its handler holds is dropped outside the lock.
        drop(table);
        removed.is_some()
    }

    pub fn get(&self, name: &str) -> Option<Arc<Entry>> {
        lock(&self.0).by_name.get(name).cloned()
    }

    pub fn list(&self) -> Vec<Tool> {
        Vec::from_iter(lock(&self.0).listed.iter().map(|it| it.tool.clone()))
    }
}
