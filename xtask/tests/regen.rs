//! `cargo xtask regen` and `diff`, run as a program in a scratch workspace.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::SystemTime;

use mcp_wire_codegen::PASSAGES;
use tempfile::TempDir;
use walkdir::WalkDir;

const SCHEMA: &str = "schema/1/schema.json";
const TYPES: &str = "generated/src/v1/types/common.rs";
const SHAPES: &str = "generated/src/v1/shapes.rs";
const STRAY: &str = "generated/src/v1/read/stray.rs";
const PAGE: &str = "docs/revisions.md";
const MANIFEST: &str = "generated/Cargo.toml";
const BEGIN: &str = "# `cargo xtask regen` writes from here.";
const END: &str = "# `cargo xtask regen` writes to here.";

struct Workspace(TempDir);

impl Workspace {
    /// With one small revision, freshly generated.
    fn new() -> Self {
        let workspace = Self(TempDir::new().unwrap());
        for path in PASSAGES {
            workspace.write(path, format!("before\n{BEGIN}\n{END}\nafter\n"));
        }
        workspace.write(SCHEMA, r#"{"$defs": {"Role": {"enum": ["user"]}}}"#);
        for table in ["errata", "helpers", "naming", "reading"] {
            workspace.write(&format!("schema/{table}.toml"), "");
        }
        workspace.name_revision("1");
        workspace.run(&["regen"]).unwrap();
        workspace
    }

    fn name_revision(&self, name: &str) {
        let entry = format!("[[revision]]\nname = '{name}'\nschema = '1/schema.json'\n");
        self.write("schema/revisions.toml", entry);
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = WalkDir::new(self.0.path()).into_iter().map(Result::unwrap);
        let files = entries.filter(|entry| entry.file_type().is_file());
        files
            .map(|file| (file.path().to_owned(), fs::read(file.path()).unwrap()))
            .collect()
    }

    /// What it printed: on success, or on a failure that is no crash.
    fn run(&self, arguments: &[&str]) -> Result<String, String> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
        command
            .args(arguments)
            .env("CARGO_MANIFEST_DIR", self.path("xtask"));
        let output = command.output().unwrap();
        match output.status.code() {
            Some(0) => Ok(String::from_utf8(output.stdout).unwrap()),
            Some(1) => Err(String::from_utf8(output.stderr).unwrap()),
            _ => panic!("{output:?}"),
        }
    }

    /// Also asserts that no file was added, removed or written, even with the same bytes.
    #[track_caller]
    fn run_without_writing(&self, arguments: &[&str]) -> Result<String, String> {
        let (before, long_ago) = (self.files(), SystemTime::UNIX_EPOCH);
        for path in before.keys() {
            let file = File::options().write(true).open(path).unwrap();
            file.set_modified(long_ago).unwrap();
        }
        let outcome = self.run(arguments);
        assert!(self.files() == before, "{arguments:?} changed the files");
        for path in before.keys() {
            let modified = fs::metadata(path).unwrap().modified().unwrap();
            assert_eq!(modified, long_ago, "{arguments:?} wrote {}", path.display());
        }
        outcome
    }

    fn damage(&self) {
        self.write(TYPES, "// Edited.\n");
        self.write(PAGE, b"\xff");
        self.write(STRAY, "");
        fs::remove_file(self.path(SHAPES)).unwrap();
    }

    #[track_caller]
    fn assert_fresh(&self) {
        for arguments in [&["regen", "--check"][..], &["regen"]] {
            let printed = self.run_without_writing(arguments).unwrap();
            assert!(printed.contains("up to date"), "{printed}");
        }
    }
}

#[test]
fn fresh_output_is_left_alone() {
    let workspace = Workspace::new();
    let types = fs::read_to_string(workspace.path(TYPES)).unwrap();
    assert!(types.contains("pub enum Role"), "{types}");
    workspace.assert_fresh();
}

#[test]
fn check_names_each_stale_file_and_the_command() {
    let workspace = Workspace::new();
    workspace.damage();
    let expected = format!(
        "error: the generated files are stale:\n  orphaned: {STRAY}\n  differs:  {PAGE}\n  \
        missing:  {SHAPES}\n  differs:  {TYPES}\nRun `cargo xtask regen` and commit the result.\n"
    );
    assert_eq!(
        workspace.run_without_writing(&["regen", "--check"]),
        Err(expected)
    );
}

#[test]
fn check_fails_on_an_orphan_alone() {
    let workspace = Workspace::new();
    workspace.write(STRAY, "");
    let error = workspace
        .run_without_writing(&["regen", "--check"])
        .unwrap_err();
    assert!(error.contains(STRAY), "{error}");
}

#[test]
fn check_fails_when_the_schema_has_moved_on() {
    let workspace = Workspace::new();
    workspace.write(
        SCHEMA,
        r#"{"$defs": {"Role": {"enum": ["user", "assistant"]}}}"#,
    );
    let error = workspace
        .run_without_writing(&["regen", "--check"])
        .unwrap_err();
    assert!(error.contains(&format!("differs:  {TYPES}")), "{error}");
}

#[test]
fn regen_mends_all_that_check_finds() {
    let workspace = Workspace::new();
    let fresh = workspace.files();
    workspace.damage();
    workspace.run(&["regen"]).unwrap();
    assert!(workspace.files() == fresh);
}

