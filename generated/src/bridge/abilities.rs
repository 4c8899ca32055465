use super::tasks::Tasks;
use crate::protocol::capabilities::{self, Capabilities};
use crate::v2026_07_28::{ClientCapabilities, InputRequest, ProtocolVersion, RpcError};

/// What a request's capabilities say about input and tasks, small enough to keep for every call in flight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Abilities {
    roots: bool,
    elicitation: bool,
    form: bool,
    url: bool,
    sampling: bool,
    context: bool,
    tools: bool,
    pub tasks: bool,
}

impl Abilities {
    #[inline]
    pub fn of(declared: &ClientCapabilities) -> Self {
        let (elicitation, sampling) = (declared.elicitation.as_ref(), declared.sampling.as_ref());
        Self {
            roots: declared.roots.is_some(),
            elicitation: elicitation.is_some(),
            form: elicitation.is_some_and(|it| it.form.is_some()),
            url: elicitation.is_some_and(|it| it.url.is_some()),
            sampling: sampling.is_some(),
            context: sampling.is_some_and(|it| it.context.is_some()),
            tools: sampling.is_some_and(|it| it.tools.is_some()),
            tasks: Tasks::are_in(&declared.extensions),
        }
    }

    /// Lets `includeContext` pass undeclared. A client may ignore it, so it does no harm.
    pub fn with_context(self) -> Self {
        let context = true;
        Self { context, ..self }
    }

    /// The error is the one that `version` has for a request that was not declared.
    pub fn check<'r>(
        self,
        requests: impl IntoIterator<Item = &'r InputRequest>,
        version: &ProtocolVersion,
    ) -> Result<(), RpcError> {
        capabilities::check_client(&self, requests, version)
    }
}

impl Capabilities for Abilities {
    fn declares(&self, path: &[&str]) -> Option<bool> {
        match path {
            ["roots"] => Some(self.roots),
            ["elicitation"] => Some(self.elicitation),
            ["elicitation", "form"] => Some(self.form),
            ["elicitation", "url"] => Some(self.url),
            ["sampling"] => Some(self.sampling),
            ["sampling", "context"] => Some(self.context),
            ["sampling", "tools"] => Some(self.tools),
            _ => None,
        }
    }
}
