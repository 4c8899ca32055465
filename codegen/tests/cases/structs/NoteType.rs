/// The schema's `NoteType`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum NoteType {
    /// `to-do`
    ToDo,
    /// `2nd`
    X2nd,
    /// A string that this revision does not define.
    Unknown(String),
}

impl NoteType {
    /// The string on the wire.
    #[inline]
    pub fn as_str(&self) -> &str {
        match self {
            Self::ToDo => "to-do",
            Self::X2nd => "2nd",
            Self::Unknown(text) => text,
        }
    }
}

impl From<&str> for NoteType {
    #[inline]
    fn from(value: &str) -> Self {
        match value {
            "to-do" => Self::ToDo,
            "2nd" => Self::X2nd,
            _ => Self::Unknown(value.to_owned()),
        }
    }
}

impl std::str::FromStr for NoteType {
    type Err = std::convert::Infallible;
    #[inline]
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(text.into())
    }
}

impl std::fmt::Display for NoteType {
    #[inline]
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl read::Read for NoteType {
    #[inline]
    fn blank() -> Self {
        Self::Unknown(String::new())
    }
    fn read(&mut self, reader: &mut read::Reader<'_>) -> read::Step {
        *self = Self::from(&*reader.string()?);
        Ok(())
    }
}

impl<'de> serde::Deserialize<'de> for NoteType {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        crate::message::deserialize(input)
    }
}
