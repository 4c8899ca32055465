/// The schema's `Forest`.
pub type Forest = Vec<Tree>;
