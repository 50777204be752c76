//! Handing inputs and our results to the Python side, which times the peer and checks both.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use rp_core::{CsrView, DenseView, Real};
use rp_data::{OutputFormat, Writer};
use serde::de::DeserializeOwned;
use tempfile::TempDir;

const PEERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../benches");

/// A folder of arrays that lasts for one workload.
pub(crate) struct Exchange {
    folder: TempDir,
    python: PathBuf,
}

impl Exchange {
    pub(crate) fn new(python: &Path) -> Result<Self> {
        Ok(Self {
            folder: tempfile::tempdir()?,
            python: python.into(),
        })
    }

    pub(crate) fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    /// Saves what Python reads as `exchange.matrix(name)`.
    pub(crate) fn matrix<T: Real>(&self, name: &str, values: DenseView<'_, T>) -> Result<()> {
        let mut writer =
            Writer::create(self.path(&format!("{name}.npy")), OutputFormat::Npy, None)?;
        writer.write(&[], values)?;
        Ok(writer.finish()?)
    }

    /// Saves what Python reads as `exchange.vector(name)`.
    pub(crate) fn vector<T: Real>(&self, name: &str, values: &[T]) -> Result<()> {
        self.matrix(name, DenseView::row_major(values, values.len(), 1)?)
    }

    /// Saves what Python reads as `exchange.integers(name)`.
    pub(crate) fn integers(
        &self,
        name: &str,
        values: impl IntoIterator<Item = usize>,
    ) -> Result<()> {
        let values: Vec<_> = values.into_iter().map(|value| value as f64).collect();
        self.vector(name, &values)
    }

    /// Saves what Python reads as `exchange.sparse(name)`.
    pub(crate) fn sparse<T: Real>(&self, name: &str, x: CsrView<'_, T>) -> Result<()> {
        let rows = || (0..x.rows()).filter_map(|row| x.row(row));
        let (columns, values): (Vec<_>, Vec<_>) = rows().flat_map(|row| row.iter()).unzip();
        self.integers(&format!("{name}.shape"), [x.rows(), x.cols()])?;
        self.integers(
            &format!("{name}.counts"),
            rows().map(|row| row.values().len()),
        )?;
        self.integers(&format!("{name}.columns"), columns)?;
        self.vector(&format!("{name}.values"), &values)
    }

    /// Calls `module.function` of `benches/peers` in a new process, and gives what it returns.
    pub(crate) fn call<Reply: DeserializeOwned>(&self, function: &str) -> Result<Reply> {
        let threads = rayon::current_num_threads().to_string();
        let output = Command::new(&self.python)
            .args(["-m", "peers", function])
            .arg(self.folder.path())
            .env("PYTHONPATH", PEERS)
            .envs([
                ("OMP_NUM_THREADS", &threads),
                ("OPENBLAS_NUM_THREADS", &threads),
            ])
            // These would hold OpenBLAS to an older kernel than the processor's best.
            .env_remove("OPENBLAS_CORETYPE")
            .env_remove("OPENBLAS_L2_SIZE")
            .stderr(Stdio::inherit())
            .output()
            .with_context(|| format!("cannot start {}", self.python.display()))?;
        ensure!(
            output.status.success(),
            "{function} failed ({})",
            output.status
        );
        serde_json::from_slice(&output.stdout).with_context(|| format!("the reply of {function}"))
    }
}
