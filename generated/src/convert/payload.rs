//! `MessageFromClient` and `MessageFromServer` have no JSON of their own, so their variants convert.

use super::rewrite::Root;
use super::{ConvertError, Converted, Converter, Convertible, json_of, typed};
use crate::message::{Decode, ProtocolVersion, RpcError};
use crate::shape::Shaped;

/// Anything that one sender sends, without its envelope.
pub trait Payload:
    From<Self::Requests> + From<Self::Notifications> + From<Self::Results> + From<RpcError>
{
    /// The family of the sender's whole messages.
    type Sender;
    type Requests: Convertible + Decode;
    type Notifications: Convertible + Decode;
    type Results: Convertible + Decode;
}

pub fn variant<A, B, P: From<B>>(source: &A) -> Result<Converted<P>, ConvertError>
where
    A: Convertible,
    B: Convertible + Decode,
{
    between::<A, B, P>(source, &A::VERSION, &B::VERSION)
}

pub fn error<P: Payload>(
    error: &RpcError,
    from: &ProtocolVersion,
) -> Result<Converted<P>, ConvertError> {
    between::<RpcError, RpcError, P>(error, from, &P::Results::VERSION)
}

fn between<A: Shaped, B: Shaped + Decode, P: From<B>>(
    source: &A,
    from: &ProtocolVersion,
    to: &ProtocolVersion,
) -> Result<Converted<P>, ConvertError> {
    let plan = Converter::exact().plan(from, to)?;
    let converted = plan.rewrite(&json_of(source)?, Root::Value(A::SHAPE, B::SHAPE))?;
    let converted = converted.try_map(|json| typed::<B>(json).map(P::from))?;
    Ok(converted.into_converted())
}
