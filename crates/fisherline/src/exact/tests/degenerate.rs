//! Columns and classes that break the textbook's inverse still give the right answer.

use super::support::{Data, SHRINKAGES, assert_close, noise, with};
use crate::discriminant::Shrinkage;
use crate::{Error, Silent};

const UNITLESS: [Shrinkage; 3] = [Shrinkage::None, Shrinkage::Oas, Shrinkage::LedoitWolf];

fn tall_and_wide() -> [Data; 2] {
    [Data::new(300, 8, 3, 0), Data::new(30, 70, 3, 0)]
}

#[test]
fn a_constant_column_changes_nothing() {
    for data in tall_and_wide() {
        for shrinkage in [Shrinkage::None, Shrinkage::Oas] {
            let padded = data.and_column(|_| 0.0).and_column(|_| 1e9 + 0.1);
            assert_close(&padded.own_scores(shrinkage), &data.own_scores(shrinkage), 1e-10);
        }
    }
}

/// Null directions are found in one way among few columns, and in another among many.
#[test]
fn repeated_and_collinear_columns_change_nothing() {
    for features in [8, 90] {
        let data = Data::new(4_000, features, 3, 0).weighted();
        let padded = data
            .and_column(|row| data.rows[(row, 2)])
            .and_column(|_| 5.0)
            .and_column(|row| 0.3 * data.rows[(row, 0)] - 70.0 * data.rows[(row, 5)]);
        let expected = data.own_scores(Shrinkage::None);
        assert_close(&padded.own_scores(Shrinkage::None), &expected, 1e-9);
        assert_close(&padded.scores(&padded.fit_single(Shrinkage::None)), &expected, 1e-5);
    }
}

#[test]
fn single_precision_keeps_a_direction_of_very_little_variance() {
    let data = Data::new(4_000, 90, 3, 0);
    let close =
        data.and_column(|row| data.rows[(row, 0)] + 1e-3 * data.rows[((row + 3) % 4_000, 1)]);
    let close = close.mapped(|value, _| f64::from(value as f32));
    let scores = close.scores(&close.fit_single(Shrinkage::None));
    assert_close(&scores, &close.own_scores(Shrinkage::None), 1e-5);
}

#[test]
fn single_precision_keeps_rows_of_a_wide_table_apart_that_are_nearly_the_same() {
    let data = Data::new(150, 1_500, 3, 0);
    for gap in [1e-1, 1e-3] {
        let mut close = data.clone();
        (0..1_500)
            .for_each(|at| close.rows[(3, at)] = data.rows[(0, at)] + gap * data.rows[(3, at)]);
        let close = close.mapped(|value, _| f64::from(value as f32));
        for shrinkage in [Shrinkage::None, Shrinkage::Fixed(1e-4), Shrinkage::Oas] {
            let expected = data.scores(&close.fit(&with(shrinkage)));
            assert_close(&data.scores(&close.fit_single(shrinkage)), &expected, 1e-4);
        }
    }
}

#[test]
fn a_repeated_row_of_a_wide_table_is_a_weight() {
    let mut data = Data::new(60, 200, 3, 0);
    let repeated = data.pick((0..60).chain([7, 30]));
    (data.weights[7], data.weights[30]) = (2.0, 2.0);
    let scores = data.scores(&repeated.fit(&with(Shrinkage::None)));
    assert_close(&scores, &data.own_scores(Shrinkage::None), 1e-9);
}

#[test]
fn units_and_offsets_change_nothing() {
    for data in tall_and_wide() {
        let moved = data.mapped(|value, at| (value + 1e6) * 1e8_f64.powi(at as i32 % 5 - 2));
        for shrinkage in UNITLESS {
            assert_close(&moved.own_scores(shrinkage), &data.own_scores(shrinkage), 1e-7);
        }
    }
}

