//! Writes one line of compact JSON.

use serde::Serialize;
use serde::ser::Error as _;
use serde_json::{Error, Result};

use super::view::{Sink, View, present};
use crate::syntax::Layout;
use crate::syntax::read::scan::{is_short_and_plain, plain_end};
use crate::syntax::read::{Step, Stop};

pub struct Writer {
    pub json: String,
    /// Why it has stopped.
    pub fault: Option<Error>,
}

/// serde_json would write NaN or an infinity as `null`.
pub fn require_finite<E: serde::ser::Error>(number: f64) -> std::result::Result<(), E> {
    match number.is_finite() {
        true => Ok(()),
        false => Err(E::custom(format_args!("JSON has no way to say {number}"))),
    }
}

impl Writer {
    #[inline]
    pub fn new(json: String) -> Self {
        Self { json, fault: None }
    }

    pub fn value(&mut self, view: View<'_>) -> Step {
        match view {
            View::Absent | View::Null => self.json.push_str("null"),
            View::Boolean(true) => self.json.push_str("true"),
            View::Boolean(false) => self.json.push_str("false"),
            View::Signed(number) => return self.try_to(|it| it.number(number)),
            View::Unsigned(number) => return self.try_to(|it| it.number(number)),
            View::Number(number) => {
                return self.try_to(|it| require_finite(number).and_then(|()| it.number(number)));
            }
            View::String(text) => self.string(text),
            View::Json(json) | View::JsonObject(json) => self.json.push_str(json),
            View::List(list) => {
                self.json.push('[');
                (0..list.count()).try_for_each(|index| self.item(list.element(index)))?;
                self.close("]");
            }
            View::Map(map) => {
                self.json.push('{');
                for (key, value) in (0..map.count()).map(|index| map.member(index)) {
                    self.member(key, value)?;
                }
                self.close("}");
            }
            View::Object(object) => {
                self.json.push('{');
                object.json_members(self)?;
                self.close("}");
            }
            View::Unwritable(reason) => return Err(self.refuse(reason)),
        }
        Ok(())
    }

    #[inline(never)]
    fn try_to(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Step {
        self.fault = write(self).err();
        self.fault.is_none().then_some(()).ok_or(Stop)
    }

    /// Every item is followed by a comma, and closing takes the last one back.
    #[inline(always)]
    fn item(&mut self, view: View<'_>) -> Step {
        match view {
            // Most values are strings, and this spares them a call.
            View::String(text) => self.string(text),
            _ => self.value(view)?,
        }
        self.json.push(',');
        Ok(())
    }

    #[inline]
    pub fn close(&mut self, brackets: &str) {
        if self.json.ends_with(',') {
            self.json.pop();
        }
        self.json.push_str(brackets);
    }

    #[inline(always)]
    pub fn string(&mut self, text: &str) {
        if !is_short_and_plain(text.as_bytes()) {
            return self.other_string(text);
        }
        self.json.push('"');
        self.json.push_str(text);
        self.json.push('"');
    }

    #[inline(never)]
    fn other_string(&mut self, mut text: &str) {
        // With room for what follows it, a long string is not moved again.
        self.json.reserve(text.len() + text.len() / 16 + 2);
        self.json.push('"');
        loop {
            let plain = plain_end(text.as_bytes(), 0);
            let (head, rest) = text.split_at_checked(plain).unwrap_or((text, ""));
            self.json.push_str(head);
            let mut rest = rest.chars();
            match rest.next() {
                Some(special) => self.escape(special),
                None => return self.json.push('"'),
            }
            text = rest.as_str();
        }
    }

    #[inline]
    fn escape(&mut self, special: char) {
        let short = match special {
            '"' | '\\' => special,
            '\u{8}' => 'b',
            '\u{c}' => 'f',
            '\n' => 'n',
            '\r' => 'r',
            '\t' => 't',
            _ => {
                return self
                    .json
                    .push_str(&format!("\\u{:04x}", u32::from(special)));
            }
        };
        self.json.push('\\');
        self.json.push(short);
    }

    /// serde_json spells the digits.
    pub fn number(&mut self, number: impl Serialize) -> Result<()> {
        let mut digits = std::io::Cursor::new([0; 48]);
        serde_json::to_writer(&mut digits, &number)?;
        let written = digits.get_ref().iter().take(digits.position() as usize);
        self.json
            .extend(written.map(|&digit| char::from(digit & 0x7f)));
        Ok(())
    }
}

impl Sink for Writer {
    fn member(&mut self, key: &str, value: View<'_>) -> Step {
        self.string(key);
        self.json.push(':');
        self.item(value)
    }

    /// Spares each key the look for what needs an escape.
    fn declared(&mut self, layout: &Layout, values: &[View<'_>]) -> Step {
        for (key, value) in present(layout, values) {
            if key.needs_escape() {
                self.other_string(key.name);
                self.json.push(':');
            } else {
                self.json.push('"');
                self.json.push_str(key.name);
                self.json.push_str("\":");
            }
            self.item(*value)?;
        }
        Ok(())
    }

    fn refuse(&mut self, reason: &str) -> Stop {
        self.fault = Some(Error::custom(reason));
        Stop
    }
}
