//! The two floating-point types that matrices hold.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{MatMut, MatRef, Par};

use crate::Write;

/// `f32` or `f64`.
pub trait Real:
    faer::traits::RealField
    + bytemuck::Pod
    + Default
    + Sum
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
{
    /// The nearest value to `value`.
    fn narrow(value: f64) -> Self;

    /// The same value as an `f64`.
    fn widen(self) -> f64;

    #[doc(hidden)]
    fn gemm(out: MatMut<Self>, write: Write, left: MatRef<Self>, right: MatRef<Self>);

    #[doc(hidden)]
    fn syrk(out: MatMut<Self>, write: Write, rows: MatRef<Self>);
}

macro_rules! impl_real {
    ($float:ty) => {
        impl Real for $float {
            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value as $float
            }

            #[inline(always)]
            fn widen(self) -> f64 {
                self.into()
            }

            #[inline(never)]
            fn gemm(out: MatMut<Self>, write: Write, left: MatRef<Self>, right: MatRef<Self>) {
                let (accumulate, sign) = write.split();
                matmul(out, accumulate, left, right, sign.into(), Par::Seq);
            }

            #[inline(never)]
            fn syrk(out: MatMut<Self>, write: Write, rows: MatRef<Self>) {
                let (accumulate, sign) = write.split();
                triangular::matmul(
                    out,
                    BlockStructure::TriangularLower,
                    accumulate,
                    rows.transpose(),
                    BlockStructure::Rectangular,
                    rows,
                    BlockStructure::Rectangular,
                    sign.into(),
                    Par::Seq,
                );
            }
        }
    };
}

impl_real!(f32);
impl_real!(f64);
