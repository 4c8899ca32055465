//! Which changes count as losses.

use super::*;

#[test]
fn routine_drops_are_told_from_losses() {
    let line = response(
        r#"{"resultType":"complete","ttlMs":5,"cacheScope":"public","tools":[{"name":"a","inputSchema":{},"icons":[]}],
        "_meta":{"io.modelcontextprotocol/serverInfo":{"name":"s","version":"1"}}}"#,
    );
    let conversion = from_server(Converter::exact(), &line, V5, V3).unwrap();
    let routine = conversion
        .changes
        .iter()
        .filter(|change| change.kind == ChangeKind::Routine);
    assert_eq!(routine.count(), 4);
    let losses: Vec<String> = conversion.losses().map(ToString::to_string).collect();
    assert_eq!(losses, ["/result/tools/0/icons: dropped"]);

    let logged = request("tools/list", "").replace(
        r#""_meta":{"#,
        r#""_meta":{"io.modelcontextprotocol/logLevel":"info","#,
    );
    assert_eq!(
        part(from_client(&logged, V5, V4), "").1,
        ["/params/_meta/io.modelcontextprotocol~1logLevel"]
    );
}
