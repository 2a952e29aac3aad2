//! Results that are worked out when they are first asked for.

use std::sync::OnceLock;

use crate::Result;

/// Unlike `get_or_init`, this holds no lock while `make` runs, which a thread of the pool could
/// meet again in a task that it takes up meanwhile.
pub(crate) fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
