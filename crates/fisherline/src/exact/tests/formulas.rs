//! A fit agrees with the textbook's formulas, written out with no care for speed.

use proptest::prelude::*;

use super::support::{Data, assert_close, assert_same_matrix, flat, seeded, with};
use crate::discriminant::Shrinkage;
use crate::exact::{Output, Priors};
use crate::linalg::{Cholesky, Mat};
use crate::{ExactSettings, Silent};

/// The class weights, the means (features × classes) and the pooled covariance.
fn moments(data: &Data, classes: usize) -> (Vec<f64>, Mat<f64>, Mat<f64>) {
    let (count, features) = data.rows.shape();
    let sum = |class: usize, value: &dyn Fn(usize) -> f64| -> f64 {
        let members = (0..count).filter(|&row| data.labels[row] == class);
        members.map(|row| data.weights[row] * value(row)).sum()
    };
    let weights: Vec<f64> = (0..classes).map(|class| sum(class, &|_| 1.0)).collect();
    let means = Mat::from_fn(features, classes, |at, class| {
        sum(class, &|row| data.rows[(row, at)]) / weights[class]
    });
    let total: f64 = weights.iter().sum();
    let residuals = Mat::from_fn(count, features, |row, at| {
        (data.weights[row] / total).sqrt() * (data.rows[(row, at)] - means[(at, data.labels[row])])
    });
    (weights, means, residuals.transpose() * &residuals)
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn posteriors_are_those_of_gaussians_with_one_covariance(
        (count, features, classes) in (20..120_usize, 1..90_usize, 2..9_usize),
        share in 0.01..1.0,
        seed: u64,
    ) {
        let data = Data::new(count, features, classes, seed).weighted();
        let share = if count > 2 * features + classes { 0.0 } else { share };
        let priors: Vec<f64> = (1..=classes).map(|class| class as f64).collect();
        let settings = ExactSettings { priors: Priors::Given(priors.clone()), ..with(Shrinkage::Fixed(share)) };
        let model = data.fit(&settings);

        let (weights, means, pooled) = moments(&data, classes);
        let variance = pooled.diagonal().column_vector().sum() / features as f64;
        let covariance = pooled * (1.0 - share) + Mat::<f64>::identity(features, features) * (share * variance);
        assert_close(model.statistics().weights(), &weights, 1e-14);
        assert_same_matrix(&model.statistics().means().to_owned(), &means, 1e-14);
        assert_same_matrix(&model.covariance(), &covariance, 1e-12);

        let factor = Cholesky::new(covariance).unwrap();
        let posteriors = |row: usize| {
            let mut gaps = Mat::from_fn(features, classes, |at, class| data.rows[(row, at)] - means[(at, class)]);
            factor.solve_lower(gaps.as_mut());
            let density = |class: usize| priors[class] * (-0.5 * gaps.col(class).squared_norm_l2()).exp();
            let total: f64 = (0..classes).map(density).sum();
            (0..classes).map(|class| density(class) / total).collect::<Vec<_>>()
        };
        let expected: Vec<f64> = (0..count).flat_map(posteriors).collect();
        assert_close(&model.probabilities(data.rows.as_ref()).unwrap(), &expected, 1e-9);
        let logarithms = model.apply(data.rows.as_ref(), Output::LogProbabilities, &Silent).unwrap();
        assert_close(&logarithms.iter().map(|one| one.exp()).collect::<Vec<_>>(), &expected, 1e-9);
    }

    #[test]
    fn the_axes_whiten_the_classes_and_keep_their_distances(
        (count, features, classes) in (60..120_usize, 1..150_usize, 2..20_usize),
        shrinkage in prop::sample::select(vec![Shrinkage::Fixed(0.1), Shrinkage::Oas, Shrinkage::LedoitWolf]),
        seed: u64,
    ) {
        let data = Data::new(count, features, classes, seed);
        let model = data.fit(&with(shrinkage));
        let (found, rank) = (model.discriminant().unwrap(), features.min(classes - 1));
        let whitened = found.axes.transpose() * model.covariance() * &found.axes;
        assert_same_matrix(&whitened, &Mat::identity(rank, rank), 1e-7);

        let (coordinates, priors) = (model.transform(data.rows.as_ref()).unwrap(), model.priors().unwrap());
        let score = |row: usize, class: usize| {
            let pairs = coordinates[row * rank..].iter().zip(found.centres.col(class).iter());
            priors[class].ln() + pairs.map(|(own, centre)| (own - 0.5 * centre) * centre).sum::<f64>()
        };
        assert_close(&flat(Mat::from_fn(count, classes, score).as_ref()), &data.scores(&model), 1e-7);
    }
}

#[test]
fn the_hyperplanes_give_the_scores_whether_centred_or_not() {
    let data = Data::new(90, 7, 4, 0);
    for centred in [true, false] {
        let model = data.fit(&ExactSettings { centred, ..ExactSettings::default() });
        let planes = model.hyperplanes().unwrap();
        let intercepts = Mat::from_fn(90, 4, |_, class| planes.intercepts[class]);
        let scores = &data.rows * &planes.coefficients + intercepts;
        assert_close(&flat(scores.as_ref()), &data.scores(&model), 1e-12);
    }
}
