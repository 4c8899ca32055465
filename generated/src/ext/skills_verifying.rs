//! What a host must check before it uses a skill's file.

use saphyr::{Scalar, Yaml, YamlLoader};
use saphyr_parser::{Event, Parser};
use sha2::{Digest, Sha256};

use super::*;
use crate::shape::Path;
use crate::shape::lint::path_in_skill;
use crate::syntax::read::excerpt;
use crate::toolkit::binary;

const MAX_FRONTMATTER_BYTES: usize = 64 << 10;

/// Each can be a copy of most of the front matter.
const MAX_ALIASED_NODES: usize = 256;

/// The loader copies each too.
const MAX_ANCHORS: usize = 16;

const AT_FRONTMATTER: Path<'_> = Path::Name(&Path::Root, "frontmatter");

fn fault(path: impl Into<String>, reason: impl Into<String>) -> Violation {
    let (path, reason) = (path.into(), reason.into());
    Violation { path, reason }
}

impl Skill {
    /// The bytes of the file `uri` in an answer to `resources/read`, once they have passed
    /// [`Self::verify`].
    ///
    /// # Errors
    ///
    /// If `result` does not hold that file, or as for [`Self::verify`].
    pub fn verified_file(
        &self,
        uri: &str,
        result: &ReadResourceResult,
    ) -> Result<Vec<u8>, Violation> {
        let content = match &result.contents[..] {
            // A server may spell the URI in another way, and the digest tells whether it is the file.
            [only] if self.file(uri).is_some() => Some(only),
            contents => contents.iter().find(|it| it.uri() == uri),
        };
        let bytes = match content {
            Some(ReadResourceContent::TextResourceContents(it)) => it.text.clone().into_bytes(),
            Some(ReadResourceContent::BlobResourceContents(it)) => {
                binary::decode(&it.blob, "").map_err(|error| fault("", error.message()))?
            }
            None => {
                let uri = excerpt(uri, 80);
                return Err(fault(
                    "",
                    format!("expected {uri:?} in the result, found none"),
                ));
            }
        };
        self.verify(uri, &bytes).map(|()| bytes)
    }

    /// Checks that `bytes` are the file `uri` as this entry describes it: its size, its digest and,
    /// for the skill's own `SKILL.md`, the front matter. A dynamic skill has only the last.
    ///
    /// A match shows that entry and file agree, and not that the server can be trusted.
    ///
    /// # Errors
    ///
    /// If the entry fails [`Self::check`], does not list the file, or differs from it. The path is
    /// that of the entry's member. Use nothing of the file then; `skills/get` gives a fresh entry.
    pub fn verify(&self, uri: &str, bytes: &[u8]) -> Result<(), Violation> {
        self.check()?;
        let files = self.resources.as_files();
        let path = self.directory().and_then(|it| path_in_skill(it, uri));
        match files.map(|files| files.iter().enumerate().find(|(_, it)| it.uri == uri)) {
            Some(Some((index, file))) => verify_content(file, index, bytes)?,
            None if path.is_some() => {}
            _ => {
                let reason = format!("expected {:?} among the skill's files", excerpt(uri, 80));
                return Err(fault("/resources", reason));
            }
        }
        match path.as_deref() == MANIFEST.strip_prefix('/') {
            true => self.verify_frontmatter(bytes),
            false => Ok(()),
        }
    }

    fn verify_frontmatter(&self, bytes: &[u8]) -> Result<(), Violation> {
        let unreadable =
            |reason: String| fault(AT_FRONTMATTER.pointer(), format!("SKILL.md {reason}"));
        let text = std::str::from_utf8(bytes)
            .map_err(|cause| unreadable(format!("is no text: {cause}")))?;
        let documents = frontmatter_in(text).and_then(load).map_err(unreadable)?;
        let listed = JsonValue::from_compact(written(&self.frontmatter)?);
        match &documents[..] {
            [found] => compare(&listed, found, &AT_FRONTMATTER),
            _ => Err(unreadable(
                "has front matter that is not one YAML document".to_owned(),
            )),
        }
    }
}

fn verify_content(file: &SkillResource, index: usize, bytes: &[u8]) -> Result<(), Violation> {
    if usize::try_from(file.size) != Ok(bytes.len()) {
        let reason = format!(
            "expected a file of {} bytes, found {}",
            file.size,
            bytes.len()
        );
        return Err(fault(format!("/resources/{index}/size"), reason));
    }
    let digest = format!("sha256:{:x}", Sha256::digest(bytes));
    if digest != file.digest {
        let reason = format!("expected a file with {}, found {digest}", file.digest);
        return Err(fault(format!("/resources/{index}/digest"), reason));
    }
    Ok(())
}

