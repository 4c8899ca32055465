use std::collections::VecDeque;

/// As many as one batch can have messages.
const MAX_UNREAD: usize = 100_000;

/// The events that the user has yet to take.
#[derive(Debug)]
pub(crate) struct Events<Event>(VecDeque<Event>);

impl<Event> Events<Event> {
    pub const fn new() -> Self {
        Self(VecDeque::new())
    }

    /// For what begins or ends a call. The limits on calls bound these.
    #[inline]
    pub fn push(&mut self, event: Event) {
        // Most sessions have one at a time, and room for four is an allocation of the slow kind.
        if self.0.capacity() == 0 {
            self.0.reserve_exact(1);
        }
        self.0.push_back(event);
    }

    /// For what a peer can cause without end. It is dropped if nobody takes the events.
    pub fn offer(&mut self, event: Event) {
        if self.has_room_beside(0) {
            self.push(event);
        }
    }

    pub fn has_room_beside(&self, others: usize) -> bool {
        self.0.len() + others < MAX_UNREAD
    }

    /// Frees the room of those that were taken.
    pub fn shrink(&mut self) {
        self.0.shrink_to_fit();
    }

    pub fn first_mut(&mut self) -> Option<&mut Event> {
        self.0.front_mut()
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Event> {
        self.0.pop_front()
    }
}
