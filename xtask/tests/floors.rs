//! Imports run one way, in the crate and in the generator.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use mcp_wire_codegen::HEADER;
use proc_macro2::{TokenStream, TokenTree};
use walkdir::WalkDir;

/// From the ground up. A module may use those on lower floors, and no other.
const CRATE: &[&[&str]] = &[
    &["syntax"],
    &["json"],
    &["shape"],
    &["message"],
    &["convert", "http", "protocol", "toolkit"],
    &["prelude"],
    &["helpers", "revisions"],
    &["ext"],
    &["bridge"],
    &["streamable"],
];

const GENERATOR: &[&[&str]] = &[
    &["error", "Error", "Files"],
    &["input"],
    &["normalise"],
    &["model"],
    &["emit"],
    &["diff"],
];

/// The first name of each path in `tree`, which follows `crate::`.
fn first_names(tree: &TokenTree) -> Vec<String> {
    let TokenTree::Group(group) = tree else {
        return vec![tree.to_string()];
    };
    let tokens: Vec<TokenTree> = group.stream().into_iter().collect();
    let paths = tokens.split(|token| token.to_string() == ",");
    paths
        .filter_map(<[_]>::first)
        .flat_map(first_names)
        .collect()
}

/// What `tokens`, which are `depth` modules below the root, name at the root.
fn names_at_root(tokens: TokenStream, depth: usize, found: &mut BTreeSet<String>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let is = |at: usize, text: &str| matches!(tokens.get(at), Some(token @ (TokenTree::Ident(_) | TokenTree::Punct(_))) if token.to_string() == text);
    for (at, token) in tokens.iter().enumerate() {
        let climbs = (0..)
            .take_while(|step| is(at + 3 * step, "super") && is(at + 3 * step + 1, ":"))
            .count();
        match token {
            // What the generator quotes is the crate's code, not its own.
            TokenTree::Group(_) if at >= 2 && is(at - 2, "quote") => {}
            TokenTree::Group(group) => names_at_root(group.stream(), depth, found),
            _ if is(at, "crate") && is(at + 1, ":") => found.extend(first_names(&tokens[at + 3])),
            _ if climbs == depth => found.extend(first_names(&tokens[at + 3 * climbs])),
            _ => {}
        }
    }
}

/// Each use that does not go down, in the hand-written `source` of the file `path`.
fn uses_not_down(floors: &[&[&str]], path: &str, source: &str) -> Vec<String> {
    let module = path.split(['/', '.']).next().unwrap();
    let floor = |name: &str| {
        let name = if name.starts_with("v20") {
            "revisions"
        } else {
            name
        };
        floors.iter().position(|floor| floor.contains(&name))
    };
    let own = floor(module).unwrap_or_else(|| panic!("give `{module}` a floor in this test"));
    // A helper is compiled into a revision, and an extension's additions into the extension.
    let depth = match module {
        "helpers" => 2,
        "ext" => 3,
        _ => path.split('/').filter(|part| *part != "mod.rs").count(),
    };
    let mut names = BTreeSet::new();
    names_at_root(source.parse().unwrap(), depth, &mut names);
    let not_down = names
        .iter()
        .filter(|name| *name != module && floor(name).is_none_or(|other| other >= own));
    not_down
        .map(|name| format!("{path} uses crate::{name}"))
        .collect()
}

fn check(folder: &str, floors: &[&[&str]]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .join(folder);
    let (mut faults, mut files) = (Vec::new(), 0);
    for entry in WalkDir::new(&root).into_iter().map(Result::unwrap) {
        let path = entry
            .path()
            .strip_prefix(&root)
            .unwrap()
            .to_string_lossy()
            .replace('\\', "/");
        if path.ends_with(".rs") && path != "lib.rs" {
            let source = fs::read_to_string(entry.path()).unwrap();
            if !source.starts_with(&format!("// {HEADER}")) {
                faults.extend(uses_not_down(floors, &path, &source));
                files += 1;
            }
        }
    }
    assert!(files > 30, "only {files} files in {folder}");
    assert!(
        faults.is_empty(),
        "name a lower floor instead:\n{}",
        faults.join("\n")
    );
}

#[test]
fn the_crate_has_floors() {
    check("generated/src", CRATE);
}

#[test]
fn the_generator_has_stages() {
    check("codegen/src", GENERATOR);
}

#[test]
fn a_use_that_goes_up_is_found_however_it_is_written() {
    for source in [
        "use crate::message::RpcError;",
        "use crate::{syntax::read, message};",
        "fn f() { super::super::message::g() }",
        "macro_rules! m { () => { $crate::message::g() } }",
    ] {
        assert_eq!(
            uses_not_down(CRATE, "json/a.rs", source),
            ["json/a.rs uses crate::message"],
            "{source}"
        );
    }
    assert_eq!(
        uses_not_down(CRATE, "json/a.rs", "use crate::RpcError;").len(),
        1
    );
}
