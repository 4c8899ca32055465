/// The schema's `Page`.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// The member `items`.
    pub items: Vec<JsonValue>,
    /// The member `extra`.
    pub level: Option<Level>,
    /// The member `ttlMs`.
    pub ttl_ms: u64,
    /// Members that the schema does not declare.
    pub extra: JsonObject,
}

impl Page {
    /// A value with only what is required.
    #[inline]
    pub fn new(items: impl Into<Vec<JsonValue>>) -> Self {
        Self {
            items: items.into(),
            level: None,
            ttl_ms: 0,
            extra: JsonObject::new(),
        }
    }
    /// Sets [`Self::level`].
    #[must_use]
    pub fn with_level(mut self, level: impl Into<Level>) -> Self {
        self.level = Some(level.into());
        self
    }
    /// Sets [`Self::ttl_ms`].
    #[must_use]
    pub fn with_ttl_ms(mut self, ttl_ms: u64) -> Self {
        self.ttl_ms = ttl_ms;
        self
    }
    /// Sets [`Self::extra`].
    #[must_use]
    pub fn with_extra(mut self, extra: impl Into<JsonObject>) -> Self {
        self.extra = extra.into();
        self
    }
}

impl Page {
    pub(crate) const LAYOUT: read::Layout = read::Layout::new(
        &[
            read::key("resultType"),
            read::key("items"),
            read::key("extra"),
            read::key("ttlMs"),
        ],
        0b0,
    );
}

impl read::Members<'_> for Page {
    fn read_member(
        &mut self,
        index: usize,
        object: &mut read::Object<'_, '_>,
    ) -> read::Step {
        match index {
            0 => object.optional_constant("complete").map(drop),
            1 => object.defaulted(&mut self.items),
            2 => self.level.read(object.reader),
            3 => object.at_least_zero(&mut self.ttl_ms),
            _ => object.unknown(&mut self.extra),
        }
    }
}

impl read::Read for Page {
    #[inline]
    fn blank() -> Self {
        Self {
            items: Vec::new(),
            level: None,
            ttl_ms: 0,
            extra: JsonObject::new(),
        }
    }
    #[inline]
    fn read(&mut self, reader: &mut read::Reader<'_>) -> read::Step {
        reader.object(&Self::LAYOUT, self)
    }
}

impl<'de> serde::Deserialize<'de> for Page {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        crate::message::deserialize(input)
    }
}
