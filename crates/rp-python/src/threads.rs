//! Running work outside the interpreter, on threads that a fork cannot strand.
//!
//! A forked child inherits rayon's global pool without its threads, and would wait on it for ever.
//! So that pool is never used. Each calling thread has its own, as under OpenMP, and makes another
//! on finding itself in a new process. No lock is involved that a fork could catch held.

use std::cell::Cell;
use std::num::NonZero;
use std::{mem, process, thread};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;

thread_local! {
    static KEPT: Kept = const { Kept(Cell::new(None)) };
}

/// A pool, and the process that started its threads.
struct Kept(Cell<Option<(ThreadPool, u32)>>);

impl Kept {
    fn take(&self) -> Option<ThreadPool> {
        let (pool, owner) = self.0.take()?;
        if owner == process::id() {
            return Some(pool);
        }
        // Dropping it would signal threads that are not in this process.
        mem::forget(pool);
        None
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        self.take();
    }
}

/// Runs `work` without the GIL, on as many threads as `rp_learn.get_threads()` allows.
pub(crate) fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = pool(py)?;
    let outcome = py.detach(|| pool.install(work));
    KEPT.with(|kept| kept.0.set(Some((pool, process::id()))));
    outcome
}

fn pool(py: Python<'_>) -> PyResult<ThreadPool> {
    let limit = py
        .import("rp_learn._threads")?
        .call_method0("get_threads")?;
    let threads: usize = limit.extract()?;
    match KEPT.with(Kept::take) {
        Some(pool) if pool.current_num_threads() == threads => Ok(pool),
        _ => ThreadPoolBuilder::new()
            .num_threads(threads)
            .thread_name(|_| "rp-learn".to_owned())
            .build()
            .map_err(|cause| {
                PyRuntimeError::new_err(format!("cannot start {threads} threads: {cause}"))
            }),
    }
}

/// The processors that this process may use, within its affinity and any container's quota.
#[pyfunction]
pub(crate) fn processors() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}
