//! A message in the revision that a peer turns out to speak.

use super::{ConvertError, Converted, Convertible, convert, error, to_json};
use crate::message::ProtocolVersion;
use crate::syntax::read::excerpt;

pub type Encoded = Result<Converted<String>, ConvertError>;

/// The family of one sender's whole messages, which every revision has.
pub trait MessageFamily {
    /// `None` unless `version` is enabled.
    fn encode<M: Convertible<Family = Self>>(
        message: &M,
        version: &ProtocolVersion,
    ) -> Option<Encoded>;
}

pub fn encode_as<A: Convertible, B: Convertible>(message: &A) -> Encoded {
    let (value, dropped) = if A::VERSION == B::VERSION {
        (to_json(message)?, Vec::new())
    } else {
        let converted = convert::<A, B>(message, None)?;
        (to_json(&converted.value)?, converted.dropped)
    };
    Ok(Converted { value, dropped })
}

impl ProtocolVersion {
    /// Any revision's `ClientMessage` or `ServerMessage` as one line of this revision's JSON.
    ///
    /// This is [`ConvertTo`](crate::ConvertTo) for a target that is known only at run time. Like
    /// that, it needs two revisions' features.
    ///
    /// ```
    /// # #[cfg(all(feature = "2026_07_28", feature = "2025_06_18"))] {
    /// use mcp_wire::v2026_07_28::*;
    ///
    /// let message = ServerMessage::response(1, ListToolsResult::new([]));
    /// let line = ProtocolVersion::from("2025-06-18").encode(&message)?.value;
    /// assert_eq!(line, r#"{"jsonrpc":"2.0","id":1,"result":{"tools":[]}}"#);
    /// # }
    /// # Ok::<(), mcp_wire::ConvertError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If this revision is not enabled, or something in `message` cannot be said in it.
    pub fn encode<M>(&self, message: &M) -> Result<Converted<String>, ConvertError>
    where
        M: Convertible<Family: MessageFamily>,
    {
        M::Family::encode(message, self).unwrap_or_else(|| {
            let reason = format!("the revision {} is not enabled", excerpt(self.as_str(), 40));
            Err(error(String::new(), &reason))
        })
    }
}
