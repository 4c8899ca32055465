//! The tables of the types that every revision's messages share.

use super::{
    JsonrpcErrorResponse, McpResponse, ProgressToken, ProtocolVersion, RequestId, ResultMessage,
    RpcError,
};
use crate::shape::{
    INTEGER, Meaning, Object, STRING, Shape, Shaped, Union, arm, optional, required, shaped,
};
use crate::syntax::read::Clue;

static IDENTIFIER: Shape = Shape::Union(Union {
    tag: None,
    arms: &[arm(&[], &[], &STRING), arm(&[], &[], &INTEGER)],
    otherwise: None,
    open: false,
    keeps_untagged: false,
});

static RPC_ERROR: Shape = Shape::Object(Object {
    meaning: Meaning::Error,
    ..Object::plain(
        "RpcError",
        &[
            required("code", &INTEGER),
            required("message", &STRING),
            optional("data", &Shape::Any),
        ],
    )
});

static ERROR_RESPONSE: Shape = Shape::Object(Object::plain(
    "JsonrpcErrorResponse",
    &[
        required("jsonrpc", &Shape::Text("2.0")),
        required("error", &RPC_ERROR),
        optional("id", &IDENTIFIER),
    ],
));

shaped!(
    JsonrpcErrorResponse => ERROR_RESPONSE,
    ProgressToken => IDENTIFIER,
    ProtocolVersion => STRING,
    RequestId => IDENTIFIER,
    RpcError => RPC_ERROR
);

impl<T: Shaped> Shaped for ResultMessage<T> {
    const SHAPE: &'static Shape = &Shape::Object(Object::plain(
        "ResultMessage",
        // Rust 1.85 makes these generic lists static only inside `const`.
        &const {
            [
                required("jsonrpc", &Shape::Text("2.0")),
                required("id", &IDENTIFIER),
                required("result", T::SHAPE),
            ]
        },
    ));
}

impl<T: Shaped> Shaped for McpResponse<T> {
    const SHAPE: &'static Shape = &Shape::Union(Union {
        tag: None,
        arms: &const {
            [
                arm(&[], &[Clue::Has("error")], &ERROR_RESPONSE),
                arm(&[], &[Clue::Has("result")], ResultMessage::<T>::SHAPE),
            ]
        },
        otherwise: None,
        open: false,
        keeps_untagged: false,
    });
}
