//! `MessageFromClient` and `MessageFromServer` have no JSON of their own, so their variants convert.

use super::{ConvertError, Converted, Convertible, convert};
use crate::message::RpcError;

/// Anything that one sender sends, without its envelope.
pub trait Payload:
    From<Self::Requests> + From<Self::Notifications> + From<Self::Results> + From<RpcError>
{
    /// The family of the sender's whole messages.
    type Sender;
    type Requests: Convertible;
    type Notifications: Convertible;
    type Results: Convertible;
}

pub fn variant<A: Convertible, B: Convertible, P: From<B>>(
    source: &A,
) -> Result<Converted<P>, ConvertError> {
    let Converted { value, dropped } = convert::<A, B>(source, None)?;
    let value = value.into();
    Ok(Converted { value, dropped })
}
