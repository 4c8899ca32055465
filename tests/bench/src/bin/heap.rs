//! Prints each case's allocations and peak heap, as a JSON object by the case's id.

use std::collections::BTreeMap;

use clap::Parser;
use mcp_wire_bench::cases;
use mcp_wire_bench::options::Options;

fn main() -> anyhow::Result<()> {
    let mut heaps = BTreeMap::new();
    for case in cases::all(&Options::parse())? {
        let counted = allocation_counter::measure(|| case.run());
        let allocations = counted.count_total / case.inputs.len() as u64;
        heaps.insert(case.id(), (allocations, counted.bytes_max));
    }
    Ok(serde_json::to_writer(std::io::stdout(), &heaps)?)
}
