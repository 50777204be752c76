//! Python environments of our own, kept in the ignored cache.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result};

use crate::workspace::{root, run};

/// The interpreter of an environment that holds `requirements`, a path from the root. It is made on
/// first use, and brought up to date when they change.
pub(crate) fn ensure(name: &str, requirements: impl AsRef<Path>) -> Result<PathBuf> {
    let folder = root().join(".cache").join(name);
    let python = folder.join(if cfg!(windows) {
        "Scripts/python.exe"
    } else {
        "bin/python"
    });
    let (requirements, record) = (root().join(requirements), folder.join("installed.txt"));
    let wanted = fs::read(&requirements)?;
    if python.exists() && fs::read(&record).is_ok_and(|installed| installed == wanted) {
        return Ok(python);
    }
    let default = if cfg!(windows) { "python" } else { "python3" };
    let base = env::var_os("PYTHON").unwrap_or_else(|| default.into());
    // Standard output is kept for the verb's own result.
    run(Command::new(base)
        .args(["-m", "venv", "--clear"])
        .arg(&folder)
        .stdout(io::stderr()))
    .context("this needs Python 3.11 or later with `venv`; set PYTHON to choose one")?;
    let install = [
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-compile",
        "--disable-pip-version-check",
        "--requirement",
    ];
    run(Command::new(&python)
        .args(install)
        .arg(requirements)
        .stdout(io::stderr()))?;
    fs::write(record, wanted)?;
    Ok(python)
}
