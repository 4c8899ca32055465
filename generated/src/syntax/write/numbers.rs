//! Writes `f64` fields: whole numbers without `.0`, and NaN or an infinity not at all.

use serde::ser::{Error, Serialize, Serializer};

/// An `f64`, or a collection of them.
pub struct Numbers<'a, T>(pub &'a T);

pub trait HoldsNumbers {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;
}

impl<T: HoldsNumbers> Serialize for Numbers<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.write(serializer)
    }
}

pub(super) fn require_finite<E: Error>(number: f64) -> Result<(), E> {
    match number.is_finite() {
        true => Ok(()),
        false => Err(E::custom(format_args!("JSON has no way to say {number}"))),
    }
}

impl HoldsNumbers for f64 {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // From here on serde_json uses an exponent and no `.0`.
        const EXPONENT_FORM: f64 = 1e16;
        require_finite(*self)?;
        match self.fract() == 0.0 && self.abs() < EXPONENT_FORM {
            true => serializer.serialize_i64(*self as i64),
            false => serializer.serialize_f64(*self),
        }
    }
}

impl<T: HoldsNumbers> HoldsNumbers for Option<T> {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_ref().map(Numbers).serialize(serializer)
    }
}

impl<T: HoldsNumbers> HoldsNumbers for Vec<T> {
    fn write<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(Numbers))
    }
}
