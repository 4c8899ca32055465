//! Two skills, whose files are resources, and the three methods that tell of them.

use std::collections::BTreeMap;

use mcp_wire::ext::skills::*;
use mcp_wire::v2026_07_28::*;
use sha2::{Digest, Sha256};

use crate::handlers;

const MARKDOWN: &str = "text/markdown";
/// Small, so that a client has to follow a cursor.
const PAGE_SIZE: usize = 1;

struct Source {
    directory: &'static str,
    name: &'static str,
    description: &'static str,
    /// The files beside `SKILL.md`, by their path.
    further: &'static [(&'static str, &'static str)],
}

const SOURCES: [Source; 2] = [
    Source {
        directory: "skill://office/letters",
        name: "letters",
        description: "Writes a letter from a template.",
        further: &[
            ("templates/formal.md", "Dear Sir or Madam,\n"),
            ("templates/short/thanks.md", "Thank you!\n"),
        ],
    },
    Source {
        directory: "skill://tea",
        name: "tea",
        description: "Brews a pot of tea.",
        further: &[],
    },
];

impl Source {
    /// Each file's URI and text, `SKILL.md` first.
    fn files(&self) -> impl Iterator<Item = (String, String)> {
        let Self {
            directory,
            name,
            description,
            ..
        } = self;
        let manifest =
            format!("---\nname: {name}\ndescription: {description}\n---\n\n{description}\n");
        let further = self
            .further
            .iter()
            .map(|(path, text)| (*path, (*text).to_owned()));
        let all = [("SKILL.md", manifest)].into_iter().chain(further);
        all.map(move |(path, text)| (format!("{directory}/{path}"), text))
    }

    fn entry(&self) -> Skill {
        let files = self.files().map(|(uri, text)| {
            let digest = format!("sha256:{:x}", Sha256::digest(&text));
            SkillResource::from_uri_digest_and_size(uri, digest, text.len() as i64)
        });
        Skill::new(
            SkillFrontmatter::from_name_and_description(self.name, self.description),
            files.collect::<Vec<_>>(),
            format!("{}/SKILL.md", self.directory),
        )
    }
}

fn entries() -> impl Iterator<Item = Skill> {
    SOURCES.iter().map(Source::entry)
}

fn files() -> impl Iterator<Item = (String, String)> {
    SOURCES.iter().flat_map(Source::files)
}

pub fn resources() -> impl Iterator<Item = Resource> {
    entries().map(|skill| skill.to_resource())
}

pub fn read(uri: &str) -> Option<ReadResourceContent> {
    let (uri, text) = files().find(|(found, _)| found == uri)?;
    Some(ReadResourceContent::text(uri, text).with_mime_type(MARKDOWN))
}

/// `None` if `request` is not one of the extension's.
pub fn handle(request: &RequestFromClient) -> Result<Option<ResultFromServer>, RpcError> {
    Ok(
        if let Some(list) = request.parse_as::<ListSkillsRequest>()? {
            Some(page(&list, entries().collect())?.into())
        } else if let Some(get) = request.parse_as::<GetSkillRequest>()? {
            let skill = entries().find(|skill| skill.uri == get.params.uri);
            let skill = skill.ok_or_else(|| handlers::unknown("skill", &get.params.uri))?;
            Some(GetSkillResult::new(skill).into())
        } else if let Some(read) = request.parse_as::<ReadResourceDirectoryRequest>()? {
            Some(page(&read, children(&read.params.uri)?)?.into())
        } else {
            None
        },
    )
}

/// The cursor is the index of the page's first item.
fn page<R: Paged>(request: &R, mut all: Vec<R::Item>) -> Result<R::Result, RpcError> {
    let cursor = request.cursor().unwrap_or("0");
    let start = cursor.parse().ok().filter(|start| *start < all.len());
    let start = start.ok_or_else(|| handlers::unknown("cursor", cursor))?;
    let end = all.len().min(start + PAGE_SIZE);
    let next = (end < all.len()).then(|| end.to_string());
    Ok(R::page(all.drain(start..end).collect(), next))
}

fn children(directory: &str) -> Result<Vec<Resource>, RpcError> {
    let start = format!("{directory}/");
    let mut types = BTreeMap::new();
    for (uri, _) in files() {
        if let Some(path) = uri.strip_prefix(&start) {
            let (name, mime_type) = match path.split_once('/') {
                Some((folder, _)) => (folder, DIRECTORY_MIME_TYPE),
                None => (path, MARKDOWN),
            };
            types.insert(name.to_owned(), mime_type);
        }
    }
    if types.is_empty() {
        return Err(handlers::unknown("directory", directory));
    }
    let children = types.into_iter().map(|(name, mime_type)| {
        Resource::from_uri_and_name(format!("{start}{name}"), name).with_mime_type(mime_type)
    });
    Ok(children.collect())
}
