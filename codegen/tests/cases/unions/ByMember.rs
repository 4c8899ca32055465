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

impl ByMember {
    #[inline(never)]
    fn read_as(&mut self, blank: Self, reader: &mut read::Reader<'_>) -> read::Step {
        *self = blank;
        match self {
            Self::Blob(value) => value.read(reader),
            Self::Text(value) => value.read(reader),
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
                    clues: &[(0, read::Clue::Has("blob")), (1, read::Clue::Has("text"))],
                    clueless: 0b0,
                    otherwise: None,
                    expected: "an object with one of `blob`, `text`",
                },
                &mut |reader, arm| {
                    self
                        .read_as(
                            match arm {
                                0 => Self::Blob(read::Read::blank()),
                                _ => Self::Text(read::Read::blank()),
                            },
                            reader,
                        )
                },
            )
    }
}

impl<'de> serde::Deserialize<'de> for ByMember {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        crate::message::deserialize(input)
    }
}
