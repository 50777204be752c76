//! What long work tells its caller.

/// How far a long piece of work has come. Callbacks that take it may be called from any thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Progress {
    /// What is being counted, such as `"members"` or `"splits"`.
    pub stage: &'static str,
    /// How many are finished.
    pub done: usize,
    /// How many there are at most; a solver may stop sooner.
    pub total: usize,
}

impl Progress {
    /// `done` of at most `total`.
    pub const fn new(stage: &'static str, done: usize, total: usize) -> Self {
        Self { stage, done, total }
    }
}

/// The engine's callback, given the tasks done and their total.
pub(crate) type Watcher<'a> = dyn Fn(usize, usize) + Sync + 'a;
