use mcp_wire::ProtocolVersion::{self, *};
use mcp_wire::{Era, RpcError};

use crate::support::catalogue::REVISIONS;
use crate::support::text;

#[test]
fn versions_are_ordered_and_read_back() {
    assert!(ProtocolVersion::KNOWN.is_sorted());
    let names: Vec<_> = ProtocolVersion::ENABLED
        .iter()
        .map(ToString::to_string)
        .collect();
    assert_eq!(
        names,
        REVISIONS
            .iter()
            .map(|revision| revision.name)
            .collect::<Vec<_>>()
    );
    assert!(matches!("2025-06-18".parse(), Ok(V2025_06_18)));
    assert_eq!(
        (V2025_11_25.era(), V2026_07_28.era()),
        (Some(Era::Legacy), Some(Era::Modern))
    );
}

#[test]
fn an_unknown_version_is_readable_and_sorts_by_date() {
    let future: ProtocolVersion = serde_json::from_str(r#""2031-02-03""#).unwrap();
    assert_eq!(
        (text(&future).as_str(), future.era()),
        (r#""2031-02-03""#, None)
    );
    let past = ProtocolVersion::from("2025-01-01");
    assert!(future > V2026_07_28 && past < V2025_03_26);
}

#[test]
fn initialize_gets_its_own_version_or_the_latest_legacy_one() {
    let supported = [V2026_07_28, V2025_03_26, V2025_06_18];
    assert_eq!(V2025_03_26.negotiate_legacy(&supported), Ok(V2025_03_26));
    for other in [V2024_11_05, V2026_07_28, "next".into()] {
        assert_eq!(other.negotiate_legacy(&supported), Ok(V2025_06_18));
    }
    assert_eq!(
        V2025_11_25
            .negotiate_legacy(&[V2026_07_28])
            .unwrap_err()
            .supported_versions(),
        Some(vec![V2026_07_28])
    );
}

#[test]
fn a_modern_server_lists_what_it_supports_and_the_client_picks() {
    let supported = [V2026_07_28, V2025_11_25];
    assert_eq!(V2026_07_28.check_supported(&supported), Ok(()));
    let error = ProtocolVersion::from("1900-01-01")
        .check_supported(&supported)
        .unwrap_err();
    assert_eq!(
        text(&error),
        r#"{"code":-32022,"message":"Unsupported protocol version","data":{"supported":["2026-07-28","2025-11-25"],"requested":"1900-01-01"}}"#
    );
    let theirs = error.supported_versions().unwrap();
    assert_eq!(
        ProtocolVersion::latest_common(&[V2025_11_25, V2024_11_05], &theirs),
        Some(V2025_11_25)
    );
    assert_eq!(
        ProtocolVersion::latest_common(&[V2024_11_05], &theirs),
        None
    );
    assert_eq!(RpcError { code: -1, ..error }.supported_versions(), None);
}

#[test]
fn every_revision_is_under_test() {
    let tested = crate::support::catalogue::REVISIONS.iter();
    let tested: Vec<&str> = tested.map(|revision| revision.name).collect();
    assert_eq!(
        mcp_wire::ProtocolVersion::KNOWN,
        tested,
        "turn each revision's feature on for mcp-wire in tests/Cargo.toml"
    );
}
