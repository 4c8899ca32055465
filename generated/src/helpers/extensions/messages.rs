//! An extension's requests, notifications and results as this revision's.

use super::*;
use crate::message::payload;

macro_rules! calls {
    ($($union:ident holds $extension:ident as $custom:ident;)*) => {$(
        impl $union {
            /// This as an extension's `T`, or `None` if it has another method.
            ///
            /// # Errors
            ///
            /// -32602 with the member's path, if the params do not fit.
            pub fn parse_as<T: $extension>(&self) -> Result<Option<T>, DecodeError> {
                match self {
                    Self::$custom(call) => call.parse_as(),
                    _ => Ok(None),
                }
            }
        }

        impl<T: $extension> From<T> for $union {
            fn from(value: T) -> Self {
                Self::$custom(value.into())
            }
        }
    )*};
}

calls! {
    RequestFromClient holds ExtensionRequest as CustomRequest;
    RequestFromServer holds ExtensionRequest as CustomRequest;
    NotificationFromClient holds ExtensionNotification as CustomNotification;
    NotificationFromServer holds ExtensionNotification as CustomNotification;
}

impl<T: ExtensionResult> From<T> for GenericResult {
    fn from(value: T) -> Self {
        let is_legacy = PROTOCOL_VERSION.era() == Some(Era::Legacy);
        payload::generic_result(&value, T::RESULT_TYPE.filter(|_| !is_legacy))
            .unwrap_or_else(|unwritable| Self::new().with_extra(unwritable))
    }
}

impl<T: ExtensionResult> From<T> for ResultFromClient {
    fn from(value: T) -> Self {
        Self::GenericResult(value.into())
    }
}

impl<T: ExtensionResult> From<T> for ResultFromServer {
    fn from(value: T) -> Self {
        Self::GenericResult(value.into())
    }
}
