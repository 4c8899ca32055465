//! The formats that the specification gives in prose.

/// `schema/lints.toml` explains each.
#[derive(Clone, Copy, PartialEq)]
pub enum Lint {
    Uri,
    FileUri,
    ToolName,
    UniqueNames,
    MetaKeys,
    ExtensionIds,
    ImageUri,
    InputSchema,
    Skill,
    Asks,
    None,
}

impl Lint {
    /// What was expected instead, if `text` breaks this rule.
    pub fn unmet_by(self, text: &str) -> Option<&'static str> {
        let (holds, expected) = match self {
            Self::Uri => (has_scheme(text), "a URI with a scheme"),
            Self::FileUri => (
                text.starts_with("file://"),
                "a URI that starts with file://",
            ),
            Self::ToolName => (
                (1..=128).contains(&text.len()) && is_made_of(text, "_-."),
                "1 to 128 of A-Z, a-z, 0-9, `_`, `-` and `.`",
            ),
            Self::MetaKeys => (is_meta_key(text), "a key like `com.example/name` or `name`"),
            Self::ExtensionIds => (
                is_meta_key(text)
                    && text
                        .split_once('/')
                        .is_some_and(|(_, name)| !name.is_empty()),
                "an id with a prefix, like `com.example/name`",
            ),
            Self::ImageUri => (
                is_image_uri(text),
                "a URI with the scheme https, http or data",
            ),
            Self::UniqueNames | Self::InputSchema | Self::Skill | Self::Asks | Self::None => {
                (true, "")
            }
        };
        (!holds).then_some(expected)
    }
}

/// Whether it has only ASCII letters and digits, and `marks`.
pub fn is_made_of(text: &str, marks: &str) -> bool {
    text.chars()
        .all(|next| next.is_ascii_alphanumeric() || marks.contains(next))
}

fn starts_with_letter(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic())
}

/// RFC 3986, section 3.1.
fn has_scheme(uri: &str) -> bool {
    uri.split_once(':')
        .is_some_and(|(scheme, _)| starts_with_letter(scheme) && is_made_of(scheme, "+-."))
}

/// Any other scheme, such as `javascript` or `file`, is a danger to whoever shows the image.
fn is_image_uri(uri: &str) -> bool {
    let scheme = uri
        .split_once(':')
        .map(|(scheme, _)| scheme.to_ascii_lowercase());
    matches!(scheme.as_deref(), Some("https" | "http" | "data"))
}

fn is_meta_key(key: &str) -> bool {
    let is_word = |word: &str, marks: &str| {
        is_made_of(word, marks) && word.trim_matches(|end| marks.contains(end)) == word
    };
    let is_label = |label: &str| starts_with_letter(label) && is_word(label, "-");
    match key.split_once('/') {
        Some((prefix, name)) => prefix.split('.').all(is_label) && is_word(name, "-_."),
        None => is_word(key, "-_."),
    }
}
