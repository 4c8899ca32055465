/// One of `Integer`, `Number`, `StringArray`.
#[derive(Clone, Debug, PartialEq)]
pub enum ByKind {
    /// A JSON integer.
    Integer(i64),
    /// A JSON number.
    Number(f64),
    /// A list.
    StringArray(Vec<String>),
}

impl ByKind {
    /// The value, if this is [`Self::Integer`].
    #[inline]
    pub fn as_integer(&self) -> Option<&i64> {
        match self {
            Self::Integer(value) => Some(value),
            _ => None,
        }
    }
    /// The value, if this is [`Self::Number`].
    #[inline]
    pub fn as_number(&self) -> Option<&f64> {
        match self {
            Self::Number(value) => Some(value),
            _ => None,
        }
    }
    /// The value, if this is [`Self::StringArray`].
    #[inline]
    pub fn as_string_array(&self) -> Option<&Vec<String>> {
        match self {
            Self::StringArray(value) => Some(value),
            _ => None,
        }
    }
}

impl ByKind {
    #[inline(never)]
    fn read_as(&mut self, blank: Self, reader: &mut read::Reader<'_>) -> read::Step {
        *self = blank;
        match self {
            Self::Integer(value) => value.read(reader),
            Self::Number(value) => value.read(reader),
            Self::StringArray(value) => value.read(reader),
        }
    }
}

impl read::Read for ByKind {
    #[inline]
    fn blank() -> Self {
        Self::Integer(read::Read::blank())
    }
    fn read(&mut self, reader: &mut read::Reader<'_>) -> read::Step {
        match reader.peek() {
            b'-' | b'0'..=b'9' if reader.at_integer() => {
                self.read_as(Self::Integer(read::Read::blank()), reader)
            }
            b'-' | b'0'..=b'9' => self.read_as(Self::Number(read::Read::blank()), reader),
            b'[' => self.read_as(Self::StringArray(read::Read::blank()), reader),
            _ => reader.expected("an integer or a number or an array"),
        }
    }
}

impl<'de> serde::Deserialize<'de> for ByKind {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        crate::message::deserialize(input)
    }
}
