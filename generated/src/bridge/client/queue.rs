//! The client's events. One that is for many calls is kept once, and copied as it is taken.

use std::collections::BTreeSet;

use super::ClientEvent;
use crate::bridge::CallId;
use crate::bridge::events::Events;
use crate::bridge::ids::OurId;
use crate::bridge::tags::set_tag;

#[derive(Debug)]
struct Entry {
    event: ClientEvent,
    /// The further calls that get it, the next one last.
    later: Vec<CallId>,
}

#[derive(Debug)]
pub(super) struct Queue {
    entries: Events<Entry>,
    copies: usize,
}

impl Queue {
    pub const fn new() -> Self {
        Self {
            entries: Events::new(),
            copies: 0,
        }
    }

    /// For what begins or ends a call.
    pub fn push(&mut self, event: ClientEvent) {
        let later = Vec::new();
        self.entries.push(Entry { event, later });
    }

    /// Like [`Self::push`], for each of `calls`, oldest first.
    pub fn push_for(&mut self, calls: BTreeSet<CallId>, mut event: ClientEvent) {
        let mut later = Vec::from_iter(calls.into_iter().rev());
        if let Some(first) = later.pop() {
            address(&mut event, first);
            self.copies += later.len();
            self.entries.push(Entry { event, later });
        }
    }

    /// Whether to keep what a peer can cause without end.
    pub fn has_room(&self) -> bool {
        self.entries.has_room_beside(self.copies)
    }

    pub fn offer(&mut self, event: ClientEvent) {
        if self.has_room() {
            self.push(event);
        }
    }

    pub fn pop(&mut self) -> Option<ClientEvent> {
        let Entry { event, later } = self.entries.first_mut()?;
        let Some(next) = later.pop() else {
            return self.entries.pop().map(|entry| entry.event);
        };
        let copy = event.clone();
        address(event, next);
        self.copies -= 1;
        Some(copy)
    }
}

/// Makes it the end of the call `to`, or a notification on that subscription.
fn address(event: &mut ClientEvent, to: CallId) {
    match event {
        ClientEvent::Response { call, .. } => *call = to,
        ClientEvent::Notification { call, notification } => {
            *call = Some(to);
            set_tag(notification, Some(&OurId::of_call(to).on_wire()));
        }
        _ => {}
    }
}
