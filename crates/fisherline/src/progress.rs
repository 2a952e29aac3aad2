//! How long work reports on itself and is stopped.

use crate::Result;

/// Watches long work. It may be called from any thread, many times a second.
pub trait Progress: Sync {
    /// Told that `done` of the `total` steps of `stage` are finished. Returning
    /// [`Error::Interrupted`](crate::Error::Interrupted) stops the work.
    fn report(&self, stage: &str, done: usize, total: usize) -> Result<()>;
}

/// Shows nothing and never stops the work.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Progress for Silent {
    fn report(&self, _: &str, _: usize, _: usize) -> Result<()> {
        Ok(())
    }
}
