//! Reads the members that peers also send in another form than their schema's.

use super::{Object, Read, Reader, Step, Stop};
use crate::syntax::{Extra, Layout};

impl Object<'_, '_> {
    /// A member that keeps its blank value when it is `null`.
    #[inline(never)]
    pub fn defaulted<T: Read>(&mut self, field: &mut T) -> Step {
        match self.reader.null() {
            true => Ok(()),
            false => field.read(self.reader),
        }
    }

    /// An optional member for which `null` is a value.
    pub fn nullable<T: Read>(&mut self, field: &mut Option<T>) -> Step {
        field.insert(T::blank()).read(self.reader)
    }

    /// A count for which `null` and anything negative mean 0.
    pub fn at_least_zero(&mut self, field: &mut u64) -> Step {
        match self.reader.peek() {
            b'-' => self.reader.number("an integer").map(drop),
            _ => self.defaulted(field),
        }
    }

    /// An optional object, for which `true` means an empty one and `false` none.
    #[inline(never)]
    pub fn switch<T: Read>(
        &mut self,
        field: &mut Option<T>,
        read: fn(&mut T, &mut Reader<'_>) -> Step,
    ) -> Step {
        match (!self.reader.null()).then(|| self.reader.switch()) {
            None | Some(Some(false)) => Ok(()),
            Some(is_on) => {
                let value = field.insert(T::blank());
                is_on.map_or_else(|| read(value, self.reader), |_| Ok(()))
            }
        }
    }

    /// Like [`Self::switch`], and none either where the object has only `modes`, all of them `false`.
    pub fn modes<T: Read>(&mut self, field: &mut Option<T>, modes: &Layout) -> Step {
        let start = self.reader.mark().at;
        self.switch(field, T::read)?;
        if are_all_off(self.reader.since(start), modes) {
            *field = None;
        }
        Ok(())
    }

    /// An optional list of strings, which may come as one string with spaces between them.
    pub fn words(&mut self, field: &mut Option<Vec<String>>) -> Step {
        if self.reader.peek() != b'"' {
            return field.read(self.reader);
        }
        let (text, words) = (self.reader.string()?, field.insert(Vec::new()));
        for word in text.split_ascii_whitespace() {
            self.reader.make_room(words)?;
            words.push(word.to_owned());
        }
        Ok(())
    }

    /// A required list, which may come as its one object.
    pub fn single<T: Read>(&mut self, field: &mut Vec<T>) -> Step {
        if self.reader.peek() != b'{' {
            return self.defaulted(field);
        }
        self.reader.make_room(field)?;
        field.push(self.reader.value()?);
        Ok(())
    }

    /// An optional member that goes to `extra` when it does not fit its field.
    pub fn lenient<T: Read>(&mut self, field: &mut Option<T>, extra: &mut impl Extra) -> Step {
        let (value, heap) = (self.reader.mark(), self.reader.heap);
        match field.read(self.reader) {
            Err(Stop) if !self.reader.fault().is_final() => {
                *field = None;
                self.reader.seek(value);
                self.reader.heap = heap;
                self.unknown(extra)
            }
            outcome => outcome,
        }
    }
}

fn are_all_off(json: &str, modes: &Layout) -> bool {
    let is_off = |reader: &mut Reader<'_>, key: &str| {
        let is_off = modes.index_of(key).is_some() && reader.eat("false");
        is_off.then_some(()).ok_or(Stop)
    };
    let all = |reader: &mut Reader<'_>| reader.members(|reader, key| is_off(reader, &key));
    let last_value = json.strip_suffix('}').unwrap_or_default().trim_ascii_end();
    last_value.ends_with("false") && Reader::run(json, all).is_ok()
}
