//! The entries of `methods.toml`, which explains them.

use serde::Deserialize;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MethodEntry {
    pub needs: Option<Capability>,
    pub options: Vec<MethodOption>,
    pub target: Option<String>,
    pub mirrors: Vec<Mirror>,
    pub extension: bool,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MethodOption {
    pub member: String,
    #[serde(default)]
    pub is: Vec<String>,
    pub needs: Capability,
    pub once: Option<Capability>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Mirror {
    Target,
    Arguments,
}

/// The keys that lead to a capability.
#[derive(Clone, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(from = "String")]
pub struct Capability(pub Vec<String>);

impl From<String> for Capability {
    fn from(path: String) -> Self {
        Self(path.split('.').map(str::to_owned).collect())
    }
}

impl MethodEntry {
    pub fn capabilities(&self) -> impl Iterator<Item = &Capability> {
        let options = self.options.iter();
        let of_options = options.flat_map(|option| option.once.iter().chain([&option.needs]));
        self.needs.iter().chain(of_options)
    }
}
