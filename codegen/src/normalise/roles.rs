//! The definitions that have a part in the protocol itself, from `roles` in `naming.toml`.

use std::collections::BTreeMap;

use heck::ToSnakeCase;

use super::Sender;
use crate::input::config::Naming;
use crate::input::document::Document;

#[derive(Clone, Copy)]
pub enum Part {
    GenericResult,
    Handshake,
    Batch,
    RequestBase,
    NotificationBase,
    InputRequests,
    Capabilities(Sender),
    InputResponses,
    Requests(Sender),
    Notifications(Sender),
    Results(Sender),
}

impl Part {
    pub fn key(self) -> String {
        match self {
            Self::GenericResult => "generic_result".to_owned(),
            Self::Handshake => "handshake".to_owned(),
            Self::Batch => "batch".to_owned(),
            Self::RequestBase => "request_base".to_owned(),
            Self::NotificationBase => "notification_base".to_owned(),
            Self::InputRequests => "input_requests".to_owned(),
            Self::Capabilities(sender) => format!("{sender}Capabilities").to_snake_case(),
            Self::InputResponses => "input_responses".to_owned(),
            Self::Requests(sender) => format!("{sender}Requests").to_snake_case(),
            Self::Notifications(sender) => format!("{sender}Notifications").to_snake_case(),
            Self::Results(sender) => format!("{sender}Results").to_snake_case(),
        }
    }

    fn all() -> impl Iterator<Item = Self> {
        let by_sender = [Sender::Client, Sender::Server]
            .into_iter()
            .flat_map(|sender| {
                [
                    Self::Capabilities,
                    Self::Requests,
                    Self::Notifications,
                    Self::Results,
                ]
                .map(|part| part(sender))
            });
        let others = [
            Self::GenericResult,
            Self::Handshake,
            Self::Batch,
            Self::RequestBase,
            Self::NotificationBase,
            Self::InputRequests,
            Self::InputResponses,
        ];
        by_sender.chain(others)
    }
}

/// The parts that one document has a definition for.
#[derive(Clone, Default)]
pub struct Roles(BTreeMap<String, String>);

impl Roles {
    pub fn of(document: &Document, naming: &Naming) -> Self {
        let played = Part::all().map(Part::key).filter_map(|key| {
            document.definitions.get(naming.roles.peek(&key)?)?;
            let name = naming.roles.get(&key)?.clone();
            Some((key, name))
        });
        Self(played.collect())
    }

    pub fn get(&self, part: Part) -> Option<&String> {
        self.0.get(&part.key())
    }
}
