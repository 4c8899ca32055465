//! The generator through its public API. One binary, so that it is linked once.

mod bad_schemas;
mod bad_tables;
mod compiled;
mod constructors;
mod conversions;
mod descriptions;
mod diff;
mod expected;
mod extensions;
mod growth;
mod made_up;
mod mutation;
mod names;
mod newer_peers;
mod renames;
mod spelling;
mod support;
