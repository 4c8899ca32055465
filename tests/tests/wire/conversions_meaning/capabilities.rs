//! Capabilities that are kept, mended or dropped whole.

use super::*;

#[test]
fn extensions_are_kept_in_every_revision() {
    let extensions = json!({"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html"]}});
    let info = json!({"name": "s", "version": "1"});
    let discovery = json!({
        "supportedVersions": [V5],
        "capabilities": {"extensions": extensions},
        "_meta": {"io.modelcontextprotocol/serverInfo": info},
    });
    for to in [V1, V2, V3, V4] {
        let hello = json!({"protocolVersion": to, "capabilities": {"extensions": extensions}, "serverInfo": info});
        assert_eq!(exact(discovery.clone(), V5, to), losses(hello.clone(), []));
        assert_eq!(
            exact(hello, to, V5).0["capabilities"]["extensions"],
            extensions
        );
    }
    let capabilities =
        v5::ClientCapabilities::from_json(&json!({"extensions": extensions}).to_string());
    let down: Converted<v3::ClientCapabilities> = capabilities.unwrap().convert().unwrap();
    assert_eq!(written(&down.value), json!({"extensions": extensions}));
}

#[test]
fn what_reading_tolerates_is_mended_in_a_vendors_member_too() {
    let hello = r#"{"protocolVersion":"2025-06-18",
        "capabilities":{"extensions":{"a/b":true,"a/c":false,"a/d":[]},"sampling":{"tools":true,"context":false}},
        "clientInfo":{"name":"c","version":"1","icons":[{"src":"s","sizes":"16x16 32x32"}]}}"#;
    let session = LegacySession::new(v3::InitializeRequestParams::from_json(hello).unwrap());
    let meta = session.unwrap().value.meta;
    assert_eq!(
        written(&meta.client_capabilities),
        json!({"extensions": {"a/b": {}, "a/d": {}}, "sampling": {"tools": {}}})
    );
    assert_eq!(
        written(&meta.client_info)["icons"][0]["sizes"],
        json!(["16x16", "32x32"])
    );
}

#[test]
fn a_capability_left_with_no_mode_is_dropped_whole() {
    let convert = |elicitation: Value| {
        let client = json!({"name": "c", "version": "1"});
        let hello = json!({"protocolVersion": V4, "clientInfo": client, "capabilities": {"elicitation": elicitation}});
        part(
            from_client(&call("initialize", hello), V4, V3),
            "/params/capabilities",
        )
    };
    let form = json!({"elicitation": {}});
    assert_eq!(
        convert(json!({"url": {}})),
        losses(json!({}), ["/params/capabilities/elicitation"])
    );
    assert_eq!(
        convert(json!({"url": {}, "form": {}})),
        losses(form.clone(), ["/params/capabilities/elicitation/url"])
    );
    assert_eq!(convert(json!({"form": {}})), losses(form.clone(), []));
    assert_eq!(convert(json!({})), losses(form, []));
}
