//! Installs the peers that `tests/interop` pins.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use xshell::Shell;

use super::process;

const INSTALL_LIMIT: Duration = Duration::from_secs(600);

pub struct Peers {
    scripts: PathBuf,
    python: PathBuf,
    /// For the scripts in `old/`, whose SDK cannot stand beside the new one.
    old_python: PathBuf,
    node: PathBuf,
}

impl Peers {
    pub fn install(shell: &Shell, scripts: &Path, home: &Path) -> Result<Self> {
        let peers = Self {
            scripts: scripts.to_owned(),
            python: home.join("python"),
            old_python: home.join("old-python"),
            node: home.join("node"),
        };

        for (pins, folder) in [
            ("requirements.txt", &peers.python),
            ("old/requirements.txt", &peers.old_python),
        ] {
            let mut venv = Command::new("python3");
            venv.args(["-m", "venv", "."]);
            let mut pip = Command::new(folder.join("bin/python"));
            // Most of what it would compile is never imported.
            pip.args([
                "-m",
                "pip",
                "install",
                "--no-compile",
                "--requirement",
                "requirements.txt",
            ]);
            install(shell, &scripts.join(pins), folder, [venv, pip])?;
        }

        let mut npm = Command::new("npm");
        npm.args(["install", "--no-audit", "--no-fund"]);
        install(shell, &scripts.join("package.json"), &peers.node, [npm])?;

        // Node looks for packages beside the script.
        for script in shell.read_dir(scripts)? {
            if script.extension().is_some_and(|end| end == "mjs") {
                shell.copy_file(script, &peers.node)?;
            }
        }
        Ok(peers)
    }

    /// The command line that runs one of our Python scripts.
    pub fn python_script(&self, name: &str) -> [PathBuf; 2] {
        [self.python.join("bin/python"), self.scripts.join(name)]
    }

    /// The same for one in `old/`.
    pub fn old_python_script(&self, name: &str) -> [PathBuf; 2] {
        [
            self.old_python.join("bin/python"),
            self.scripts.join("old").join(name),
        ]
    }

    /// The command line that runs one of our Node scripts.
    pub fn node_script(&self, name: &str) -> [PathBuf; 2] {
        [
            self.node.join("node_modules/.bin/node"),
            self.node.join(name),
        ]
    }

    /// The command line that runs a package's program on the pinned Node.
    pub fn node_program(&self, name: &str) -> [PathBuf; 2] {
        self.node_script(&format!("node_modules/.bin/{name}"))
    }

    /// By its path, as both its versions would have one name in `.bin`.
    pub fn everything(&self) -> [PathBuf; 2] {
        self.node_script("node_modules/@modelcontextprotocol/server-everything/dist/index.js")
    }

    pub fn node_package(&self, name: &str) -> PathBuf {
        self.node.join("node_modules").join(name)
    }
}

/// Runs `steps` in a fresh `folder`, unless they have been run there for these `pins`.
fn install(
    shell: &Shell,
    pins: &Path,
    folder: &Path,
    steps: impl IntoIterator<Item = Command>,
) -> Result<()> {
    let (wanted, stamp) = (shell.read_file(pins)?, folder.join("installed"));
    if shell.read_file(&stamp).is_ok_and(|found| found == wanted) {
        return Ok(());
    }
    println!("installing {}", pins.display());
    shell.remove_path(folder)?;
    shell.copy_file(pins, shell.create_dir(folder)?)?;
    for mut step in steps {
        process::run(
            step.current_dir(folder),
            "",
            &folder.join("install"),
            INSTALL_LIMIT,
        )
        .with_context(|| format!("cannot install {}", pins.display()))?;
    }
    Ok(shell.write_file(stamp, wanted)?)
}
