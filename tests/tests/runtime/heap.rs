//! Both sides have a heap limit, whatever other limits are set.

use mcp_wire::v2026_07_28::*;
use mcp_wire_tokio::{Limits, Server};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, duplex, split};

use crate::support::*;

const REFUSAL: &str = "the heap limit of 268435456 bytes";
const LIMITS: Limits = Limits::new().with_max_requests(9);

/// Members that each take far more heap than their five bytes.
fn dense() -> String {
    r#","":0"#.repeat(900_000)
}

#[tokio::test]
async fn a_server_refuses_a_dense_request() {
    let builder = || Server::builder("test", "1.0");
    for builder in [builder(), builder().with_limits(LIMITS)] {
        let (server, mut output) = (builder.build().unwrap(), Vec::new());
        let line = call_line(1, "a", &format!("{{}}{}", dense()));
        server
            .serve("", line.as_bytes(), &mut output)
            .await
            .unwrap();
        let output = String::from_utf8(output).unwrap();
        assert!(output.contains(REFUSAL), "{output}");
    }
}

#[tokio::test]
async fn a_client_refuses_a_dense_result() {
    let builder = || speaking(&PROTOCOL_VERSION);
    for builder in [builder(), builder().with_limits(LIMITS)] {
        let (ours, theirs) = duplex(1 << 16);
        tokio::spawn(async move {
            let (input, mut output) = split(theirs);
            let mut lines = BufReader::new(input).lines();
            let discovery = r#""supportedVersions":["2026-07-28"],"capabilities":{}"#;
            for result in [discovery.to_owned(), format!(r#""content":[]{}"#, dense())] {
                let line = lines.next_line().await.unwrap().unwrap();
                let id = Envelope::parse(&line)
                    .unwrap()
                    .request_id()
                    .unwrap()
                    .clone();
                let line = format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"result\":{{{result}}}}}\n");
                output.write_all(line.as_bytes()).await.unwrap();
            }
        });
        let (input, output) = split(ours);
        let client = builder.connect_streams(input, output).await.unwrap();
        let error = client.call_tool("a", NONE).await.unwrap_err().to_string();
        assert!(error.contains(REFUSAL), "{error}");
    }
}
