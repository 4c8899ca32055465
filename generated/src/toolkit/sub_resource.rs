/// Whether a subscription to the URI `listed` hears of an update of `updated`.
#[inline]
pub fn covers(listed: &str, updated: &str) -> bool {
    let is_within = |rest: &str| rest.is_empty() || rest.starts_with(['/', '#', '?']);
    let rest = updated.strip_prefix(listed);
    rest.is_some_and(|rest| is_within(rest) || listed.ends_with('/'))
}
