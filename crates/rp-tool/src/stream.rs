//! Working through a file that may be larger than memory.

use std::path::Path;
use std::sync::mpsc;
use std::{panic, thread};

use anyhow::{Context, Result};
use rp_data::{Chunks, Dataset, ReadOptions};

use crate::console::Console;

/// Two chunks are in memory at once: one being read, and one being worked on.
const CHUNK_BYTES: usize = 32 << 20;
const CHUNK_ROWS: usize = 1 << 16;

/// Opens a file in chunks so small that `results` numbers for each row take no more room.
pub(crate) fn open(options: ReadOptions, path: &Path, results: usize) -> Result<Chunks> {
    let rows = CHUNK_BYTES / size_of::<f64>() / results.max(1);
    let options = options.chunk_bytes(CHUNK_BYTES);
    Ok(options.chunk_rows(rows.min(CHUNK_ROWS)).chunks(path)?)
}

/// Calls `work` on each chunk while another thread reads the next, and says what was read. Gives
/// the number of rows.
pub(crate) fn each_chunk(
    mut chunks: Chunks,
    console: &Console,
    task: &str,
    mut work: impl FnMut(Dataset) -> Result<()>,
) -> Result<usize> {
    let (bar, progress) = (console.bar(task), chunks.progress());
    let (sender, receiver) = mpsc::sync_channel(0);
    // Not scoped: after a failure here, it may still be waiting on a pipe.
    let reader = thread::Builder::new().spawn(move || {
        _ = chunks.try_for_each(|chunk| sender.send(chunk).map_err(drop));
        chunks
    });
    let reader = reader.context("cannot start the reading thread")?;
    let mut rows = 0;
    for chunk in receiver {
        let chunk = chunk?;
        let first = rows;
        rows += chunk.rows();
        work(chunk).map_err(|error| match first {
            0 => error,
            _ => error.context(format!("in the rows from {first} on")),
        })?;
        bar.bytes(&progress);
    }
    let chunks = reader
        .join()
        .unwrap_or_else(|fault| panic::resume_unwind(fault));
    drop(bar);
    console.tell_of(chunks.account());
    Ok(rows)
}

/// Whether a path can be read a second time, as a pipe cannot. A missing file fails when opened.
pub(crate) fn can_reread(path: &Path) -> bool {
    let is_file = path
        .metadata()
        .map_or(true, |found| found.is_file() || found.is_dir());
    is_file && !crate::console::is_standard(path)
}
