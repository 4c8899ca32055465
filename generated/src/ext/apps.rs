//! Views: attaching one to a tool, serving it, and reading both back.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::*;

/// The MIME type of a view.
pub const VIEW_MIME_TYPE: &str = "text/html;profile=mcp-app";

/// The `protocolVersion` of `ui/initialize` that these types are for.
pub const VIEW_PROTOCOL_VERSION: &str = "2026-01-26";

const SCHEME: &str = "ui://";
const UI: &str = "ui";
const RESOURCE_URI: &str = "resourceUri";
/// Where older servers name a tool's view.
const FLAT_RESOURCE_URI: &str = "ui/resourceUri";

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A page that a host shows for a tool: a `ui://` resource.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// The resource's URI.
    pub uri: String,
    /// The whole HTML document.
    pub html: String,
    /// What it may load and use. Without one a host goes by the entry in `resources/list`
    /// ([`Resource::ui`]), or else allows nothing from outside.
    pub policy: Option<McpUiResourceMeta>,
}

impl View {
    /// A view without a policy.
    ///
    /// # Errors
    ///
    /// -32603 unless `uri` starts with `ui://`, as hosts show no other.
    pub fn new(uri: impl Into<String>, html: impl Into<String>) -> Result<Self, RpcError> {
        let (uri, html, policy) = (uri.into(), html.into(), None);
        match uri.starts_with(SCHEME) {
            true => Ok(Self { uri, html, policy }),
            false => Err(fault(
                String::new(),
                &format!(
                    "expected a view's URI to start with {SCHEME}, found {:?}",
                    excerpt(&uri)
                ),
            )
            .into()),
        }
    }

    /// Sets [`Self::policy`].
    #[must_use]
    pub fn with_policy(mut self, policy: McpUiResourceMeta) -> Self {
        self.policy = Some(policy);
        self
    }

    /// Its entry in `resources/list`.
    pub fn to_resource(&self, name: impl Into<String>) -> Resource {
        let resource = Resource::from_uri_and_name(&self.uri, name).with_mime_type(VIEW_MIME_TYPE);
        self.policy
            .iter()
            .cloned()
            .fold(resource, Resource::with_ui)
    }

    /// The answer to `resources/read`.
    pub fn to_result(&self) -> ReadResourceResult {
        let text = TextResourceContents::from_uri_and_text(&self.uri, &self.html)
            .with_mime_type(VIEW_MIME_TYPE);
        let text = self
            .policy
            .iter()
            .cloned()
            .fold(text, TextResourceContents::with_ui);
        ReadResourceResult::new([text.into()])
    }

    /// The first view in an answer to `resources/read`, whether it came as text or as a blob.
    ///
    /// # Errors
    ///
    /// -32603 with the member's path, if there is none, or its blob or policy cannot be read.
    pub fn from_result(result: &ReadResourceResult) -> Result<Self, DecodeError> {
        let mut contents = result.contents.iter().enumerate();
        let Some((index, content)) = contents.find(|(_, content)| is_view(content)) else {
            let reason =
                format!("expected a {SCHEME} resource of the type {VIEW_MIME_TYPE}, found none");
            return Err(fault("/contents".to_owned(), &reason));
        };
        let place = format!("/contents/{index}");
        let (html, policy) = match content {
            ReadResourceContent::TextResourceContents(text) => (text.text.clone(), text.ui()),
            ReadResourceContent::BlobResourceContents(blob) => {
                let bytes = BASE64.decode(&blob.blob).ok();
                let html = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
                let unreadable = || fault(format!("{place}/blob"), "expected UTF-8 text in Base64");
                (html.ok_or_else(unreadable)?, blob.ui())
            }
        };
        let policy =
            policy.map_err(|error| error.below(&place).with_code(RpcError::INTERNAL_ERROR))?;
        let uri = content.uri().to_owned();
        Ok(Self { uri, html, policy })
    }
}

fn fault(path: String, reason: &str) -> DecodeError {
    DecodeError::new(RpcError::INTERNAL_ERROR, path, reason)
}

fn excerpt(text: &str) -> String {
    crate::syntax::read::excerpt(text, 64)
}

fn is_view(content: &ReadResourceContent) -> bool {
    let mime_type = match content {
        ReadResourceContent::TextResourceContents(text) => &text.mime_type,
        ReadResourceContent::BlobResourceContents(blob) => &blob.mime_type,
    };
    content.uri().starts_with(SCHEME) && mime_type.as_deref().is_some_and(is_view_type)
}

