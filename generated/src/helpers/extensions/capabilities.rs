//! Declares an extension, and asks whether a peer has.

use super::*;
use crate::message::{self, payload};
use crate::syntax::read::push_segment;

macro_rules! declares_extensions {
    ($($capabilities:ident),*) => {$(
        impl $capabilities {
            /// Declares the extension that these are the settings of.
            #[must_use]
            pub fn with_extension<T: ExtensionCapability>(mut self, settings: T) -> Self {
                let extensions = self.extensions.get_or_insert_default();
                extensions.insert(T::ID, payload::members_of(&settings));
                self
            }

            /// Whether the extension is declared, whatever its settings.
            pub fn has_extension<T: ExtensionCapability>(&self) -> bool {
                self.extensions.as_ref().is_some_and(|all| all.contains_key(T::ID))
            }

            /// The extension's settings, if it is declared.
            ///
            /// # Errors
            ///
            /// If they do not fit. The error's path starts at these capabilities.
            pub fn extension<T: ExtensionCapability>(&self) -> Result<Option<T>, DecodeError> {
                let settings = self.extensions.as_ref().and_then(|all| all.get(T::ID));
                let mut path = "/extensions".to_owned();
                push_segment(&mut path, T::ID);
                settings.map(|settings| message::parse_object(Some(settings), &path)).transpose()
            }
        }
    )*};
}

declares_extensions!(ClientCapabilities, ServerCapabilities);

impl ClientCapabilities {
    /// Checks that the client has declared the extension.
    ///
    /// # Errors
    ///
    /// -32021, with the extension as what is missing.
    pub fn check_extension<T: ExtensionCapability>(&self) -> Result<(), RpcError> {
        if self.has_extension::<T>() {
            return Ok(());
        }
        let required = Self::new().with_extensions([(T::ID, JsonObject::new())]);
        Err(RpcError::missing_capabilities(&required))
    }
}

impl ServerCapabilities {
    /// Checks that the server has declared the extension.
    ///
    /// # Errors
    ///
    /// -32601, naming the extension.
    pub fn check_extension<T: ExtensionCapability>(&self) -> Result<(), RpcError> {
        if self.has_extension::<T>() {
            return Ok(());
        }
        let error = RpcError::method_not_found();
        let message = format!(
            "{}: the extension `{}` was not declared",
            error.message,
            T::ID
        );
        Err(error.with_message(message))
    }
}
