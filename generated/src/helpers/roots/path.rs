//! A root from a folder's path.

use std::path::{Component, Path, Prefix};

use super::*;
use crate::syntax::percent;

impl Root {
    /// The root with the `file://` URI of `path`. It is `None` unless that is absolute and Unicode.
    #[inline]
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        let path = Some(path.as_ref()).filter(|path| path.is_absolute())?;
        let (mut host, mut segments) = (String::new(), Vec::new());
        for component in path.components() {
            match component {
                Component::RootDir => {}
                Component::Prefix(prefix) => match prefix.kind() {
                    Prefix::Disk(letter) | Prefix::VerbatimDisk(letter) => {
                        segments.push(format!("{}:", char::from(letter)));
                    }
                    Prefix::UNC(server, share) | Prefix::VerbatimUNC(server, share) => {
                        percent::encode(server.to_str()?, "", &mut host);
                        segments.push(share.to_str()?.to_owned());
                    }
                    Prefix::Verbatim(_) | Prefix::DeviceNS(_) => return None,
                },
                other => segments.push(other.as_os_str().to_str()?.to_owned()),
            }
        }
        let mut uri = format!("file://{host}/");
        percent::encode(&segments.join("/"), "/:@", &mut uri);
        Some(Self::new(uri))
    }
}
