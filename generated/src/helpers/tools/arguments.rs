//! A tool's typed arguments.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::*;
use crate::json::Coercion;
use crate::{message, toolkit};

const PATH: &str = "/params/arguments";

impl CallToolRequestParams {
    /// Sets [`Self::arguments`], from pairs, a [`JsonObject`] or `json!({…})`.
    ///
    /// `null` is no arguments. Any other value that is no object goes to `extra`, so that it is
    /// sent as it is and [`Validate`] reports it.
    #[must_use]
    pub fn with_arguments(mut self, arguments: impl IntoArguments<JsonObject>) -> Self {
        self.arguments = toolkit::place_arguments(arguments, &mut self.extra);
        self
    }

    /// Parses the arguments into a type of your own. No arguments count as `{}`, and a `null` that
    /// a field cannot hold counts as absent.
    ///
    /// # Errors
    ///
    /// If they do not fit, with the member's path. The specification asks a server to report this
    /// as the tool's own failure, for the model to see: use `CallToolResult::from_error`.
    pub fn parse_arguments<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        message::parse_object(self.arguments.as_ref(), PATH)
    }

    /// [`Self::parse_arguments`], but where the type needs it a string may stand for a number, a
    /// `bool`, or a list or object as JSON text, as models often send them. What they write for
    /// "nothing", such as `""` or `"None"`, is absent for a field that cannot hold it.
    ///
    /// Only what the type refuses is mended, so a `String` or a free-form value stays as it came.
    ///
    /// # Errors
    ///
    /// As for [`Self::parse_arguments`].
    pub fn parse_arguments_leniently<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        let none = JsonObject::new();
        let json = self.arguments.as_ref().unwrap_or(&none).to_json();
        message::parse_leniently(&json, PATH, Coercion::Strings)
    }

    /// The error for a server that has no tool of this name.
    pub fn unknown_tool(&self) -> RpcError {
        let name = crate::syntax::read::excerpt(&self.name, 128);
        RpcError::invalid_params().with_message(format!("Unknown tool: {name}"))
    }

    /// Sets the arguments from a type of your own.
    ///
    /// # Errors
    ///
    /// As for [`JsonObject::from_serialize`].
    pub fn try_with_arguments(self, arguments: &impl Serialize) -> serde_json::Result<Self> {
        Ok(self.with_arguments(JsonObject::from_serialize(arguments)?))
    }
}
