//! Prints each case's allocations and peak heap, by the case's id, and then the peaks on dense input.

use std::collections::BTreeMap;

use clap::Parser;
use mcp_wire_bench::options::Options;
use mcp_wire_bench::{cases, dense};

fn main() -> anyhow::Result<()> {
    let mut heaps = BTreeMap::new();
    let options = Options::parse();
    for case in cases::all(&options)? {
        // The first run decodes what an encoding job then keeps.
        case.run();
        let counted = allocation_counter::measure(|| case.run());
        let allocations = counted.count_total / case.inputs.len() as u64;
        heaps.insert(case.id(), (allocations, counted.bytes_max));
    }
    let dense = match options.only.is_empty() {
        true => dense::measure(|work| allocation_counter::measure(work).bytes_max)?,
        false => Vec::new(),
    };
    Ok(serde_json::to_writer(std::io::stdout(), &(heaps, dense))?)
}
