//! The log level that a request asks for.

use super::*;

impl RequestMetaObject {
    /// Whether the request asked for log messages of this level. Without a level it asked for none.
    #[inline]
    pub fn wants_log(&self, level: &LoggingLevel) -> bool {
        self.log_level.as_ref().is_some_and(|least| level >= least)
    }
}
