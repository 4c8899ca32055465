//! Counts the heap that one message takes while it is read.
//!
//! What is copied from the input is counted once, ahead, as the input's length. So only what a
//! peer can multiply is counted as it comes: the room in lists and maps, and boxes.

use super::{Problem, Reader, Step};

/// Allocators serve a block up to this size fastest, and most lists are short.
const SMALL_BLOCK: usize = 1024;

/// What the index of a free-form object takes for one member, beside its text.
pub const INDEXED_MEMBER: usize = 320;

#[derive(Clone, Copy)]
pub struct Heap {
    limit: usize,
    taken: usize,
}

impl Heap {
    pub const UNLIMITED: Self = Self::new(usize::MAX, 0);

    pub const fn new(limit: usize, taken: usize) -> Self {
        Self { limit, taken }
    }

    #[inline]
    pub fn check(&self) -> Result<(), Problem> {
        match self.taken <= self.limit {
            true => Ok(()),
            false => Err(Problem::TooLarge(self.limit)),
        }
    }

    #[inline]
    pub fn take(&mut self, bytes: usize) -> Result<(), Problem> {
        self.taken = self.taken.saturating_add(bytes);
        self.check()
    }

    /// Makes room for one more item.
    #[inline]
    pub fn make_room<T>(&mut self, list: &mut Vec<T>) -> Result<(), Problem> {
        if list.len() == list.capacity() {
            list.reserve_exact(self.take_growth(list.capacity(), size_of::<T>())?);
        }
        Ok(())
    }

    /// Takes the heap for a full list to grow, and says by how many items. For a moment it may hold both blocks.
    #[inline(never)]
    fn take_growth(&mut self, capacity: usize, item: usize) -> Result<usize, Problem> {
        let more = match capacity {
            0 if item > SMALL_BLOCK / 4 => 1,
            0 => 4,
            _ => capacity,
        };
        self.take((capacity + more).saturating_mul(item))?;
        self.taken = self.taken.saturating_sub(capacity * item);
        Ok(more)
    }
}

impl Reader<'_> {
    /// Stops if `bytes` more would pass the limit.
    #[inline]
    pub fn take_heap(&mut self, bytes: usize) -> Step {
        self.heap.take(bytes).or_else(|problem| self.fail(problem))
    }

    /// [`Heap::make_room`], or stops.
    #[inline]
    pub fn make_room<T>(&mut self, list: &mut Vec<T>) -> Step {
        (self.heap.make_room(list)).or_else(|problem| self.fail(problem))
    }
}
