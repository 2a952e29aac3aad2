//! The two floating-point types that matrices hold.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{MatMut, MatRef, Par};
use pulp::Simd;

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
    /// Whether this is `f32`.
    const SINGLE: bool = size_of::<Self>() == 4;

    #[doc(hidden)]
    type Vector<S: Simd>: bytemuck::Pod;

    /// The nearest value to `value`.
    fn narrow(value: f64) -> Self;

    /// The same value as an `f64`.
    fn widen(self) -> f64;

    #[doc(hidden)]
    fn gemm(out: MatMut<Self>, write: Write, left: MatRef<Self>, right: MatRef<Self>);

    #[doc(hidden)]
    fn syrk(out: MatMut<Self>, write: Write, rows: MatRef<Self>);

    /// `sum + scale · vector`
    #[doc(hidden)]
    fn fused<S: Simd>(
        simd: S,
        sum: Self::Vector<S>,
        scale: Self,
        vector: Self::Vector<S>,
    ) -> Self::Vector<S>;
}

macro_rules! impl_real {
    ($float:ty, $vector:ident, $splat:ident, $multiply_add:ident) => {
        impl Real for $float {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn fused<S: Simd>(simd: S, sum: S::$vector, scale: Self, by: S::$vector) -> S::$vector {
                simd.$multiply_add(simd.$splat(scale), by, sum)
            }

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

impl_real!(f32, f32s, splat_f32s, mul_add_e_f32s);
impl_real!(f64, f64s, splat_f64s, mul_add_e_f64s);
