//! Tests of `mcp-wire`.
