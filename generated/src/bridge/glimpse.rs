use crate::message::{Decode, RequestId};
use crate::syntax::read::Reader;

/// How much of each end of an input is looked at when it cannot be read as a whole.
const END_BYTES: usize = 512;

/// What can still be told of input that is no message, so that whatever waits for it fails now.
#[derive(Default)]
pub(super) struct Glimpse {
    pub id: Option<RequestId>,
    pub has_method: bool,
    pub has_outcome: bool,
}

impl Glimpse {
    pub fn of(text: &str) -> Self {
        let mut glimpse = Self::default();
        glimpse.read(text);
        glimpse
    }

    /// For input that is too long or not UTF-8. Peers put the id before the payload or after it.
    pub fn of_ends(input: &[u8]) -> Self {
        let start = input.get(..END_BYTES).unwrap_or(input);
        let mut glimpse = Self::of(&String::from_utf8_lossy(start));
        let end = input.get(input.len().saturating_sub(END_BYTES)..);
        let end = String::from_utf8_lossy(end.unwrap_or_default());
        if let Some(members) = end.rfind(r#""id""#).and_then(|at| end.get(at..)) {
            // Only members of the message itself are closed by one brace.
            let mut last = Self::default();
            if last.read(&format!("{{{members}")) {
                glimpse.id = glimpse.id.or(last.id);
            }
        }
        glimpse
    }

    /// Notes the members up to the first fault, and says whether there is none.
    fn read(&mut self, text: &str) -> bool {
        let read = Reader::run(text, |reader| {
            reader.members(|reader, key| {
                self.has_method |= key == "method";
                self.has_outcome |= key == "result" || key == "error";
                let span = reader.skip()?;
                // A number at the very end may be cut short.
                if key == "id" && reader.offset() < text.len() {
                    self.id = RequestId::from_json(reader.since(span.start)).ok();
                }
                Ok(())
            })
        });
        read.is_ok()
    }
}
