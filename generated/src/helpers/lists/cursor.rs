//! A cursor that may be absent.

macro_rules! implement {
    ($($owner:ident),*) => {$(
        impl $owner {
            /// Sets [`Self::cursor`]. `None` asks for the first page.
            #[must_use]
            #[inline]
            pub fn with_optional_cursor(mut self, cursor: Option<String>) -> Self {
                self.cursor = cursor;
                self
            }
        }
    )*};
}

pub(crate) use implement;
