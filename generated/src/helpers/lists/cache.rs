//! Cache hints as a `Duration`.

macro_rules! implement {
    ($($result:ident),*) => {$(
        impl $result {
            /// How long the result stays fresh.
            #[inline]
            pub fn ttl(&self) -> std::time::Duration {
                std::time::Duration::from_millis(self.ttl_ms)
            }

            /// Sets [`Self::ttl_ms`], rounding down.
            #[must_use]
            #[inline]
            pub fn with_ttl(self, ttl: std::time::Duration) -> Self {
                self.with_ttl_ms(ttl.as_millis().try_into().unwrap_or(u64::MAX))
            }
        }
    )*};
}

pub(crate) use implement;
