//! Request state that is bound to its request.

macro_rules! implement {
    ($($params:ident),*) => {$(
        #[cfg(feature = "seal")]
        impl $params {
            fn binding<'a>(&self, caller: &'a str) -> $crate::toolkit::seal::Binding<'a> {
                let $crate::protocol::Subject { method, target, arguments } = self.subject();
                $crate::toolkit::seal::Binding { caller, method, target, arguments }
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
                expiry: std::time::SystemTime,
                state: &impl serde::Serialize,
            ) -> serde_json::Result<String> {
                key.seal(&self.binding(caller), expiry, state)
            }

            /// The state that [`Self::seal_state`] sealed, or `None` if this request brings none.
            ///
            /// # Errors
            ///
            /// -32602, if it was altered, is from another request, caller or key, has expired by
            /// `now`, or is no `T`.
            pub fn open_state<T: serde::de::DeserializeOwned>(
                &self,
                key: &StateKey,
                caller: &str,
                now: std::time::SystemTime,
            ) -> Result<Option<T>, DecodeError> {
                let sealed = self.request_state.as_deref();
                sealed
                    .map(|sealed| key.open(&self.binding(caller), now, sealed))
                    .transpose()
            }
        }
    )*};
}

pub(crate) use implement;
