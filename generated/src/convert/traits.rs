//! The bounds that generic code needs.

use super::tables::{Sender, Sent};
use super::{ConvertError, ConvertTo, Converted, Converter, family};
use crate::message::{Decode, ProtocolVersion};
use crate::shape::Shaped;

/// A type that converts to the types of its family in any revision, or a reference to one.
///
/// It cannot be implemented outside this crate. A target also needs [`Decode`].
///
/// ```
/// # #[cfg(all(feature = "2026_07_28", feature = "2025_06_18"))] {
/// use mcp_wire::{ConvertError, ConvertTo, Convertible, family, v2025_06_18 as old, v2026_07_28 as new};
///
/// fn name_of(tool: &impl Convertible<Family = family::Tool>) -> Result<String, ConvertError> {
///     let tool: new::Tool = tool.convert()?.value;
///     Ok(tool.name)
/// }
///
/// let tool: old::Tool = mcp_wire::Decode::from_json(r#"{"name":"add"}"#)?;
/// assert_eq!(name_of(&tool)?, "add");
/// # }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Convertible: Shaped {
    /// One of the markers in [`family`].
    type Family;

    /// The type's revision.
    const VERSION: ProtocolVersion;

    /// Set for whole messages.
    #[doc(hidden)]
    const SENDER: Option<Sender> = None;
}

impl<A: Convertible> Convertible for &A {
    type Family = A::Family;
    const VERSION: ProtocolVersion = A::VERSION;
    const SENDER: Option<Sender> = A::SENDER;
}

impl<A: Convertible, B: Convertible<Family = A::Family> + Decode> ConvertTo<B> for A {
    fn convert(self) -> Result<Converted<B>, ConvertError> {
        Ok(Converter::exact().convert(&self)?.into_converted())
    }
}

/// The family of one sender's whole messages: [`family::ClientMessage`] or [`family::ServerMessage`].
///
/// It cannot be implemented outside this crate.
///
/// ```
/// use mcp_wire::{ConvertError, Convertible, MessageFamily, ProtocolVersion};
///
/// fn line_for<M>(peer: &ProtocolVersion, message: &M) -> Result<String, ConvertError>
/// where
///     M: Convertible<Family: MessageFamily>,
/// {
///     Ok(peer.encode(message)?.value + "\n")
/// }
/// ```
pub trait MessageFamily: Sent {}

impl Sent for family::ClientMessage {
    const BY: Sender = Sender::Client;
}

impl Sent for family::ServerMessage {
    const BY: Sender = Sender::Server;
}

impl MessageFamily for family::ClientMessage {}
impl MessageFamily for family::ServerMessage {}
