//! A model that is asked after every sample answers as one that solves from the start.

use super::support::{Data, SHRINKAGES, assert_close, noise, with};
use crate::discriminant::Shrinkage;
use crate::{Error, ExactLda, ExactSettings};

/// Teaches the rows from `first` on one at a time, and compares each answer with a fresh fit's.
fn follow(data: &Data, first: usize, settings: &ExactSettings) {
    let mut model = data.pick(0..first).fit(settings);
    for row in first..data.labels.len() {
        data.teach(&mut model, row..row + 1);
        let (fresh, asked) = (data.pick(0..=row).fit(settings), data.pick([row, row / 2]));
        let predict = |model: &ExactLda| model.predict(asked.rows.as_ref()).unwrap();
        assert_eq!(predict(&model), predict(&fresh), "after row {row}");
        assert_close(&asked.scores(&model), &asked.scores(&fresh), 1e-7);
    }
}

#[test]
fn from_the_first_samples_on() {
    let data = Data::new(200, 36, 3, 0).weighted();
    for shrinkage in SHRINKAGES {
        follow(&data, 6, &with(shrinkage));
        follow(&data, 80, &ExactSettings { forgetting: 0.97, ..with(shrinkage) });
    }
}

#[test]
fn through_outliers_new_classes_and_columns_that_start_to_vary() {
    let mut data = Data::new(460, 33, 3, 1).and_column(|row| f64::from(row > 430 && row % 2 == 0));
    data.rows[(410, 3)] = 1e6;
    data.labels[420] = 3;
    data.labels[425] = 3;
    for shrinkage in SHRINKAGES {
        follow(&data, 400, &with(shrinkage));
    }
}

#[test]
fn asking_or_saving_on_the_way_changes_no_bit() {
    let data = Data::new(500, 40, 4, 2);
    for shrinkage in [Shrinkage::None, Shrinkage::Oas] {
        let mut left_alone = data.pick(0..400).fit(&with(shrinkage));
        let (mut asked, mut saved) = (left_alone.clone(), left_alone.clone());
        for row in 400..500 {
            for model in [&mut left_alone, &mut asked, &mut saved] {
                data.teach(model, row..row + 1);
            }
            asked.predict(data.rows.subrows(row, 1)).unwrap();
            saved = ExactLda::from_state(saved.to_state()).unwrap();
        }
        assert_eq!(data.scores(&asked), data.scores(&left_alone));
        assert_eq!(data.scores(&saved), data.scores(&left_alone));
    }
}

#[test]
fn a_proven_class_is_the_solved_one_and_most_are_proven() {
    let correlated = Data::new(900, 48, 4, 3).mapped(|value, at| value * (1 + at % 5) as f64);
    // The classes do not differ here, so many calls are close; and OAS keeps almost nothing.
    let white = Data { rows: noise(900, 48, 4), ..correlated.clone() };
    for data in [correlated.and_column(|_| 2.0).weighted(), white] {
        let shrinkages = SHRINKAGES.into_iter().chain([Shrinkage::Fixed(1.0)]);
        for (shrinkage, forgetting) in shrinkages.flat_map(|one| [(one, 1.0), (one, 0.998)]) {
            let mut model = data.pick(0..700).fit(&ExactSettings { forgetting, ..with(shrinkage) });
            let mut proven = 0;
            for row in 700..900 {
                data.teach(&mut model, row..row + 1);
                let asked = data.rows.subrows(row - 700, 1);
                if let Some(classes) = model.proven_classes(asked) {
                    let scores = model.decision(asked).unwrap();
                    assert_eq!(classes, [crate::linalg::vector::position_of_largest(&scores)]);
                    proven += 1;
                }
            }
            assert!(proven > 150, "{proven} with {shrinkage:?} and {forgetting}");
        }
    }
}

#[test]
fn a_row_that_is_not_finite_is_named_in_a_stream_too() {
    let mut data = Data::new(201, 40, 2, 0);
    let mut model = data.pick(0..200).fit(&ExactSettings::default());
    data.teach(&mut model, 200..201);
    assert_eq!(model.rows_held(), 1);
    data.rows[(1, 9)] = f64::INFINITY;
    let fault = Error::NotFinite { row: 1, column: 9, value: f64::INFINITY };
    assert_eq!(model.predict(data.rows.subrows(0, 2)), Err(fault));
}
