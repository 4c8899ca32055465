/// A [`Named`] with every kind of member.
#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    /// The member `example.com/dueAt`.
    pub due_at: Option<Option<i64>>,
    /// The member `_meta`.
    pub meta: Option<JsonObject>,
    /// What to call it.
    pub name: String,
    /// The member `tags`.
    pub tags: Option<Tags>,
    /// The member `type`.
    pub type_: Option<NoteType>,
    /// Whether the optional constant `mode` is left out, as it is when it did not come.
    pub omit_mode: bool,
    /// Members that the schema does not declare.
    pub extra: JsonObject,
}

impl Note {
    /// A value with only what is required.
    #[inline]
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            due_at: None,
            meta: None,
            name: name.into(),
            tags: None,
            type_: None,
            omit_mode: false,
            extra: JsonObject::new(),
        }
    }
    /// Sets [`Self::due_at`].
    #[must_use]
    pub fn with_due_at(mut self, due_at: impl Into<Option<i64>>) -> Self {
        self.due_at = Some(due_at.into());
        self
    }
    /// Sets [`Self::meta`].
    #[must_use]
    pub fn with_meta(mut self, meta: impl Into<JsonObject>) -> Self {
        self.meta = Some(meta.into());
        self
    }
    /// Sets [`Self::tags`].
    #[must_use]
    pub fn with_tags(mut self, tags: impl Into<Tags>) -> Self {
        self.tags = Some(tags.into());
        self
    }
    /// Sets [`Self::type_`].
    #[must_use]
    pub fn with_type(mut self, type_: impl Into<NoteType>) -> Self {
        self.type_ = Some(type_.into());
        self
    }
    /// [`Self::with_tags`], from `&str`s or any iterator of strings.
    #[must_use]
    pub fn with_tags_from(
        self,
        texts: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        self.with_tags(
            Vec::from_iter(texts.into_iter().map(|text| text.as_ref().to_owned())),
        )
    }
    /// Sets [`Self::omit_mode`].
    #[must_use]
    pub fn with_omit_mode(mut self, omit_mode: bool) -> Self {
        self.omit_mode = omit_mode;
        self
    }
    /// Sets [`Self::extra`].
    #[must_use]
    pub fn with_extra(mut self, extra: impl Into<JsonObject>) -> Self {
        self.extra = extra.into();
        self
    }
}

impl Note {
    pub(crate) const LAYOUT: read::Layout = read::Layout::new(
        &[
            read::key("kind"),
            read::key("mode"),
            read::key("name"),
            read::key("example.com/dueAt"),
            read::key("_meta"),
            read::key("tags"),
            read::key("type"),
        ],
        0b101,
    );
}

impl read::Members<'_> for Note {
    fn read_member(
        &mut self,
        index: usize,
        object: &mut read::Object<'_, '_>,
    ) -> read::Step {
        match index {
            0 => object.constant("note"),
            1 => object.optional_constant("plain").map(|came| self.omit_mode = !came),
            2 => self.name.read(object.reader),
            3 => object.nullable(&mut self.due_at),
            4 => self.meta.read(object.reader),
            5 => self.tags.read(object.reader),
            6 => self.type_.read(object.reader),
            _ => object.unknown(&mut self.extra),
        }
    }
}

impl read::Read for Note {
    #[inline]
    fn blank() -> Self {
        Self {
            due_at: None,
            meta: None,
            name: read::Read::blank(),
            tags: None,
            type_: None,
            omit_mode: true,
            extra: JsonObject::new(),
        }
    }
    #[inline]
    fn read(&mut self, reader: &mut read::Reader<'_>) -> read::Step {
        reader.object(&Self::LAYOUT, self)
    }
}

impl<'de> serde::Deserialize<'de> for Note {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        crate::message::deserialize(input)
    }
}
