//! Plays an input that starts with `HTTP` as the heads and bodies that an endpoint and a client get.
//!
//! Each line is a head, a tab and a body. A head is a verb or a status, and then headers, all
//! separated by `|`. In a body, a tab stands for a line break. `.` lets time pass, and any other
//! line is a hang-up.

use std::collections::VecDeque;
use std::time::{Duration, Instant, UNIX_EPOCH};

use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, StatusCode};
use mcp_wire::bridge::{ClientEvent, ClientSession, ServerEvent, ServerSession};
use mcp_wire::streamable::*;
use mcp_wire::v2026_07_28::*;

const SESSION: &str = "mcp-session-id";
const PAUSE: Duration = Duration::from_secs(4);
const LONG_ENOUGH: Duration = Duration::from_secs(3600);

struct Message<'a> {
    start: &'a [u8],
    headers: HeaderMap,
    body: Vec<u8>,
}

fn message(line: &[u8]) -> Option<Message<'_>> {
    let (head, body) = line.split_at(line.iter().position(|&it| it == b'\t')?);
    let mut parts = head.split(|&it| it == b'|');
    let header = |part: &[u8]| {
        let (name, value) = part.split_at(part.iter().position(|&it| it == b':')?);
        HeaderName::from_bytes(name)
            .ok()
            .zip(HeaderValue::from_bytes(&value[1..]).ok())
    };
    Some(Message {
        start: parts.next()?,
        headers: parts.filter_map(header).collect(),
        body: Vec::from_iter(
            body[1..]
                .iter()
                .map(|&it| if it == b'\t' { b'\n' } else { it }),
        ),
    })
}

fn identity() -> Implementation {
    Implementation::from_name_and_version("fuzz", "1")
}

fn serve<'a>(lines: impl Iterator<Item = &'a [u8]>) {
    let mut now = Instant::now();
    let tools = ListChangedCapability::new().with_list_changed(true);
    let template = ServerSession::new(identity(), ServerCapabilities::new().with_tools(tools));
    let limits = EndpointLimits::new()
        .with_max_replay_bytes(500)
        .with_max_sessions(2);
    let endpoint = Endpoint::new(template, &[1; 32]).with_limits(limits);
    let mut endpoint = endpoint.with_sealed_sessions(StateKey::new(&[2; 32]), UNIX_EPOCH, now);
    let (mut session, mut open) = (None, VecDeque::new());
    for line in lines {
        match message(line).and_then(|it| Some((Method::from_bytes(it.start).ok()?, it))) {
            Some((method, mut it)) => {
                // No input could guess an id.
                if let Some(id) = session
                    .clone()
                    .filter(|_| it.headers.get(SESSION).is_some_and(|it| it == "$"))
                {
                    it.headers.insert(SESSION, id);
                }
                let (mut head, ()) = Request::new(()).into_parts();
                (head.method, head.headers) = (method, it.headers);
                let mut incoming = endpoint.read_head(head);
                incoming.push(&it.body);
                open.push_back(endpoint.handle_request(incoming, Caller::anonymous(), now));
            }
            None if line == b"." => now += PAUSE,
            None => open
                .pop_back()
                .into_iter()
                .for_each(|it| endpoint.handle_hangup(it, now)),
        }
        endpoint.handle_timeout(now);
        while let Some((event, _)) = endpoint.poll_event() {
            if let ServerEvent::Request { call, request } = event {
                endpoint.acknowledge(call, now);
                endpoint.report_progress(call, 1.0, None, None, now);
                endpoint.broadcast(ToolListChangedNotification::new(), now);
                // A tool's call gives its arguments as the result.
                let arguments = request
                    .as_call_tool_request()
                    .and_then(|it| it.params.arguments.as_ref());
                arguments
                    .into_iter()
                    .for_each(|it| endpoint.respond(call, Ok(it), now));
            }
        }
        while let Some(exchange) = endpoint.poll_readable() {
            while let Some(part) = endpoint.poll_response(exchange) {
                match part {
                    ResponsePart::Whole(it) => {
                        session = it.headers().get(SESSION).cloned().or(session)
                    }
                    ResponsePart::Chunk(it) => {
                        assert!(!it.contains(&b'\r') && it.split(|&it| it == b'\n').count() <= 5)
                    }
                    _ => {}
                }
            }
        }
        endpoint.check_invariants().unwrap();
        assert!(endpoint.poll_timeout().is_none_or(|it| it > now));
    }
    open.into_iter()
        .for_each(|it| endpoint.handle_hangup(it, now));
    (1..=2).for_each(|hours| endpoint.handle_timeout(now + hours * LONG_ENOUGH));
    assert_eq!(endpoint.check_invariants(), Ok(0));
}

fn call<'a>(lines: impl Iterator<Item = &'a [u8]>) {
    let mut now = Instant::now();
    let session =
        ClientSession::new(RequestMetaObject::for_client(identity())).with_tasks_followed();
    let mut client = Client::new(session, "https://server.test/mcp").unwrap();
    let (mut open, mut owed) = (VecDeque::new(), 0u32);
    for line in lines {
        if owed == 0 {
            let params = CallToolRequestParams::new(client.session().meta(), "tool");
            client
                .session_mut()
                .request(CallToolRequest::new(params), now);
            owed += 1;
        }
        while let Some(action) = client.poll_transmit(now) {
            if let Action::Send(exchange, request) = action {
                let host = request.uri().host().unwrap();
                assert!(
                    host.eq_ignore_ascii_case("server.test")
                        && request.uri().scheme_str() == Some("https")
                );
                open.push_back(exchange);
            }
        }
        match (message(line), open.back().copied()) {
            (Some(it), Some(exchange)) => {
                // Without a status it is more of the oldest response, and only JSON ends by itself.
                let status = StatusCode::from_bytes(it.start);
                status
                    .iter()
                    .for_each(|&status| client.handle_head(exchange, status, &it.headers, now));
                let exchange = if status.is_ok() { exchange } else { open[0] };
                client.handle_chunk(exchange, &it.body, now);
                if status.is_ok() && !it.body.ends_with(b"\n") {
                    client.handle_end(exchange, now);
                    open.pop_back();
                }
            }
            _ if line == b"." => now += PAUSE,
            _ => open
                .pop_back()
                .into_iter()
                .for_each(|it| client.handle_failure(it, Failure::Broken, "cut", now)),
        }
        client.handle_timeout(now);
        while let Some(event) = client.poll_event() {
            match event {
                ClientEvent::Response { .. } => owed = owed.checked_sub(1).unwrap(),
                ClientEvent::Challenged(_) => client.set_bearer_token("secret-token").unwrap(),
                _ => {}
            }
        }
        client.check_invariants().unwrap();
        assert!(client.poll_timeout().is_none_or(|it| it > now));
    }
    client.close(now);
    client.handle_timeout(now + LONG_ENOUGH);
    assert_eq!(client.check_invariants(), Ok(0));
}

pub fn play(script: &[u8]) {
    if let Some(script) = script.strip_prefix(b"HTTP\n") {
        serve(script.split(|&it| it == b'\n'));
        call(script.split(|&it| it == b'\n'));
    }
}