#[test]
fn a_checkout_with_crlf_is_fresh() {
    let workspace = Workspace::new();
    for (path, bytes) in workspace.files() {
        fs::write(
            path,
            String::from_utf8(bytes).unwrap().replace('\n', "\r\n"),
        )
        .unwrap();
    }
    workspace.assert_fresh();
}

#[test]
fn a_revision_that_is_gone_loses_its_folder() {
    let workspace = Workspace::new();
    for (old, new) in [("1", "draft"), ("draft", "2")] {
        workspace.name_revision(new);
        workspace.run(&["regen"]).unwrap();
        assert!(!workspace.path(&format!("generated/src/v{old}")).exists());
        assert!(
            workspace
                .path(&format!("generated/src/v{new}/mod.rs"))
                .exists()
        );
    }
}

#[test]
fn a_new_revision_reaches_each_list_of_features_and_check_holds_them() {
    let workspace = Workspace::new();
    let entry = |name| format!("[[revision]]\nname = '{name}'\nschema = '1/schema.json'\n");
    let entries = format!("{}{}default = true\n", entry("2-b"), entry("1"));
    workspace.write("schema/revisions.toml", entries);
    let stale = workspace.run_without_writing(&["regen", "--check"]);
    workspace.run(&["regen"]).unwrap();
    for path in PASSAGES {
        assert!(
            stale
                .as_ref()
                .unwrap_err()
                .contains(&format!("differs:  {path}"))
        );
        let text = fs::read_to_string(workspace.path(path)).unwrap();
        assert!(text.contains("2_b"), "{text}");
    }
    let features = "default = [\"1\"]\n2_b = []\n1 = []\nbridge = [\"2_b\", \"1\"]";
    assert_eq!(
        fs::read_to_string(workspace.path(MANIFEST)).unwrap(),
        format!("before\n{BEGIN}\n{features}\n{END}\nafter\n")
    );
    workspace.assert_fresh();
}

#[test]
fn a_list_that_has_lost_its_mark_is_named_and_nothing_changes() {
    let workspace = Workspace::new();
    workspace.damage();
    workspace.write(MANIFEST, format!("{END}\n{BEGIN}\n"));
    let error = workspace.run_without_writing(&["regen"]).unwrap_err();
    assert!(
        error.starts_with(&format!("error: {MANIFEST}#: expected a comment")),
        "{error}"
    );
}

#[test]
fn diff_takes_a_file_on_either_side_and_writes_nothing() {
    let workspace = Workspace::new();
    workspace.write(
        "next.json",
        "\u{feff}{\"$defs\": {\"Role\": {\"enum\": [\"user\", \"tool\"]}}}\r\n",
    );
    let file = workspace.path("next.json");
    let file = file.to_str().unwrap();
    for (sides, row) in [
        (
            ["1", file],
            "| `\"tool\"` | `Role` | added |  | refuse | **breaks** |",
        ),
        (
            [file, "1"],
            "| `\"tool\"` | `Role` | removed | refuse |  | **breaks** |",
        ),
        (["1", "1"], "They differ in no method, type or member."),
    ] {
        let printed = workspace.run_without_writing(&["diff", sides[0], sides[1]]);
        assert!(printed.as_ref().unwrap().contains(row), "{printed:?}");
    }
    workspace.write("next.json", r#"{"$defs": {"A": {"$ref": "B"}}}"#);
    for (sides, start) in [
        (["1", file], format!("{file}#/$defs/A/$ref: dangling")),
        (
            ["1", "2"],
            "schema/revisions.toml#: there is no revision 2".to_owned(),
        ),
        (["1", "gone.json"], "gone.json: cannot read it".to_owned()),
        (
            [file, file],
            format!("{file}#: a file is compared with a revision"),
        ),
    ] {
        let error = workspace.run(&["diff", sides[0], sides[1]]).unwrap_err();
        assert!(error.starts_with(&format!("error: {start}")), "{error}");
    }
}

#[test]
fn a_hand_written_folder_is_no_orphan() {
    let workspace = Workspace::new();
    workspace.write("generated/src/version/mod.rs", "//! Hand-written.\n");
    workspace.assert_fresh();
}

#[test]
fn a_bad_schema_is_one_line_and_changes_nothing() {
    let workspace = Workspace::new();
    workspace.damage();
    for (schema, start) in [
        (
            &br#"{"$defs": {"A": {"$ref": "B"}}}"#[..],
            "#/$defs/A/$ref: dangling",
        ),
        (b"{", "#: not JSON"),
        (b"\xff\xfe{\0}\0", ": cannot read it as UTF-8"),
    ] {
        workspace.write(SCHEMA, schema);
        let error = workspace.run_without_writing(&["regen"]).unwrap_err();
        assert!(
            error.starts_with(&format!("error: {SCHEMA}{start}")),
            "{error}"
        );
        assert_eq!(error.lines().count(), 1, "{error}");
    }
}

#[test]
fn a_misspelt_check_does_not_write() {
    let workspace = Workspace::new();
    workspace.damage();
    let error = workspace
        .run_without_writing(&["regen", "--chekc"])
        .unwrap_err();
    assert!(error.contains("--chekc"), "{error}");
}
