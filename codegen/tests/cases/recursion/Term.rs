/// One of `Leaf`, `Not`.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// See [`Leaf`].
    Leaf(Leaf),
    /// See [`Not`].
    Not(Box<Not>),
}

impl Term {
    /// The value, if this is [`Self::Leaf`].
    #[inline]
    pub fn as_leaf(&self) -> Option<&Leaf> {
        match self {
            Self::Leaf(value) => Some(value),
            _ => None,
        }
    }
    /// The value, if this is [`Self::Not`].
    #[inline]
    pub fn as_not(&self) -> Option<&Not> {
        match self {
            Self::Not(value) => Some(value),
            _ => None,
        }
    }
}

impl Term {
    #[inline(never)]
    fn read_as(&mut self, blank: Self, reader: &mut read::Reader<'_>) -> read::Step {
        *self = blank;
        match self {
            Self::Leaf(value) => value.read(reader),
            Self::Not(value) => value.read(reader),
        }
    }
}

impl read::Read for Term {
    #[inline]
    fn blank() -> Self {
        Self::Leaf(read::Read::blank())
    }
    fn read(&mut self, reader: &mut read::Reader<'_>) -> read::Step {
        reader
            .choose(
                &read::Choice {
                    clues: &[(0, read::Clue::Has("value")), (1, read::Clue::Has("not"))],
                    clueless: 0b0,
                    otherwise: None,
                    expected: "an object with one of `value`, `not`",
                },
                &mut |reader, arm| {
                    self
                        .read_as(
                            match arm {
                                0 => Self::Leaf(read::Read::blank()),
                                _ => Self::Not(read::Read::blank()),
                            },
                            reader,
                        )
                },
            )
    }
}

impl<'de> serde::Deserialize<'de> for Term {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        crate::message::deserialize(input)
    }
}
