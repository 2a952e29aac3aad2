//! How long work reports on itself and is stopped.

use std::sync::atomic::{AtomicUsize, Ordering};

use fisherline_linalg::threads;
use rayon::prelude::*;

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

/// Runs `work` on each item, on all cores if there are several. The first error in order wins.
pub(crate) fn each<T: Sync, R: Send>(
    items: &[T],
    stage: &str,
    progress: &dyn Progress,
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let started = AtomicUsize::new(0);
    let step = |item: &T| {
        progress.report(stage, started.fetch_add(1, Ordering::Relaxed), items.len())?;
        work(item)
    };
    if items.len() < 2 {
        return items.iter().map(step).collect();
    }
    threads::install(|| items.par_iter().map(step).collect::<Vec<_>>()).into_iter().collect()
}
