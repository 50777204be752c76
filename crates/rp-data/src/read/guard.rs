//! Calling a library that may panic on a damaged file.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::Error;

/// Turns a panic into an error. Whatever `read` has borrowed must not be read from again.
pub(super) fn guarded<T>(
    format: &str,
    read: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(Error::malformed(format!("the {format} is damaged"))))
}
