//! Declaring skills, and finding a skill's files.

#[cfg(feature = "verify_skills")]
#[path = "skills_verifying.rs"]
mod verifying;

use super::*;
use crate::shape::lint::skill_faults;
use crate::shape::written;

/// The MIME type of a resource that is a directory.
pub const DIRECTORY_MIME_TYPE: &str = "inode/directory";

const MANIFEST: &str = "/SKILL.md";

/// Checks that a server with these capabilities can be sent `request`, if it is one of the
/// extension's three. Any other request passes.
///
/// # Errors
///
/// -32601, naming what was not declared.
pub fn check_request(
    server: &ServerCapabilities,
    request: &RequestFromClient,
) -> Result<(), RpcError> {
    match request.method() {
        GetSkillRequest::METHOD | ListSkillsRequest::METHOD => {
            server.check_extension::<SkillsExtensionCapability>()
        }
        ReadResourceDirectoryRequest::METHOD => {
            server.check_extension::<SkillsExtensionCapability>()?;
            let settings = server.extension::<SkillsExtensionCapability>();
            if let Ok(Some(SkillsExtensionCapability {
                directory_read: Some(true),
                ..
            })) = settings
            {
                return Ok(());
            }
            let error = RpcError::method_not_found();
            let message = format!(
                "{}: the setting `directoryRead` was not declared",
                error.message
            );
            Err(error.with_message(message))
        }
        _ => Ok(()),
    }
}

impl ServerCapabilities {
    /// Declares the extension, and with it `resources`, through which a skill's files are read.
    #[must_use]
    pub fn with_skills(mut self, settings: SkillsExtensionCapability) -> Self {
        self.resources.get_or_insert_default();
        self.with_extension(settings)
    }
}

impl SkillResources {
    /// For a skill whose files cannot be listed.
    pub const DYNAMIC: Self = Self::Dynamic(DynamicResources::Dynamic);
}

impl Skill {
    /// Checks that the entry keeps the specification's rules. A host must not load one that does not.
    ///
    /// # Errors
    ///
    /// The first fault, such as a name that is not its folder's, no `SKILL.md` among the files, a
    /// malformed digest or a file outside the skill. `lint()` lists them all.
    pub fn check(&self) -> Result<(), Violation> {
        let mut faults = self
            .validate()
            .into_iter()
            .chain(skill_faults(&written(self)?));
        faults.next().map_or(Ok(()), Err)
    }

    /// The URI of the skill's directory, against which its relative links resolve. It is `None`
    /// unless [`Self::uri`] names a `SKILL.md`.
    pub fn directory(&self) -> Option<&str> {
        self.uri.strip_suffix(MANIFEST)
    }

    /// The entry for the file at `uri`. A host must not read one that is not listed.
    pub fn file(&self, uri: &str) -> Option<&SkillResource> {
        let mut files = self.resources.as_files()?.iter();
        files.find(|file| file.uri == uri)
    }

    /// `SKILL.md` as an entry of `resources/list`.
    pub fn to_resource(&self) -> Resource {
        Resource::from_uri_and_name(&self.uri, &self.frontmatter.name)
            .with_description(&self.frontmatter.description)
            .with_mime_type("text/markdown")
    }
}