#[test]
fn a_column_that_alone_separates_the_classes_decides() {
    let data = Data { rows: noise(300, 8, 0), ..Data::new(300, 8, 3, 0) };
    for unit in [1e-6, 1.0, 1e6] {
        let marked = data.and_column(|row| unit * (0.1 + data.labels[row] as f64));
        for shrinkage in UNITLESS {
            let model = marked.fit(&with(shrinkage));
            assert_eq!(model.predict(marked.rows.as_ref()).unwrap(), data.labels);
            assert_eq!(model.predict(marked.single().as_ref()).unwrap(), data.labels);
        }
    }
}

#[test]
fn so_does_a_difference_of_two_columns() {
    for features in [8, 90] {
        let data = Data { rows: noise(4_000, features, 0), ..Data::new(4_000, 1, 3, 0) };
        let marked = data.and_column(|row| data.rows[(row, 0)] + 0.01 * data.labels[row] as f64);
        for model in [marked.fit(&with(Shrinkage::None)), marked.fit_single(Shrinkage::None)] {
            assert_eq!(model.predict(marked.rows.as_ref()).unwrap(), data.labels);
        }
    }
}

#[test]
fn the_rounding_noise_of_columns_that_add_up_to_zero_does_not() {
    for (count, features) in [(20_000, 31), (4_000, 127)] {
        let data = Data::new(count, features, 3, 0);
        let summed = data.and_column(|row| -data.rows.row(row).sum());
        let scores = summed.scores(&summed.fit_single(Shrinkage::None));
        assert_close(&scores, &data.own_scores(Shrinkage::None), 1e-5);
    }
}

#[test]
fn classes_of_one_sample_are_recognised() {
    let mut data = Data::new(61, 5, 2, 0);
    (data.labels[60], data.rows[(60, 0)]) = (2, 12.0);
    let lone = Data::new(4, 5, 4, 0);
    for shrinkage in SHRINKAGES.into_iter().chain([Shrinkage::LedoitWolf]) {
        assert_eq!(data.fit(&with(shrinkage)).predict(data.rows.subrows(60, 1)).unwrap(), [2]);
        assert_eq!(lone.fit(&with(shrinkage)).predict(lone.rows.as_ref()).unwrap(), lone.labels);
    }
}

#[test]
fn single_precision_near_a_million_loses_nothing() {
    for shape in [(20_000, 40), (40, 300), (150, 1_500)] {
        let data =
            Data::new(shape.0, shape.1, 3, 0).mapped(|value, _| f64::from((value + 1e6) as f32));
        for shrinkage in UNITLESS {
            let scores = data.fit_single(shrinkage).decision(data.single().as_ref()).unwrap();
            let scores: Vec<f64> = scores.into_iter().map(f64::from).collect();
            assert_close(&scores, &data.own_scores(shrinkage), 1e-5);
        }
    }
}

#[test]
fn first_samples_far_from_the_rest_lose_nothing() {
    let mut data = Data::new(300, 8, 3, 0);
    (0..24).for_each(|row| (data.rows[(row, 0)], data.weights[row]) = (1e8, 1e-20));
    let expected = data.pick(24..300);
    let scores = expected.scores(&data.fit(&with(Shrinkage::None)));
    assert_close(&scores, &expected.own_scores(Shrinkage::None), 1e-3);
}

#[test]
fn a_value_that_is_not_finite_is_named_even_without_weight() {
    for mut data in tall_and_wide() {
        for (weight, shrinkage) in UNITLESS.into_iter().flat_map(|one| [(1.0, one), (0.0, one)]) {
            (data.rows[(21, 6)], data.weights[21]) = (f64::INFINITY, weight);
            let rows = data.rows.as_ref();
            let outcome = with(shrinkage).fit(rows, &data.targets(), Some(&data.weights), &Silent);
            assert_eq!(
                outcome.err(),
                Some(Error::NotFinite { row: 21, column: 6, value: f64::INFINITY })
            );
        }
    }
}
