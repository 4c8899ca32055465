//! The smallest picture and sound, in Base64.

/// One grey pixel.
pub const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";
pub const PNG_TYPE: &str = "image/png";

/// Four samples of silence.
pub const WAV: &str = "UklGRigAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQQAAACAgICA";
pub const WAV_TYPE: &str = "audio/wav";

pub const TEXT_TYPE: &str = "text/plain";
pub const JSON_TYPE: &str = "application/json";
