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
    pub(crate) const LAYOUT: read::Layout = read::Layout {
        keys: &["resultType", "items", "extra", "ttlMs"],
        required: 0b0,
    };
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
    fn read(&mut self, reader: &mut read::Reader<'_>) -> read::Step {
        let mut object = reader.object(&Self::LAYOUT)?;
        while let Some(key) = object.next_key()? {
            match key {
                "resultType" => object.optional_constant(0, "complete").map(drop),
                "items" => object.defaulted(1, &mut self.items),
                "extra" => object.member(2, &mut self.level),
                "ttlMs" => object.at_least_zero(3, &mut self.ttl_ms),
                _ => object.unknown(&mut self.extra),
            }?;
        }
        object.finish()
    }
}

impl<'de> serde::Deserialize<'de> for Page {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        crate::message::deserialize(input)
    }
}
