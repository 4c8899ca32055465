//! A prompt's typed arguments.

use serde::de::DeserializeOwned;

use super::*;
use crate::toolkit;

impl GetPromptRequestParams {
    /// Sets [`Self::arguments`], from pairs or `json!({…})`. A member that is no string becomes
    /// its JSON text, and one that is `null` is left out.
    ///
    /// `null` is no arguments. Any other value that is no object goes to `extra`, so that it is
    /// sent as it is and [`Validate`] reports it.
    #[must_use]
    pub fn with_arguments(mut self, arguments: impl IntoArguments<JsonMap<String>>) -> Self {
        self.arguments = toolkit::place_arguments(arguments, &mut self.extra);
        self
    }

    /// Parses the arguments into a type of your own. They are all strings, so `"20"` fits a
    /// number, `"true"` a `bool`, and JSON text a list or a struct. An empty one that does not fit
    /// counts as absent.
    ///
    /// # Errors
    ///
    /// -32602 with the member's path, if they do not fit.
    pub fn parse_arguments<T: DeserializeOwned>(&self) -> Result<T, DecodeError> {
        let none = JsonMap::new();
        toolkit::parse_strings(
            self.arguments.as_ref().unwrap_or(&none),
            "/params/arguments",
        )
    }
}

#[cfg(feature = "schemars")]
impl Prompt {
    /// A prompt whose arguments are the fields of the struct `T`, with the doc comments as descriptions.
    pub fn for_input<T: schemars::JsonSchema + DeserializeOwned>(name: impl Into<String>) -> Self {
        let fields = toolkit::schemas::Fields::of::<T>();
        let arguments = fields.all.iter().map(|field| {
            let mut argument = PromptArgument::new(&field.name).with_required(field.is_required);
            argument.description = field.text("description").map(str::to_owned);
            argument
        });
        let mut prompt = Self::new(name).with_arguments(Vec::from_iter(arguments));
        prompt.description = fields.description;
        prompt
    }
}
