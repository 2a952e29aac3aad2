//! The thread pool. Every use of rayon runs inside [`install`].
//!
//! rayon's global pool hangs in a forked child, whose workers did not come along, so the pool is
//! built on first use in each process. `RAYON_NUM_THREADS` sets its size.

use std::ops::Range;
use std::sync::atomic::{AtomicPtr, Ordering};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

struct ProcessPool {
    process: u32,
    pool: ThreadPool,
}

/// Not a mutex, which a fork could inherit locked.
static POOL: AtomicPtr<ProcessPool> = AtomicPtr::new(std::ptr::null_mut());

fn pool() -> &'static ThreadPool {
    let process = std::process::id();
    loop {
        let seen = POOL.load(Ordering::Acquire);
        // SAFETY: a pointer stored in `POOL` comes from a box that is never freed.
        if let Some(current) = unsafe { seen.as_ref() }
            && current.process == process
        {
            return &current.pool;
        }
        crate::memory::keep_freed_memory();
        let pool = ThreadPoolBuilder::new()
            .thread_name(|index| format!("fisherline-{index}"))
            .build()
            .expect("the operating system starts threads");
        let fresh = Box::into_raw(Box::new(ProcessPool { process, pool }));
        if POOL.compare_exchange(seen, fresh, Ordering::AcqRel, Ordering::Acquire).is_err() {
            // SAFETY: another thread won, so `fresh` was never shared.
            drop(unsafe { Box::from_raw(fresh) });
        }
    }
}

/// Runs `work` on this process's pool, or in place if the caller is already on a rayon pool.
pub fn install<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    if rayon::current_thread_index().is_some() { work() } else { pool().install(work) }
}

/// Halves `range` into pieces of at most `longest`, works on them in parallel and merges the
/// results in a fixed order. A single piece stays on the caller's thread.
pub fn reduce<R: Send>(
    range: Range<usize>,
    longest: usize,
    work: &(impl Fn(Range<usize>) -> R + Sync),
    merge: &(impl Fn(R, R) -> R + Sync),
) -> R {
    if range.len() <= longest.max(1) {
        return work(range);
    }
    let middle = range.start + range.len() / 2;
    let (left, right) = install(|| {
        rayon::join(
            || reduce(range.start..middle, longest, work, merge),
            || reduce(middle..range.end, longest, work, merge),
        )
    });
    merge(left, right)
}

/// Works on the pieces in parallel and returns the results in order. A single piece stays on the
/// caller's thread.
pub fn map<P: Send, R: Send>(
    pieces: impl IntoIterator<Item = P>,
    work: impl Fn(P) -> R + Sync,
) -> Vec<R> {
    let pieces: Vec<P> = pieces.into_iter().collect();
    if pieces.len() <= 1 {
        return pieces.into_iter().map(work).collect();
    }
    install(|| pieces.into_par_iter().with_max_len(1).map(&work).collect())
}
