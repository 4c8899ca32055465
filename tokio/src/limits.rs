//! What `with_limits` takes on both sides.

use mcp_wire::Decoder;
use mcp_wire::bridge::Limits;

/// `limits` with a heap limit, so that to set another limit does not lift that one.
pub fn bounded(limits: Limits) -> Limits {
    let heap = limits.decoder.max_heap_bytes();
    let heap = heap.unwrap_or(Decoder::RECOMMENDED_MAX_HEAP_BYTES);
    limits.with_decoder(limits.decoder.with_max_heap_bytes(heap))
}
