//! What `with_versions` takes on both sides.

use mcp_wire::ProtocolVersion;

/// A session passes over a revision that it lacks, so a mistyped one would show only as a peer's refusal.
pub fn check_versions(versions: &[ProtocolVersion]) -> Result<(), String> {
    let known = ProtocolVersion::ENABLED;
    let fault = match versions.iter().find(|it| !known.contains(it)) {
        Some(unknown) => format!("there is no revision {:?}", unknown.as_str()),
        None if versions.is_empty() => "`with_versions` names no revision".to_owned(),
        None => return Ok(()),
    };
    let known = Vec::from_iter(known.iter().map(ProtocolVersion::as_str));
    Err(format!("{fault}: use any of {}", known.join(", ")))
}
