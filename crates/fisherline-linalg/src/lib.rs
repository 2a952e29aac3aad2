//! Dense algebra, SIMD dispatch and the thread pool of fisherline.
//!
//! This crate is the only door to faer. It stands apart from the models so that faer's generic
//! routines are compiled once, for `f32` and `f64`, and not again whenever a model changes.
//!
//! faer always runs on one thread here, because its own threads start on tiny inputs and spin.
//! Parallel work is split into blocks that do not depend on the number of threads.

pub mod blocks;
mod factor;
mod gram_sum;
pub mod lanes;
mod linear_map;
pub mod memory;
mod orthonormal;
mod product;
mod real;
mod scale;
pub mod simd;
mod symmetric;
pub mod threads;
mod tile;
pub mod vector;
mod weak;

pub use factor::{Cholesky, SymmetricEigen};
pub use faer::{Mat, MatMut, MatRef};
pub use gram_sum::GramSum;
pub use linear_map::LinearMap;
pub use orthonormal::orthonormal_columns;
pub use product::{
    Write, gram, gram_lower_into, mirror_lower, multiply, multiply_in_parallel, multiply_into,
};
pub use real::Real;
pub use scale::{add_to_diagonal, scale_both_sides, scale_rows};
pub use symmetric::Symmetric;
pub use weak::weak_directions;
