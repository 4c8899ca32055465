/// One of `Blob`, `Text`.
#[derive(Clone, Debug, PartialEq)]
pub enum ByMember {
    /// See [`Blob`].
    Blob(Blob),
    /// See [`Text`].
    Text(Text),
}

impl ByMember {
    /// The value, if this is [`Self::Blob`].
    #[inline]
    pub fn as_blob(&self) -> Option<&Blob> {
        match self {
            Self::Blob(value) => Some(value),
            _ => None,
        }
    }
    /// The value, if this is [`Self::Text`].
    #[inline]
    pub fn as_text(&self) -> Option<&Text> {
        match self {
            Self::Text(value) => Some(value),
            _ => None,
        }
    }
}

impl read::Read for ByMember {
    #[inline]
    fn blank() -> Self {
        Self::Text(read::Read::blank())
    }
    fn read(&mut self, reader: &mut read::Reader<'_>) -> read::Step {
        reader
            .choose(
                &read::Choice {
                    arms: &[&[read::Clue::Has("blob")], &[read::Clue::Has("text")]],
                    otherwise: None,
                    expected: "an object with one of `blob`, `text`",
                },
                &mut |reader, arm| match arm {
                    0 => reader.variant(self, Self::Blob),
                    _ => reader.variant(self, Self::Text),
                },
            )
    }
}

impl<'de> serde::Deserialize<'de> for ByMember {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        crate::message::deserialize(input)
    }
}
