//! The tables of the types that every revision shares.

use super::{FREE_OBJECT, INTEGER, Object, STRING, Shape, Shaped, Union, arm, optional, required};
use crate::{
    JsonObject, JsonValue, JsonrpcErrorResponse, ProgressToken, ProtocolVersion, RequestId,
    RpcError,
};

static IDENTIFIER: Shape = Shape::Union(Union {
    tag: None,
    arms: &[arm(&[], &[], &STRING), arm(&[], &[], &INTEGER)],
    otherwise: None,
    open: false,
});

static RPC_ERROR: Shape = Shape::Object(Object {
    name: "RpcError",
    family: "RpcError",
    members: &[
        required("code", &INTEGER),
        required("message", &STRING),
        optional("data", &Shape::Any),
    ],
    keeps_unknown: true,
});

pub static ERROR_RESPONSE: Shape = Shape::Object(Object {
    name: "JsonrpcErrorResponse",
    family: "JsonrpcErrorResponse",
    members: &[
        required("jsonrpc", &Shape::Text("2.0")),
        required("error", &RPC_ERROR),
        optional("id", &IDENTIFIER),
    ],
    keeps_unknown: true,
});

macro_rules! shaped {
    ($($name:ident => $shape:expr),*) => {
        $(impl Shaped for $name {
            fn shape() -> &'static Shape {
                &$shape
            }
        })*

        #[cfg(feature = "schemars")]
        super::json_schema::implement!($($name),*);
    };
}

shaped!(
    JsonObject => FREE_OBJECT,
    JsonValue => Shape::Any,
    JsonrpcErrorResponse => ERROR_RESPONSE,
    ProgressToken => IDENTIFIER,
    ProtocolVersion => STRING,
    RequestId => IDENTIFIER,
    RpcError => RPC_ERROR
);
