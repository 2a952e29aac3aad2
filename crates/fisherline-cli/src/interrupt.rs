//! Ctrl-C. It ends the process at once, unless a command has work to save first.

use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

/// The exit status that shells give a process which Ctrl-C ended.
pub const STATUS: u8 = 130;

static DEFERRALS: AtomicUsize = AtomicUsize::new(0);
static REQUESTED: AtomicBool = AtomicBool::new(false);

/// Starts to listen.
pub fn watch() {
    // This fails only if an earlier `run` in the same process is already listening.
    let _ = ctrlc::set_handler(|| {
        let again = REQUESTED.swap(true, SeqCst);
        if again || DEFERRALS.load(SeqCst) == 0 {
            let _ = writeln!(std::io::stderr(), "\ninterrupted");
            std::process::exit(STATUS.into());
        }
    });
}

/// Whether Ctrl-C was pressed while it was [`Deferred`].
pub fn requested() -> bool {
    REQUESTED.load(SeqCst)
}

/// Fails if Ctrl-C was pressed while it was [`Deferred`].
pub fn check() -> anyhow::Result<()> {
    if requested() { Err(fisherline::Error::Interrupted.into()) } else { Ok(()) }
}

/// While this lives, a first Ctrl-C only sets [`requested`]. A second still ends the process.
pub struct Deferred(());

impl Deferred {
    pub fn begin() -> Self {
        DEFERRALS.fetch_add(1, SeqCst);
        Self(())
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        DEFERRALS.fetch_sub(1, SeqCst);
    }
}
