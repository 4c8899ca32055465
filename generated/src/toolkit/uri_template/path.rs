//! A matched value as a path that stays inside a folder.

use std::path::PathBuf;

/// Windows opens these in any folder, with any extension.
const DEVICES: [&str; 6] = ["aux", "con", "conin$", "conout$", "nul", "prn"];

/// The error says what was found.
pub fn relative(value: &str) -> Result<PathBuf, &'static str> {
    if value.starts_with('/') {
        return Err("a leading `/`");
    }
    let names = || value.split('/').filter(|name| !matches!(*name, "" | "."));
    if let Some(fault) = names().find_map(fault_of) {
        return Err(fault);
    }
    names().next().map(|_| names().collect()).ok_or("no name")
}

/// All but the last rule hold on every system, so that a server's tests show them.
fn fault_of(name: &str) -> Option<&'static str> {
    Some(match name.as_bytes() {
        // Windows drops spaces and dots from the end of a name.
        [b'.', b'.', ..] if name.trim_matches(['.', ' ']).is_empty() => "`..`",
        _ if name.contains('\\') => "a backslash",
        _ if name.contains(char::is_control) => "a control character",
        [drive, b':', ..] if drive.is_ascii_alphabetic() => "a drive",
        _ if cfg!(windows) && (name.contains(':') || is_device(name)) => "a device or a stream",
        _ => return None,
    })
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default();
    let stem = stem.trim_end().to_ascii_lowercase();
    let port = stem.strip_prefix("com").or(stem.strip_prefix("lpt"));
    DEVICES.contains(&&*stem) || port.is_some_and(|it| it.parse().is_ok_and(char::is_numeric))
}