/// The text between the first line and the next line, which are both `---`.
fn frontmatter_in(text: &str) -> Result<&str, String> {
    let is_fence = |line: &&str| line.trim_ascii_end() == "---";
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut lines = text.split_inclusive('\n');
    let start = lines
        .next()
        .filter(is_fence)
        .ok_or("does not start with a line `---`")?
        .len();
    let length: usize = lines.take_while(|line| !is_fence(line)).map(str::len).sum();
    match text.get(start..start + length) {
        _ if start + length == text.len() => {
            Err("has no line `---` after its front matter".to_owned())
        }
        Some(yaml) if length <= MAX_FRONTMATTER_BYTES => Ok(yaml),
        _ => Err("has front matter past the limit of 64 KiB".to_owned()),
    }
}

fn load(yaml: &str) -> Result<Vec<Yaml<'_>>, String> {
    // Anchors are numbered from 1.
    let has_too_many = |(event, _): (Event<'_>, _)| match event {
        Event::Scalar(_, _, anchor, _)
        | Event::SequenceStart(anchor, _)
        | Event::MappingStart(anchor, _) => anchor > MAX_ANCHORS,
        _ => false,
    };
    if Parser::new_from_str(yaml)
        .map_while(Result::ok)
        .any(has_too_many)
    {
        return Err(format!(
            "has more than {MAX_ANCHORS} anchors in its front matter"
        ));
    }
    let mut loader = YamlLoader::default();
    loader.alias_limit(MAX_ALIASED_NODES);
    let parsed = Parser::new_from_str(yaml).load(&mut loader, true);
    match parsed.as_ref().err().or(loader.error()) {
        Some(cause) => Err(format!("has front matter that is no YAML: {cause}")),
        None => Ok(loader.into_documents()),
    }
}

fn describe(found: &Yaml<'_>) -> String {
    match found {
        Yaml::Value(Scalar::String(text)) => format!("{:?}", excerpt(text, 40)),
        Yaml::Value(Scalar::Null) => "null".to_owned(),
        Yaml::Sequence(items) => format!("a list of {}", items.len()),
        other => name_of(other).unwrap_or_else(|| "another kind of value".to_owned()),
    }
}

/// A key of YAML as JSON has it.
fn name_of(key: &Yaml<'_>) -> Option<String> {
    match key {
        Yaml::Value(Scalar::String(text)) => Some(text.to_string()),
        Yaml::Value(Scalar::Integer(number)) => Some(number.to_string()),
        Yaml::Value(Scalar::FloatingPoint(number)) => Some(number.to_string()),
        Yaml::Value(Scalar::Boolean(value)) => Some(value.to_string()),
        _ => None,
    }
}

/// It goes no deeper than `listed`, whose nesting is bounded.
fn compare(listed: &JsonValue, found: &Yaml<'_>, path: &Path<'_>) -> Result<(), Violation> {
    let is_equal = match (found, listed.to_array(), listed.to_object()) {
        (Yaml::Sequence(found), Some(listed), _) if found.len() == listed.len() => {
            let mut pairs = listed.iter().zip(found).enumerate();
            return pairs.try_for_each(|(at, (listed, found))| {
                compare(listed, found, &Path::Index(path, at))
            });
        }
        (Yaml::Mapping(found), _, Some(listed)) => {
            let mut unmatched = std::collections::BTreeMap::from_iter(listed);
            for (key, value) in found {
                let name = name_of(key).ok_or_else(|| {
                    fault(path.pointer(), "SKILL.md has a key that JSON cannot have")
                })?;
                let path = Path::Name(path, &name);
                let listed = unmatched.remove(&name);
                let listed = listed.ok_or_else(|| {
                    fault(path.pointer(), "SKILL.md has this, and the entry does not")
                })?;
                compare(&listed, value, &path)?;
            }
            return unmatched.keys().next().map_or(Ok(()), |name| {
                Err(fault(
                    Path::Name(path, name).pointer(),
                    "the entry has this, and SKILL.md does not",
                ))
            });
        }
        (Yaml::Value(Scalar::Null), ..) => listed.is_null(),
        (Yaml::Value(Scalar::Boolean(value)), ..) => listed.as_bool() == Some(*value),
        (Yaml::Value(Scalar::Integer(number)), ..) => listed.as_i64() == Some(*number),
        (Yaml::Value(Scalar::FloatingPoint(number)), ..) => listed.as_f64() == Some(number.0),
        // Servers differ in whether the line break before the closing `---` is part of a last block.
        (Yaml::Value(Scalar::String(text)), ..) => (listed.as_str())
            .is_some_and(|it| it.trim_end_matches('\n') == text.trim_end_matches('\n')),
        _ => false,
    };
    is_equal.then_some(()).ok_or_else(|| {
        let listed = excerpt(listed.as_json(), 40);
        fault(
            path.pointer(),
            format!(
                "expected {listed} in SKILL.md too, found {}",
                describe(found)
            ),
        )
    })
}
