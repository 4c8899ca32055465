//! `Read` for the standard library's types.

use std::iter::once_with;

use super::{Decimal, Problem, Read, Reader, Step, whole};

impl Read for String {
    fn blank() -> Self {
        Self::new()
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        *self = reader.string()?.into_owned();
        Ok(())
    }
}

impl Read for bool {
    fn blank() -> Self {
        false
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        *self = reader.eat("true");
        match *self || reader.eat("false") {
            true => Ok(()),
            false => reader.expected("a boolean"),
        }
    }
}

impl Reader<'_> {
    fn integer<T: From<u32> + TryFrom<i128>>(&mut self, in_range: &'static str) -> Step<T> {
        if let Some(small) = self.small_integer() {
            return Ok(small.into());
        }
        let at = self.mark().at;
        let number = self.number("an integer")?;
        match whole(number).map(T::try_from) {
            Some(Ok(value)) => Ok(value),
            _ if Decimal::new(number).is_whole() => self.fail_at(at, Problem::Expected(in_range)),
            _ => self.fail_at(at, Problem::Expected("an integer")),
        }
    }

    /// Moves past a boolean, if one is next.
    #[inline]
    pub fn switch(&mut self) -> Option<bool> {
        match self.peek() {
            b't' => self.eat("true").then_some(true),
            b'f' => self.eat("false").then_some(false),
            _ => None,
        }
    }

    /// Whether the number under the cursor is whole and fits an `i64`.
    pub fn at_integer(&mut self) -> bool {
        let start = self.mark();
        let fits = self.value::<i64>().is_ok();
        self.seek(start);
        fits
    }
}

impl Read for i64 {
    fn blank() -> Self {
        0
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        *self = reader.integer("an integer within the limit of 64 signed bits")?;
        Ok(())
    }
}

impl Read for u64 {
    fn blank() -> Self {
        0
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        *self = reader.integer("an integer from 0 to the limit of 64 bits")?;
        Ok(())
    }
}

impl Read for f64 {
    fn blank() -> Self {
        0.0
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        if let Some(small) = reader.small_integer() {
            *self = small.into();
            return Ok(());
        }
        let at = reader.mark().at;
        *self = reader.number("a number")?.parse().unwrap_or(f64::NAN);
        match self.is_finite() {
            true => Ok(()),
            false => reader.fail_at(at, Problem::Expected("a number within the limit of f64")),
        }
    }
}

impl<T: Read> Read for Option<T> {
    fn blank() -> Self {
        None
    }

    #[inline(never)]
    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        match reader.null() {
            true => Ok(()),
            false => self.get_or_insert_with(T::blank).read(reader),
        }
    }

    fn may_be_absent(&self) -> bool {
        true
    }
}

impl<T: Read> Read for Box<T> {
    fn blank() -> Self {
        Self::new(T::blank())
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        reader.take_heap(size_of::<T>())?;
        T::read(self, reader)
    }
}

impl<T: Read> Read for Vec<T> {
    fn blank() -> Self {
        Self::new()
    }

    fn read(&mut self, reader: &mut Reader<'_>) -> Step {
        reader.enter(b'[')?;
        while reader.has_item(b']', self.is_empty())? {
            reader.make_room(self)?;
            self.extend(once_with(T::blank));
            if let Some(element) = self.last_mut() {
                element.read(reader)?;
            }
        }
        Ok(())
    }
}
