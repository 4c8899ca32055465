use mcp_wire::v2026_07_28::*;
use serde_json::json;

const BYTES: [u8; 4] = [0xfb, 0xff, 0xbf, 0];

#[test]
fn bytes_go_in_and_come_back() {
    let image = ImageContent::from_bytes(BYTES, "image/png");
    assert_eq!(
        json!(image),
        json!({"type": "image", "data": "+/+/AA==", "mimeType": "image/png"})
    );
    assert_eq!(image.to_bytes().unwrap(), BYTES);
    assert_eq!(
        AudioContent::from_bytes(BYTES, "audio/wav")
            .to_bytes()
            .unwrap(),
        BYTES
    );
    let blob = BlobResourceContents::from_uri_and_bytes("file:///a", Vec::from(BYTES));
    assert_eq!(json!(blob), json!({"uri": "file:///a", "blob": "+/+/AA=="}));
    assert_eq!(blob.to_bytes().unwrap(), BYTES);
}

#[test]
fn base64_is_read_as_encoders_write_it() {
    let read = |data| ImageContent::from_data_and_mime_type(data, "image/png").to_bytes();
    for data in ["+/+/AA", "+/+/\r\nAA==\n", "-_-_AA"] {
        assert_eq!(read(data).unwrap(), BYTES, "{data}");
    }
    assert_eq!(read("").unwrap(), [0u8; 0]);
    assert_eq!(read("A").unwrap_err().path(), "/data");
    assert_eq!(
        read("data:image/png;base64,AA==").unwrap_err().message(),
        "/data: expected Base64 alone, found a `data:` URL"
    );
}
