//! Running work without the interpreter, and stopping it on Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use fisherline::{Progress, Silent};
use pyo3::prelude::*;

use crate::error::Result;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

struct Stop(AtomicBool);

impl Progress for Stop {
    fn report(&self, _: &str, _: usize, _: usize) -> fisherline::Result<()> {
        if self.0.load(Relaxed) { Err(fisherline::Error::Interrupted) } else { Ok(()) }
    }
}

/// Passes progress on to a Python function of `stage, done, total`, if there is one.
pub struct Watched<'a>(pub &'a dyn Progress, pub &'a Option<Py<PyAny>>);

impl Progress for Watched<'_> {
    fn report(&self, stage: &str, done: usize, total: usize) -> fisherline::Result<()> {
        if let Some(watcher) = self.1 {
            Python::try_attach(|py| {
                if let Err(error) = watcher.call1(py, (stage, done, total)) {
                    error.write_unraisable(py, None);
                }
            });
        }
        self.0.report(stage, done, total)
    }
}

/// Runs `work` with the interpreter released.
///
/// Python handles signals only on its main thread, so work that `is_long` gets a thread of its
/// own (some 50 µs) while the caller's looks out for them. It stops at its next progress report.
pub fn run<T: Send>(
    py: Python,
    is_long: bool,
    work: impl FnOnce(&dyn Progress) -> Result<T> + Send,
) -> Result<T> {
    if !is_long {
        return py.detach(|| work(&Silent));
    }
    py.detach(|| {
        let stop = Stop(AtomicBool::new(false));
        std::thread::scope(|scope| {
            let (running, ended) = channel::<()>();
            let worker = scope.spawn(|| {
                let _dropped_at_the_end = running;
                work(&stop)
            });
            let mut signal = Ok(());
            while signal.is_ok()
                && ended.recv_timeout(SIGNAL_INTERVAL) == Err(RecvTimeoutError::Timeout)
            {
                signal = Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()));
            }
            stop.0.store(true, Relaxed);
            let outcome = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            signal?;
            outcome
        })
    })
}
