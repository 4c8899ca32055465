//! Rounds of input: the result that asks, and the retry that answers.

use super::*;
use crate::protocol::capabilities;

impl InputRequiredResult {
    /// Adds a request, whose answer will come back under `key`.
    #[must_use]
    pub fn with_input_request(
        mut self,
        key: impl Into<String>,
        request: impl Into<InputRequest>,
    ) -> Self {
        self.input_requests
            .get_or_insert_default()
            .insert(key, request);
        self
    }

    /// Each request with its key.
    #[inline]
    pub fn requests(&self) -> impl Iterator<Item = (&str, &InputRequest)> {
        self.input_requests.iter().flatten()
    }
}

impl ClientCapabilities {
    /// Checks that a client with these capabilities can be sent every request in `result`.
    ///
    /// # Errors
    ///
    /// -32021 with all that is missing.
    #[inline]
    pub fn check_input_required(&self, result: &InputRequiredResult) -> Result<(), RpcError> {
        let requests = result.requests().map(|(_, request)| request);
        capabilities::check_client(self, requests, &PROTOCOL_VERSION)
    }
}

macro_rules! implement {
    ($($params:ident),*) => {$(
        impl $params {
            /// The params to send again, under a new id: these, with `responses` and exactly the
            /// state that `required` carried. Nothing is left of an earlier round.
            #[must_use]
            pub fn retry(mut self, required: &InputRequiredResult, responses: impl Into<InputResponses>) -> Self {
                self.input_responses = Some(responses.into()).filter(|responses| !responses.is_empty());
                self.request_state.clone_from(&required.request_state);
                self
            }

            /// A copy of the answer under `key`, if there is one.
            ///
            /// # Errors
            ///
            /// -32602, if it answers another kind of request.
            pub fn input_response<T>(&self, key: &str) -> Result<Option<T>, RpcError>
            where
                T: TryFrom<InputResponse, Error = RpcError>,
            {
                let response = self.input_responses.as_ref().and_then(|responses| responses.get(key));
                response.cloned().map(T::try_from).transpose().map_err(|error| {
                    let mut path = "/params/inputResponses".to_owned();
                    $crate::syntax::read::push_segment(&mut path, key);
                    DecodeError::new(RpcError::INVALID_PARAMS, path, &error.message).into()
                })
            }
        }
    )*};
}

pub(crate) use implement;
