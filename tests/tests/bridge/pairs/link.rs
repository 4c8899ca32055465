//! The two sides of the bridge back to back, between the peers that each step plays.

use std::iter::from_fn;
use std::time::Instant;

use super::*;
use crate::judge::{Judge, Sender};
use crate::relay::{Rewrite, Sessions};

struct Unchanged;

impl Rewrite for Unchanged {}

/// The test plays both peers, and the schemas judge every line of either connection.
pub struct Link {
    pub client: &'static str,
    pub server: &'static str,
    pub sessions: Sessions,
    pub front: Judge,
    pub back: Judge,
    pub at_client: Vec<Value>,
    pub at_server: Vec<Value>,
    /// A modern server's subscription for a legacy client's list changes.
    pub lists: Value,
}

impl Link {
    pub fn client_sends(&mut self, message: Value) {
        self.front.check(Sender::Client, &message);
        self.sessions
            .front
            .handle_input(message.to_string().as_bytes(), Instant::now());
        self.advance();
    }

    pub fn server_sends(&mut self, message: Value) {
        self.back.check(Sender::Server, &message);
        self.sessions
            .handle_server_input(message.to_string().as_bytes(), Instant::now());
        self.advance();
    }

    fn advance(&mut self) {
        self.sessions.advance(&Unchanged, Instant::now());
        for message in from_fn(|| self.sessions.front.poll_transmit()) {
            self.front.check(Sender::Server, &parsed(&message.line));
            self.at_client.push(parsed(&message.line));
        }
        for message in from_fn(|| self.sessions.back.as_mut()?.poll_transmit()) {
            self.back.check(Sender::Client, &parsed(&message.line));
            self.at_server.push(parsed(&message.line));
        }
    }

    pub fn asks(&mut self, id: &str, method: &str, params: Value) {
        match self.client {
            MODERN => self.client_sends(modern(id, method, params)),
            _ => self.client_sends(request(id, method, params)),
        }
    }

    pub fn answers(&mut self, request: &Value, mut result: Value) {
        if self.server == MODERN && result.get("resultType").is_none() {
            result["resultType"] = json!("complete");
        }
        self.server_sends(response(&request["id"], result));
    }

    #[track_caller]
    pub fn server_gets(&mut self, method: &str) -> Value {
        assert!(
            !self.at_server.is_empty(),
            "no {method}; {:?}",
            self.at_client
        );
        let message = self.at_server.remove(0);
        assert_eq!(message["method"], method, "{message}");
        if message.get("id").is_some() && method != "server/discover" {
            let version = message["params"]["_meta"][VERSION].as_str();
            assert_eq!(
                version,
                Some(MODERN).filter(|_| self.server == MODERN),
                "{message}"
            );
        }
        message
    }

    #[track_caller]
    pub fn client_gets(&mut self) -> Value {
        only(std::mem::take(&mut self.at_client))
    }

    /// The result of the request `id`, without the member that only tells the era.
    #[track_caller]
    pub fn client_gets_result(&mut self, id: &str) -> Value {
        let mut reply = self.client_gets();
        assert_eq!(reply["id"], id, "{reply}");
        let result = reply["result"].as_object_mut();
        let kind = result.and_then(|result| result.remove("resultType"));
        assert_eq!(
            kind,
            Some(json!("complete")).filter(|_| self.client == MODERN),
            "{reply}"
        );
        reply["result"].take()
    }

    pub fn open(client: &'static str, server: &'static str) -> Self {
        let mut link = Self {
            client,
            server,
            sessions: Sessions::new(),
            front: Judge::new(client),
            back: Judge::new(server),
            at_client: Vec::new(),
            at_server: Vec::new(),
            lists: Value::Null,
        };
        match client {
            MODERN => link.asks("hello", "server/discover", json!({})),
            _ => link.client_sends(initialize(client, client_capabilities())),
        }
        link
    }
}
