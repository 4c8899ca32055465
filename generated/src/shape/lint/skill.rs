//! The rules for a skill's entry, from the Skills extension and the Agent Skills format.

use std::borrow::Cow;
use std::collections::HashSet;

use super::Walk;
use crate::json::Cursor;
use crate::shape::{Path, PathAllowance, Violation};
use crate::syntax::percent;

const MANIFEST: &str = "/SKILL.md";
const MAX_NAME_CHARS: usize = 64;
const MAX_DESCRIPTION_CHARS: usize = 1024;

/// Up to these every host must load a skill. Past them it may.
const MAX_FILES: usize = 512;
const MAX_BYTES: u64 = 16 << 20;

/// What forbids a host to load the skill whose entry we wrote as `json`, beside its schema.
pub fn skill_faults(json: &str) -> Vec<Violation> {
    let (allowance, found) = (PathAllowance::of(json), Vec::new());
    let mut walk = Walk { allowance, found };
    walk.skill(Cursor::new(json), &Path::Root);
    walk.found.extend(walk.allowance.check().err());
    walk.found
}

/// The path of the file `uri` within `directory`, as a host that unescapes it finds it. It is
/// `None` if that would be outside, or could be spelt in another way.
pub fn path_in_skill(directory: &str, uri: &str) -> Option<String> {
    let escaped = uri.strip_prefix(directory)?.strip_prefix('/')?;
    let path = percent::decode(escaped)?.replace('\\', "/");
    let has_drive = matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let is_plain = |path: &str| path.split('/').all(|it| !matches!(it, "" | "." | ".."));
    // What follows `?` or `#` is no part of the path for a host that parses the URI.
    let before_query = percent::decode(escaped.split(['?', '#']).next()?)?;
    (!has_drive && !path.contains('\0') && is_plain(&path) && !climbs(&before_query))
        .then_some(path)
}

fn climbs(uri: &str) -> bool {
    percent::decode(uri).is_none_or(|it| it.split(['/', '\\']).any(|segment| segment == ".."))
}

fn is_name(name: &str) -> bool {
    let is_letter = |it: char| it.is_alphanumeric() && !it.is_uppercase();
    let is_word = |word: &str| !word.is_empty() && word.chars().all(is_letter);
    name.chars().count() <= MAX_NAME_CHARS && name.split('-').all(is_word)
}

fn is_digest(digest: &str) -> bool {
    let is_digit = |it| matches!(it, b'0'..=b'9' | b'a'..=b'f');
    (digest.strip_prefix("sha256:")).is_some_and(|it| it.len() == 64 && it.bytes().all(is_digit))
}

fn text<'a>(object: Cursor<'a>, key: &str) -> Cow<'a, str> {
    object.get(key).and_then(Cursor::string).unwrap_or_default()
}

impl Walk {
    pub(super) fn skill(&mut self, entry: Cursor<'_>, path: &Path<'_>) {
        let uri = text(entry, "uri");
        let directory = uri.strip_suffix(MANIFEST).filter(|it| !climbs(it));
        if directory.is_none() {
            self.unmet(
                "the URI of a folder's SKILL.md",
                &uri,
                &Path::Name(path, "uri"),
            );
        }
        if let Some(frontmatter) = entry.get("frontmatter") {
            self.frontmatter(frontmatter, directory, &Path::Name(path, "frontmatter"));
        }
        if let Some(files) = entry.get("resources").filter(|it| it.peek() == b'[') {
            self.files(files, &uri, directory, &Path::Name(path, "resources"));
        }
    }

    fn frontmatter(&mut self, frontmatter: Cursor<'_>, directory: Option<&str>, path: &Path<'_>) {
        let (name, at_name) = (text(frontmatter, "name"), Path::Name(path, "name"));
        let folder = directory.and_then(|it| percent::decode(it.rsplit('/').next()?));
        if !is_name(&name) {
            let expected = "1 to 64 small letters and digits, with single `-` between them";
            self.unmet(expected, &name, &at_name);
        } else if folder.is_some_and(|folder| folder != name) {
            self.unmet("the name of the skill's folder", &name, &at_name);
        }
        let description = text(frontmatter, "description");
        if !(1..=MAX_DESCRIPTION_CHARS).contains(&description.chars().count()) {
            self.unmet(
                "1 to 1,024 characters",
                &description,
                &Path::Name(path, "description"),
            );
        }
    }

    fn files(
        &mut self,
        files: Cursor<'_>,
        manifest: &str,
        directory: Option<&str>,
        path: &Path<'_>,
    ) {
        let (mut seen, mut has_manifest) = (HashSet::new(), false);
        for (index, file) in files.elements().enumerate() {
            let (uri, digest) = (text(file, "uri"), text(file, "digest"));
            let at_file = Path::Index(path, index);
            let at_uri = Path::Name(&at_file, "uri");
            match directory.map(|it| path_in_skill(it, &uri).map(|path| seen.insert(path))) {
                Some(None) => self.unmet("a file within the skill's folder", &uri, &at_uri),
                Some(Some(false)) => self.unmet("a file that is listed once", &uri, &at_uri),
                _ => {}
            }
            if !is_digest(&digest) {
                let expected = "`sha256:` and 64 small hexadecimal digits";
                self.unmet(expected, &digest, &Path::Name(&at_file, "digest"));
            }
            has_manifest |= uri == manifest;
        }
        if !has_manifest {
            self.report(
                path,
                "expected the skill's SKILL.md among its files, found none",
            );
        }
    }

    pub(super) fn skill_limits(&mut self, entry: Cursor<'_>, path: &Path<'_>) {
        let files = entry
            .get("resources")
            .into_iter()
            .flat_map(Cursor::elements);
        let sizes = files.map(|it| it.get("size").and_then(|it| it.json().parse().ok()));
        let (count, bytes) = sizes.fold((0, 0_u64), |(count, bytes), size| {
            (count + 1, bytes.saturating_add(size.unwrap_or(0)))
        });
        if count > MAX_FILES || bytes > MAX_BYTES {
            self.report(
                &Path::Name(path, "resources"),
                format!(
                    "expected at most 512 files of 16 MiB together, found {count} of {bytes} bytes"
                ),
            );
        }
    }
}
