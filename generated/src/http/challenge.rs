//! Reads `WWW-Authenticate`, also as servers misspell it: without quotes or without commas.

/// What a server asks for in `WWW-Authenticate`: its `Bearer` challenge, or else its first.
///
/// All of it is the server's word. Check a URL in it before you fetch that.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Challenge {
    /// 401, or 403 for a token with too narrow a scope.
    pub status: u16,
    /// Such as `Bearer`. `None` if the server sent no challenge.
    pub scheme: Option<String>,
    /// The URL of the server's OAuth metadata, which names its authorization servers.
    pub resource_metadata: Option<String>,
    /// The scopes that the refused request needs.
    pub scopes: Vec<String>,
    /// Such as `invalid_token` or `insufficient_scope`.
    pub error: Option<String>,
    /// That error for a person.
    pub error_description: Option<String>,
    /// The server's name for what it protects.
    pub realm: Option<String>,
}

const FORBIDDEN: u16 = 403;

impl Challenge {
    /// `header` has all values, joined by commas. `None` for a 403 that no credentials would mend.
    pub(crate) fn read(status: u16, header: &str) -> Option<Self> {
        let blank = || Self {
            status,
            ..Self::default()
        };
        let (mut all, mut rest) = (Vec::<Self>::new(), header);
        loop {
            rest = rest.trim_start_matches([' ', '\t', ',', ';', '=']);
            let (name, after) = token(rest, &[' ', '\t', ',', '=']);
            if name.is_empty() {
                break;
            }
            let Some(value) = after.trim_start().strip_prefix('=') else {
                all.push(Self {
                    scheme: Some(name.to_owned()),
                    ..blank()
                });
                rest = after;
                continue;
            };
            let (value, after) = value_in(value.trim_start());
            if let Some(last) = all.last_mut() {
                last.set(name, value);
            }
            rest = after;
        }
        let is_bearer = |it: &Self| {
            it.scheme
                .as_ref()
                .is_some_and(|it| it.eq_ignore_ascii_case("bearer"))
        };
        let place = all.iter().position(is_bearer).unwrap_or(0);
        let chosen = all.into_iter().nth(place).unwrap_or_else(blank);
        let is_for_scope = chosen.error.as_deref() == Some("insufficient_scope");
        (status != FORBIDDEN || is_for_scope).then_some(chosen)
    }

    fn set(&mut self, name: &str, value: String) {
        match name.to_ascii_lowercase().as_str() {
            "resource_metadata" => self.resource_metadata = Some(value),
            "scope" => self.scopes = value.split_whitespace().map(str::to_owned).collect(),
            "error" => self.error = Some(value),
            "error_description" => self.error_description = Some(value),
            "realm" => self.realm = Some(value),
            _ => {}
        }
    }
}

fn token<'t>(text: &'t str, ends: &[char]) -> (&'t str, &'t str) {
    text.split_at(text.find(ends).unwrap_or(text.len()))
}

/// The value at the start of `text`, and what follows it.
fn value_in(text: &str) -> (String, &str) {
    let Some(quoted) = text.strip_prefix('"') else {
        let (value, rest) = token(text, &[' ', '\t', ',']);
        return (value.to_owned(), rest);
    };
    let (mut value, mut characters) = (String::new(), quoted.chars());
    while let Some(character) = characters.next().filter(|it| *it != '"') {
        value.extend(if character == '\\' {
            characters.next()
        } else {
            Some(character)
        });
    }
    (value, characters.as_str())
}
