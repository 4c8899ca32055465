//! What the measuring binaries share. Counting allocations slows them, so `heap` does that on its own.

pub mod cases;
mod conversions;
pub mod dense;
pub mod messages;
pub mod options;
pub mod rounds;
mod samples;
pub mod scaling;
pub mod servers;
pub mod sessions;
pub mod subjects;
mod user_structs;
