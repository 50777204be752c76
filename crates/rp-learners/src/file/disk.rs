//! Reading a file's bytes, and writing them whole or not at all.

use std::fs;
use std::io::{self, Read, Write};
use std::path::Path;

use super::container;
use crate::Error;

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    read_if_model(path).map_err(io_error("read", path))
}

pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_atomically(path, bytes).map_err(io_error("write", path))
}

pub(super) fn io_error(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Io {
        action,
        path: path.to_owned(),
        cause,
    }
}

/// Stops early on anything else, which may be a huge data file given by mistake.
fn read_if_model(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (fs::File::open(path)?, Vec::new());
    Read::take(&mut file, container::PREFIX as u64).read_to_end(&mut bytes)?;
    if container::begins_well(&bytes) {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut sink = rp_io::Destination::of(path)?.open()?;
    sink.write_all(bytes)?;
    sink.finish()
}
