//! The tables of free-form JSON and of collections.

use super::{FREE_OBJECT, Shape, Shaped, UNBOUNDED};
use crate::json::{JsonMap, JsonObject, JsonValue};

macro_rules! shaped {
    ($($name:ident => $shape:expr),*) => {
        $(impl Shaped for $name {
            const SHAPE: &'static Shape = &$shape;
        })*

        #[cfg(feature = "schemars")]
        $crate::shape::json_schema::implement!($($name),*);
    };
}

pub(crate) use shaped;

shaped!(JsonObject => FREE_OBJECT, JsonValue => Shape::Any);

impl<T: Shaped> Shaped for Vec<T> {
    const SHAPE: &'static Shape = &Shape::Array(T::SHAPE, UNBOUNDED);
}

impl<T: Shaped> Shaped for JsonMap<T> {
    const SHAPE: &'static Shape = &Shape::Map(T::SHAPE);
}

impl<T: Shaped> Shaped for &T {
    const SHAPE: &'static Shape = T::SHAPE;
}

/// `String` has no table of its own, which would give every user's string a `validate`.
impl Shaped for JsonMap<String> {
    const SHAPE: &'static Shape = &Shape::Map(&super::STRING);
}
