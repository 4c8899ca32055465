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

impl read::Read for Term {
    #[inline]
    fn blank() -> Self {
        Self::Leaf(read::Read::blank())
    }
    fn read(&mut self, reader: &mut read::Reader<'_>) -> read::Step {
        reader
            .choose(
                &read::Choice {
                    arms: &[&[read::Clue::Has("value")], &[read::Clue::Has("not")]],
                    otherwise: None,
                    expected: "an object with one of `value`, `not`",
                },
                &mut |reader, arm| match arm {
                    0 => reader.variant(self, Self::Leaf),
                    _ => reader.variant(self, Self::Not),
                },
            )
    }
}

impl<'de> serde::Deserialize<'de> for Term {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        crate::message::deserialize(input)
    }
}
