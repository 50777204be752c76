//! Safe functions over the only `unsafe` code in the workspace.

pub(crate) mod memory;
