//! Progress bars.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A spinner until it is told a total, and then a bar. Any thread may move it.
pub(crate) struct Bar(ProgressBar);

impl Bar {
    pub(crate) fn new(task: &str, hidden: bool) -> Self {
        let bar = if hidden {
            ProgressBar::hidden()
        } else {
            ProgressBar::new_spinner()
        };
        let bar = bar
            .with_style(style("{spinner} {prefix} {elapsed}"))
            .with_prefix(task.to_owned())
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self(bar)
    }

    /// Shows that `done` of `total` steps are finished.
    pub(crate) fn count(&self, done: usize, total: usize) {
        let template = "{prefix} [{bar:30}] {human_pos}/{human_len}, {eta} left";
        self.advance(done as u64, total as u64, template);
    }

    /// Shows a library's progress under the name of its stage.
    pub(crate) fn stage(&self, progress: rp_core::Progress) {
        self.0.set_prefix(progress.stage);
        self.count(progress.done, progress.total);
    }

    /// Shows how far the reading of a file has come.
    pub(crate) fn bytes(&self, progress: &rp_data::ReadProgress) {
        let template = match progress.total_bytes() {
            Some(_) => "{prefix} [{bar:30}] {bytes}/{total_bytes}, {bytes_per_sec}, {eta} left",
            None => "{spinner} {prefix} {bytes}, {bytes_per_sec}",
        };
        let total = progress.total_bytes().unwrap_or(u64::MAX);
        self.advance(progress.bytes_read(), total, template);
    }

    fn advance(&self, done: u64, total: u64, template: &str) {
        self.0.set_position(done);
        if self.0.length() != Some(total) {
            self.0.set_style(style(template));
            self.0.set_length(total);
        }
    }
}

fn style(template: &str) -> ProgressStyle {
    let style = ProgressStyle::with_template(template).expect("the templates here are valid");
    style.progress_chars("=> ")
}
