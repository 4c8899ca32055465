/// One of `Audio`, `Image`.
#[derive(Clone, Debug, PartialEq)]
pub enum ByTag {
    /// See [`Audio`].
    Audio(Audio),
    /// See [`Image`].
    Image(Image),
    /// An object whose `type` this revision does not define, whole.
    Unknown(JsonObject),
}

impl ByTag {
    /// The value, if this is [`Self::Audio`].
    #[inline]
    pub fn as_audio(&self) -> Option<&Audio> {
        match self {
            Self::Audio(value) => Some(value),
            _ => None,
        }
    }
    /// The value, if this is [`Self::Image`].
    #[inline]
    pub fn as_image(&self) -> Option<&Image> {
        match self {
            Self::Image(value) => Some(value),
            _ => None,
        }
    }
}

impl ByTag {
    #[inline(never)]
    fn read_as(&mut self, blank: Self, reader: &mut read::Reader<'_>) -> read::Step {
        *self = blank;
        match self {
            Self::Audio(value) => value.read(reader),
            Self::Image(value) => value.read(reader),
            Self::Unknown(value) => value.read(reader),
        }
    }
}

impl read::Read for ByTag {
    #[inline]
    fn blank() -> Self {
        Self::Unknown(read::Read::blank())
    }
    fn read(&mut self, reader: &mut read::Reader<'_>) -> read::Step {
        match &*reader.tag("type", None)? {
            "audio" => self.read_as(Self::Audio(read::Read::blank()), reader),
            "image" => self.read_as(Self::Image(read::Read::blank()), reader),
            _ => {
                reader.refuse_second_tag("type")?;
                self.read_as(Self::Unknown(read::Read::blank()), reader)
            }
        }
    }
}

impl<'de> serde::Deserialize<'de> for ByTag {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        crate::message::deserialize(input)
    }
}