/// A MIME type may be written with spaces, quotes, capitals and further parameters.
fn is_view_type(mime_type: &str) -> bool {
    let plain = mime_type.replace([' ', '\t', '"'], "").to_ascii_lowercase();
    let (mut found, mut wanted) = (plain.split(';'), VIEW_MIME_TYPE.split(';'));
    found.next() == wanted.next() && wanted.all(|wanted| found.clone().any(|part| part == wanted))
}

/// These three read one member of `_meta.ui` each, so a fault in another does not hide it.
/// [`Tool::ui`] reads the whole entry, and names its fault.
impl Tool {
    /// The URI of the tool's view, if it has one that starts with `ui://`.
    pub fn view_uri(&self) -> Option<String> {
        let flat = || self.meta.as_ref()?.get(FLAT_RESOURCE_URI).cloned();
        let uri = self.ui_member(RESOURCE_URI).or_else(flat)?;
        let uri = uri.as_str().filter(|uri| uri.starts_with(SCHEME))?;
        Some(uri.into_owned())
    }

    /// Whether the model, or a view, may see and call the tool. Both may unless it says otherwise.
    pub fn is_visible_to(&self, caller: &McpUiToolVisibility) -> bool {
        let Some(visibility) = self.ui_member("visibility") else {
            return true;
        };
        // A lone string is a slip, but ignoring it would show the tool to those it is hidden from.
        let callers = visibility
            .to_array()
            .or_else(|| visibility.as_str().map(|_| vec![visibility.clone()]));
        let is_caller =
            |listed: &JsonValue| listed.as_str().is_some_and(|name| name == caller.as_str());
        callers.is_none_or(|callers| callers.iter().any(is_caller))
    }

    /// The ways to open the tool's view, less any that are malformed.
    pub fn entrypoints(&self) -> Vec<McpUiEntrypoint> {
        let listed = self
            .view_uri()
            .and_then(|_| self.ui_member("entrypoints")?.to_array());
        let listed = listed.into_iter().flatten();
        listed
            .filter_map(|entry| Decoder::UNLIMITED.decode(entry.as_json()).ok())
            .collect()
    }

    fn ui_member(&self, key: &str) -> Option<JsonValue> {
        self.meta.as_ref()?[UI]
            .get(key)
            .filter(|value| !value.is_null())
    }
}

impl Tool {
    /// Has hosts show `view` for this tool. The rest of `_meta.ui` stays.
    #[must_use]
    pub fn with_view(mut self, view: &View) -> Self {
        let meta = self.meta.get_or_insert_default();
        let ui = meta[UI].to_object().unwrap_or_default();
        meta.insert(UI, ui.with(RESOURCE_URI, view.uri.as_str()));
        self
    }
}

impl ClientCapabilities {
    /// Declares that the client shows views.
    #[must_use]
    pub fn with_views(self) -> Self {
        self.with_extension(
            McpUiClientCapabilities::new().with_mime_types([VIEW_MIME_TYPE.to_owned()]),
        )
    }

    /// Whether the client declares the extension, with [`VIEW_MIME_TYPE`] among its types.
    pub fn shows_views(&self) -> bool {
        let settings = self.extension::<McpUiClientCapabilities>().ok().flatten();
        let mut types = settings
            .into_iter()
            .flat_map(|settings| settings.mime_types)
            .flatten();
        types.any(|mime_type| is_view_type(&mime_type))
    }
}

impl ServerCapabilities {
    /// Declares that the server has views, and with that `resources`, through which they are read.
    #[must_use]
    pub fn with_views(mut self) -> Self {
        self.resources.get_or_insert_default();
        // The settings are a client's, so a server's are `{}`.
        self.with_extension(McpUiClientCapabilities::new())
    }
}

/// A view gets the result without its `resultType`.
impl From<CallToolResult> for McpUiToolResultNotificationParams {
    fn from(result: CallToolResult) -> Self {
        let CallToolResult {
            content,
            is_error,
            meta,
            structured_content,
            extra,
        } = result;
        Self {
            content,
            is_error,
            meta,
            structured_content,
            extra,
        }
    }
}

impl From<McpUiToolResultNotificationParams> for CallToolResult {
    fn from(params: McpUiToolResultNotificationParams) -> Self {
        let McpUiToolResultNotificationParams {
            content,
            is_error,
            meta,
            structured_content,
            extra,
        } = params;
        Self {
            content,
            is_error,
            meta,
            structured_content,
            extra,
        }
    }
}

impl From<McpUiGlobalEntrypoint> for McpUiEntrypoint {
    fn from(entrypoint: McpUiGlobalEntrypoint) -> Self {
        Self::new("global").with_extra(entrypoint.extra)
    }
}

impl From<McpUiThreadEntrypoint> for McpUiEntrypoint {
    fn from(entrypoint: McpUiThreadEntrypoint) -> Self {
        Self::new("thread").with_extra(entrypoint.extra)
    }
}
