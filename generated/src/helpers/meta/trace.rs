//! W3C trace context in a request's `_meta`.

use std::borrow::Cow;

use super::*;

macro_rules! trace_members {
    ($($key:ident, $setter:ident;)*) => {
        impl RequestMetaObject {$(
            #[doc = concat!("The `", stringify!($key), "` of the W3C trace context.")]
            #[inline]
            pub fn $key(&self) -> Option<Cow<'_, str>> {
                self.extra.get(stringify!($key))?.as_str()
            }

            #[doc = concat!("Sets [`Self::", stringify!($key), "`].")]
            #[must_use]
            pub fn $setter(mut self, $key: impl Into<String>) -> Self {
                self.extra.insert(stringify!($key), $key.into());
                self
            }
        )*}
    };
}

trace_members! {
    traceparent, with_traceparent;
    tracestate, with_tracestate;
    baggage, with_baggage;
}
