use std::sync::Arc;

/// Who sent a request, as you have found out, with any context of your own.
///
/// The endpoint gives it back with each event. A clone is cheap.
#[derive(Debug)]
pub struct Caller<C = ()>(Arc<(String, C)>);

impl<C> Caller<C> {
    /// `name` must be this user's alone, and stay the same when their token is renewed: a legacy
    /// session serves only the name that opened it. It is never sent to a client.
    pub fn new(name: impl Into<String>, context: C) -> Self {
        Self(Arc::new((name.into(), context)))
    }

    /// The name. You can pass it to `seal_state`, to bind a request's state to this caller.
    pub fn name(&self) -> &str {
        &self.0.0
    }

    /// What you passed in with it, such as the token's scopes.
    pub fn context(&self) -> &C {
        &self.0.1
    }
}

impl Caller {
    /// For a server without users. Its name is empty, so whoever has a session's id has that session.
    pub fn anonymous() -> Self {
        Self::new("", ())
    }
}

impl<C> Clone for Caller<C> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}
