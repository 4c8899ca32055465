//! A next cursor that may be absent.

macro_rules! implement {
    ($($owner:ident),*) => {$(
        impl $owner {
            /// Sets [`Self::next_cursor`]. `None` makes this the last page.
            #[must_use]
            #[inline]
            pub fn with_optional_next_cursor(mut self, next_cursor: Option<String>) -> Self {
                self.next_cursor = next_cursor;
                self
            }
        }
    )*};
}

pub(crate) use implement;
