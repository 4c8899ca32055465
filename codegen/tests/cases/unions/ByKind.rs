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

impl read::Read for ByKind {
    #[inline]
    fn blank() -> Self {
        Self::Integer(read::Read::blank())
    }
    fn read(&mut self, reader: &mut read::Reader<'_>) -> read::Step {
        match reader.peek() {
            b'-' | b'0'..=b'9' if reader.at_integer() => {
                reader.variant(self, Self::Integer)
            }
            b'-' | b'0'..=b'9' => reader.variant(self, Self::Number),
            b'[' => reader.variant(self, Self::StringArray),
            _ => reader.expected("an integer or a number or an array"),
        }
    }
}

impl<'de> serde::Deserialize<'de> for ByKind {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        crate::message::deserialize(input)
    }
}
