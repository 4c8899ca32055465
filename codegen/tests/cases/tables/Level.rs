/// The schema's `Level`.
///
/// Ordered from least to most. An unknown value is above all.
#[derive(PartialOrd, Ord)]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Level {
    /// `unknown`
    Unrated,
    /// `low`
    Low,
    /// `high`
    High,
    /// A string that this revision does not define.
    Unknown(String),
}

impl Level {
    /// The string on the wire.
    #[inline]
    pub fn as_str(&self) -> &str {
        match self {
            Self::Unrated => "unknown",
            Self::Low => "low",
            Self::High => "high",
            Self::Unknown(text) => text,
        }
    }
}

impl From<&str> for Level {
    #[inline]
    fn from(value: &str) -> Self {
        match value {
            "unknown" => Self::Unrated,
            "low" => Self::Low,
            "high" => Self::High,
            _ => Self::Unknown(value.to_owned()),
        }
    }
}

impl std::str::FromStr for Level {
    type Err = std::convert::Infallible;
    #[inline]
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Ok(text.into())
    }
}

impl std::fmt::Display for Level {
    #[inline]
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl read::Read for Level {
    #[inline]
    fn blank() -> Self {
        Self::Unknown(String::new())
    }
    fn read(&mut self, reader: &mut read::Reader<'_>) -> read::Step {
        *self = Self::from(&*reader.string()?);
        Ok(())
    }
}

impl<'de> serde::Deserialize<'de> for Level {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        crate::message::deserialize(input)
    }
}
