//! The mathematics of the augmented basis.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;

const EVERYTHING: Retention =
    Retention { variance_share: 1.0, max_components: usize::MAX, shrinkage: 0.01 };

/// `count` images of `classes` in turn, whose pixels have unequal variances.
fn images(seed: u64, count: usize, classes: usize, pixels: usize) -> Vec<(Vec<f32>, usize)> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let means: Vec<Vec<f32>> =
        (0..classes).map(|_| (0..pixels).map(|_| 0.3 * random.random::<f32>()).collect()).collect();
    let mut image = |class: usize| -> Vec<f32> {
        let spread = |pixel: usize| 2.0 / (pixel as f32 + 2.0);
        (0..pixels).map(|at| means[class][at] + spread(at) * random.random::<f32>()).collect()
    };
    (0..count).map(|index| (image(index % classes), index % classes)).collect()
}

fn one_by_one(images: &[(Vec<f32>, usize)]) -> Subspace {
    let mut subspace = Subspace::new(images[0].0.clone());
    for (image, class) in images {
        subspace.add_image(image, *class);
        subspace.truncate(EVERYTHING, false).unwrap();
    }
    subspace
}

fn at_once(images: &[(Vec<f32>, usize)]) -> Subspace {
    let (values, classes): (Vec<_>, Vec<_>) = images.iter().cloned().unzip();
    let mut subspace = Subspace::new(values[0].clone());
    subspace.add_batch(values.concat(), &classes).unwrap();
    subspace.truncate(EVERYTHING, true).unwrap();
    subspace
}

/// The inner products of the images' discriminant coordinates, which no choice of signs changes.
fn projections(subspace: &Subspace, images: &[(Vec<f32>, usize)]) -> Mat<f64> {
    let discriminant = subspace.discriminant(EVERYTHING.shrinkage).unwrap();
    let coefficients: Vec<_> = images.iter().map(|(image, _)| subspace.project(image).0).collect();
    let centred = Mat::from_fn(subspace.basis.rank(), images.len(), |row, image| {
        coefficients[image][row] - discriminant.mean[row]
    });
    gram(multiply(discriminant.axes.transpose(), centred.as_ref()).as_ref())
}

fn relative_gap(left: &Mat<f64>, right: &Mat<f64>) -> f64 {
    (left - right).norm_max() / right.norm_max()
}

fn lean(subspace: &Subspace) -> f64 {
    let rank = subspace.basis.rank();
    (subspace.basis.gram() - Mat::<f64>::identity(rank, rank)).norm_max()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn without_truncation_incremental_equals_batch(
        seed: u64, count in 8..40_usize, classes in 2..5_usize, pixels in 10..1500_usize,
    ) {
        let images = images(seed, count, classes, pixels);
        let (incremental, batch) = (one_by_one(&images), at_once(&images));
        let gap = relative_gap(&projections(&incremental, &images), &projections(&batch, &images));
        prop_assert!(gap < 1e-3, "{gap}");
        for (pixel, (left, right)) in incremental.origin.iter().zip(&batch.origin).enumerate() {
            let mean = images.iter().map(|(image, _)| image[pixel]).sum::<f32>() / count as f32;
            prop_assert!((left - mean).abs() < 1e-5 && (right - mean).abs() < 1e-5);
        }
    }

    #[test]
    fn truncation_leaves_the_discriminant_projections_unchanged(
        seed: u64, classes in 2..6_usize, principal in 1..6_usize,
    ) {
        let images = images(seed, 40, classes, 200);
        let mut subspace = at_once(&images);
        let before = projections(&subspace, &images);
        subspace.truncate(Retention { max_components: principal, ..EVERYTHING }, false).unwrap();
        prop_assert_eq!(subspace.basis.rank(), principal + classes - 1);
        let gap = relative_gap(&projections(&subspace, &images), &before);
        prop_assert!(gap < 1e-4, "{gap}");
    }
}

#[test]
fn k_is_the_least_that_holds_the_share_of_variance() {
    let images = images(1, 60, 3, 100);
    let mut subspace = Subspace::new(images[0].0.clone());
    images.iter().for_each(|(image, class)| drop(subspace.add_image(image, *class)));
    let total = subspace.variances().0;
    subspace.truncate(Retention { variance_share: 0.8, ..EVERYTHING }, false).unwrap();

    let held = |vectors: usize| {
        let squares = |(image, _): &(Vec<f32>, usize)| {
            subspace.project(image).0[..vectors].iter().map(|a| a * a).sum::<f64>()
        };
        images.iter().map(squares).sum::<f64>() / 60.0 / total
    };
    assert!(held(subspace.principal - 1) < 0.8 && held(subspace.principal) >= 0.8);
    assert!((subspace.variances().0 / total - 1.0).abs() < 1e-9);
}

#[test]
fn the_basis_is_orthonormal_after_20_000_updates() {
    let images = images(3, 20_000, 4, 96);
    let mut subspace = Subspace::new(images[0].0.clone());
    for (image, class) in &images {
        subspace.add_image(image, *class);
        subspace.truncate(Retention { max_components: 6, ..EVERYTHING }, false).unwrap();
    }
    assert_eq!(subspace.basis.rank(), 6 + 3);
    assert!(lean(&subspace) < 2e-5, "{}", lean(&subspace));
}

#[test]
fn a_repeated_image_adds_no_vector_and_a_near_copy_does_not_bend_the_basis() {
    let images = images(4, 6, 2, 3000);
    let mut subspace = one_by_one(&images);
    let (mut image, class) = images[3].clone();
    subspace.add_image(&image, class);
    assert_eq!(subspace.basis.rank(), 5);
    for pixel in 0..20 {
        image[100 + pixel] += 1e-3;
        subspace.add_image(&image, class);
    }
    assert!(subspace.basis.rank() > 5 && lean(&subspace) < 1e-4, "{}", lean(&subspace));
}

#[test]
fn an_image_in_the_subspace_is_completed_from_a_part() {
    let images = images(5, 8, 2, 900);
    let (subspace, image) = (at_once(&images), &images[2].0);
    let known: Vec<u32> = (0..300).collect();
    let damaged = [&image[..300], &[9.0; 600]].concat();
    let completed = subspace.complete(&damaged, &known, &subspace.prior().unwrap()).unwrap();
    assert!(completed.iter().zip(image).all(|(made, real)| (made - real).abs() < 1e-3));
}
