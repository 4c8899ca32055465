//! A client of each revision uses a server of each revision through both sides of the bridge.

mod calls;
mod link;
mod logging;
mod opening;
mod rounds;
mod subscriptions;

use serde_json::{Value, json};

use self::calls::{cancellation, list_and_call, missing_resource, newer_content};
use self::link::Link;
use self::logging::logging;
use self::opening::handshake;
use self::rounds::input_rounds;
use self::subscriptions::subscriptions;
use crate::support::*;

const ELICITING: &str = "2025-06-18";
const URI: &str = "file:///notes";

#[test]
fn every_client_uses_every_server() {
    let steps = [
        handshake,
        list_and_call,
        input_rounds,
        logging,
        subscriptions,
        cancellation,
        missing_resource,
        newer_content,
    ];
    for client in REVISIONS {
        for server in REVISIONS {
            println!("a {client} client and a {server} server");
            let mut link = Link::open(client, server);
            for step in steps {
                step(&mut link);
                assert_eq!((&link.at_client, &link.at_server), (&vec![], &vec![]));
            }
            let listening = usize::from(!link.lists.is_null());
            assert_eq!(
                (link.front.open_requests(), link.back.open_requests()),
                (0, listening)
            );
            assert!(link.sessions.front.is_idle() && link.sessions.back.unwrap().is_idle());
        }
    }
}
