/// The schema's `Tags`.
pub type Tags = Vec<String>;
