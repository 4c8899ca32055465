use crate::json::JsonObject;
use crate::message::RpcError;
use crate::v2026_07_28::{
    ClientCapabilities, ClientElicitation, ClientSampling, InputRequest, InputRequiredResult,
};

/// What a request's capabilities say about input, small enough to keep for every call in flight.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Abilities {
    roots: bool,
    /// Its `form` and `url`.
    elicitation: Option<(bool, bool)>,
    /// Its `context` and `tools`.
    sampling: Option<(bool, bool)>,
}

impl Abilities {
    #[inline]
    pub fn of(capabilities: &ClientCapabilities) -> Self {
        let (elicitation, sampling) = (&capabilities.elicitation, &capabilities.sampling);
        Self {
            roots: capabilities.roots.is_some(),
            elicitation: (elicitation.as_ref()).map(|it| (it.form.is_some(), it.url.is_some())),
            sampling: (sampling.as_ref()).map(|it| (it.context.is_some(), it.tools.is_some())),
        }
    }

    pub fn check(self, required: &InputRequiredResult) -> Result<(), RpcError> {
        self.capabilities().check_input_required(required)
    }

    pub fn allow(self, request: &InputRequest) -> bool {
        self.capabilities().check_request(request).is_ok()
    }

    fn capabilities(self) -> ClientCapabilities {
        let declared = |flag: bool| flag.then(JsonObject::new);
        ClientCapabilities {
            roots: declared(self.roots),
            elicitation: self.elicitation.map(|(form, url)| ClientElicitation {
                form: declared(form),
                url: declared(url),
                ..ClientElicitation::new()
            }),
            sampling: self.sampling.map(|(context, tools)| ClientSampling {
                context: declared(context),
                tools: declared(tools),
                ..ClientSampling::new()
            }),
            ..ClientCapabilities::new()
        }
    }
}
