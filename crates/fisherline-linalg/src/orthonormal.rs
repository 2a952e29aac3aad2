//! An orthonormal basis for the columns of a tall matrix.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as reflect_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect,
};
use faer::linalg::qr::no_pivoting::factor::{
    qr_in_place, qr_in_place_scratch, recommended_block_size,
};
use faer::{Conj, Mat, Par};

/// The `Q` of `tall = Q · R`: as many orthonormal columns as `tall` has, whose span holds them.
#[inline(never)]
pub fn orthonormal_columns(mut tall: Mat<f64>) -> Mat<f64> {
    let (rows, columns) = tall.shape();
    assert!(rows >= columns);
    let mut basis = Mat::identity(rows, columns);
    if columns == 0 {
        return basis;
    }
    let block = recommended_block_size::<f64>(rows, columns);
    let mut factors = Mat::zeros(block, columns);
    let scratch = qr_in_place_scratch::<f64>(rows, columns, block, Par::Seq, Default::default());
    let mut memory = MemBuffer::new(scratch.or(reflect_scratch::<f64>(rows, block, columns)));
    let stack = MemStack::new(&mut memory);
    qr_in_place(tall.as_mut(), factors.as_mut(), Par::Seq, stack, Default::default());
    reflect(tall.as_ref(), factors.as_ref(), Conj::No, basis.as_mut(), Par::Seq, stack);
    basis
}
