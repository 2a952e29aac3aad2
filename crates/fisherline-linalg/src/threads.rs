//! The thread pool. Every use of rayon runs inside [`install`].
//!
//! rayon's global pool hangs in a forked child, whose workers did not come along, so the pool is
//! built on first use in each process. `RAYON_NUM_THREADS` sets its size.

use std::sync::atomic::{AtomicPtr, Ordering};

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
