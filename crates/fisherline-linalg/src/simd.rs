//! Runs kernels with the widest instructions that the processor has.
//!
//! A kernel is either a plain loop in an `#[inline(always)]` closure, which the compiler
//! vectorises once for each level, or a [`pulp::WithSimd`] that names its vector operations.
//! Everything that a kernel calls must be `#[inline(always)]` too.

use std::cell::Cell;
use std::sync::LazyLock;

use pulp::{Arch, WithSimd};

/// An instruction set that this processor supports.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    /// `scalar`, `avx2`, `avx512` or `native`.
    pub name: &'static str,
    arch: Arch,
}

/// The levels of this processor, from `scalar` to the widest.
pub fn levels() -> Vec<Level> {
    #[cfg(target_arch = "x86_64")]
    let wider = [
        ("avx2", pulp::x86::V3::try_new().map(Arch::V3)),
        ("avx512", pulp::x86::V4::try_new().map(Arch::V4)),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let wider = [("native", Some(Arch::new()))];

    std::iter::once(("scalar", Some(Arch::Scalar)))
        .chain(wider)
        .filter_map(|(name, arch)| Some(Level { name, arch: arch? }))
        .collect()
}

/// The level that `FISHERLINE_SIMD` names, or else the widest.
static PROCESS_LEVEL: LazyLock<Arch> = LazyLock::new(|| {
    let wanted = std::env::var("FISHERLINE_SIMD").unwrap_or_default();
    let named = levels().into_iter().find(|level| level.name == wanted);
    named.map_or_else(Arch::new, |level| level.arch)
});

thread_local! {
    static THREAD_LEVEL: Cell<Option<Arch>> = const { Cell::new(None) };
}

impl Level {
    /// Runs `work` with this thread's kernels held to this level, to compare it with another.
    pub fn pin<R>(self, work: impl FnOnce() -> R) -> R {
        let previous = THREAD_LEVEL.replace(Some(self.arch));
        let result = work();
        THREAD_LEVEL.set(previous);
        result
    }
}

/// Runs an `#[inline(always)]` closure, compiled for the current level.
///
/// The bound makes the closure `FnOnce` itself. Any other kind is called through a shim that may
/// not be inlined, which leaves the loop with the baseline instructions.
#[inline(always)]
pub fn dispatch<R>(kernel: impl FnOnce() -> R) -> R {
    struct Inlined<F>(F);

    impl<R, F: FnOnce() -> R> WithSimd for Inlined<F> {
        type Output = R;

        #[inline(always)]
        fn with_simd<S: pulp::Simd>(self, _: S) -> R {
            self.0()
        }
    }

    current().dispatch(Inlined(kernel))
}

/// The current level, for data whose layout depends on it.
#[inline(always)]
pub(crate) fn current() -> Arch {
    THREAD_LEVEL.get().unwrap_or_else(|| *PROCESS_LEVEL)
}
