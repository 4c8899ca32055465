//! Request state that is bound to its request.
#![cfg(feature = "seal")]

use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::*;
use crate::toolkit::seal::Binding;

macro_rules! sealed_state {
    ($request:ident, $params:ident, $target:ident, $arguments:expr) => {
        impl $params {
            fn binding<'a>(&'a self, caller: &'a str) -> Binding<'a> {
                let arguments: fn(&Self) -> JsonObject = $arguments;
                Binding {
                    caller,
                    method: $request::METHOD,
                    target: &self.$target,
                    arguments: arguments(self),
                }
            }

            /// `state` as the `request_state` of an [`InputRequiredResult`] that answers this
            /// request. The client can read it. See [`StateKey`].
            ///
            /// `caller` is who your transport authenticated, and not what the client says of
            /// itself. With one user, as on stdio, any constant will do.
            ///
            /// # Errors
            ///
            /// As for [`JsonValue::from_serialize`].
            pub fn seal_state(
                &self,
                key: &StateKey,
                caller: &str,
                expiry: SystemTime,
                state: &impl Serialize,
            ) -> serde_json::Result<String> {
                key.seal(&self.binding(caller), expiry, state)
            }

            /// The state that [`Self::seal_state`] sealed, or `None` if this request brings none.
            ///
            /// # Errors
            ///
            /// -32602, if it was altered, is from another request, caller or key, has expired by
            /// `now`, or is no `T`.
            pub fn open_state<T: DeserializeOwned>(
                &self,
                key: &StateKey,
                caller: &str,
                now: SystemTime,
            ) -> Result<Option<T>, DecodeError> {
                let sealed = self.request_state.as_deref();
                sealed
                    .map(|sealed| key.open(&self.binding(caller), now, sealed))
                    .transpose()
            }
        }
    };
}

sealed_state!(CallToolRequest, CallToolRequestParams, name, |params| {
    params.arguments.clone().unwrap_or_default()
});
sealed_state!(GetPromptRequest, GetPromptRequestParams, name, |params| {
    params.arguments.clone().into_iter().flatten().collect()
});
sealed_state!(ReadResourceRequest, ReadResourceRequestParams, uri, |_| {
    JsonObject::new()
});
