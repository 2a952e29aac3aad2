use fisherline_linalg::{Mat, simd};
use proptest::prelude::*;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::state::{State, Values};
use crate::{Error, Image, Label, Progress, Result, Shape, Silent, Targets};

fn rounds(count: usize) -> BoostedSettings {
    BoostedSettings { rounds: Some(count), ..BoostedSettings::default() }
}

fn paper(marginals: Marginals, count: usize) -> BoostedSettings {
    let algorithm = Algorithm::Paper(PaperRounds { marginals, ..PaperRounds::default() });
    BoostedSettings { algorithm, ..rounds(count) }
}

/// Three rings around each other in the first two columns, and noise in the third.
fn rings(count: usize, seed: u64) -> (Mat<f64>, Targets) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut rows = Mat::zeros(count, 3);
    for row in 0..count {
        let radius = (row % 3) as f64 + random.random_range(0.0..0.6);
        let (sine, cosine) = random.random_range(0.0..std::f64::consts::TAU).sin_cos();
        (rows[(row, 0)], rows[(row, 1)], rows[(row, 2)]) =
            (radius * cosine, radius * sine, random.random());
    }
    (rows, (0..count).map(|row| (row % 3) as i64).collect())
}

/// Noisy images whose class is the slope of the stripes in their top left quarter.
fn stripes(count: usize, shape: Shape, seed: u64) -> (Vec<Image<'static>>, Targets) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let image = |index: usize| {
        let slope = [[12.0, 0.0], [0.0, 12.0], [9.0, 9.0]][index % 3];
        let level = |sample: usize| {
            let pixel = sample / shape.channels;
            let x = 2.0 * (pixel % shape.width) as f32 / shape.width as f32;
            let y = 2.0 * (pixel / shape.width) as f32 / shape.height as f32;
            let wave =
                if x.max(y) < 1.0 { 70.0 * (slope[0] * x + slope[1] * y).sin() } else { 0.0 };
            (128.0 + wave + random.random_range(-40.0..40.0)) as u8
        };
        Image::new(shape, (0..shape.samples()).map(level).collect::<Vec<_>>()).unwrap()
    };
    ((0..count).map(image).collect(), (0..count).map(|index| (index % 3) as i64).collect())
}

fn accuracy<'a>(model: &BoostedLda, input: impl Into<Input<'a>>, targets: &Targets) -> f64 {
    let predicted = model.predict(input).unwrap();
    let right = targets
        .labels()
        .zip(&predicted)
        .filter(|(label, class)| **label == model.classes()[**class]);
    right.count() as f64 / predicted.len() as f64
}

#[test]
fn rings_are_told_apart_with_probabilities_that_match_the_accuracy() {
    let ((rows, targets), (unseen, truth)) = (rings(450, 1), rings(900, 2));
    let model = BoostedSettings::default().fit(rows.as_ref(), &targets, None, &Silent).unwrap();
    let right = accuracy(&model, unseen.as_ref(), &truth);
    let probabilities = model.probabilities(unseen.as_ref()).unwrap();
    let confidence = probabilities.row_iter().map(|row| row.max().unwrap()).sum::<f64>() / 900.0;
    assert!(right > 0.97 && (confidence - right).abs() < 0.05, "{right} {confidence}");
    assert!(probabilities.row_iter().all(|row| (row.sum() - 1.0).abs() < 1e-12));
    let importances = model.importances();
    assert!(importances[2] < importances[0].min(importances[1]) / 2.0, "{importances:?}");
}

/// The class means coincide, so only LDA on a part of the samples finds a useful axis.
#[test]
fn a_chessboard_is_learnt() {
    let board = |side: usize| {
        let at = |row: usize, column: usize| {
            [row % side, row / side][column] as f64 + 0.5 - side as f64 / 2.0
        };
        let rows = Mat::from_fn(side * side, 2, |row, column| at(row, column) / side as f64);
        let targets: Targets =
            (0..side * side).map(|row| i64::from(at(row, 0) * at(row, 1) > 0.0)).collect();
        (rows, targets)
    };
    let ((rows, targets), (unseen, truth)) = (board(24), board(14));
    let model = BoostedSettings::default().fit(rows.as_ref(), &targets, None, &Silent).unwrap();
    assert!(accuracy(&model, unseen.as_ref(), &truth) > 0.97);
}

#[test]
fn a_few_telling_columns_are_found_among_thousands() {
    let table = |seed: u64| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let value = |row: usize, column: usize| {
            random.random::<f32>() + if column % 2000 == 7 { 0.7 * (row % 2) as f32 } else { 0.0 }
        };
        Mat::from_fn(200, 6000, value)
    };
    let targets: Targets = (0..200).map(|row| row % 2).collect();
    let model = rounds(40).fit(table(1).as_ref(), &targets, None, &Silent).unwrap();
    assert!(accuracy(&model, table(2).as_ref(), &targets) > 0.93);
}

/// Figure 1 worked out by hand for one column, where every axis is that column.
#[test]
fn the_papers_rounds_follow_its_equations() {
    let values = [0.0, 1.0, 2.5, 4.0, 2.0, 3.5, 5.0, 7.0, 6.0, 8.0, 11.0];
    let codes = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2];
    let rows = Mat::from_fn(11, 1, |row, _| values[row]);
    let targets = codes.iter().map(|&code| code as i64).collect();
    let model = paper(Marginals::Gaussian, 4).fit(rows.as_ref(), &targets, None, &Silent).unwrap();

    let (mut weights, mut sums) = ([1.0; 11], Mat::<f64>::zeros(11, 3));
    for stage in model.stages(rows.as_ref()).unwrap() {
        let joint = Mat::from_fn(11, 3, |sample, class| {
            let sum = |term: &dyn Fn(f64) -> f64| -> f64 {
                (0..11).filter(|&i| codes[i] == class).map(|i| weights[i] * term(values[i])).sum()
            };
            let prior = sum(&|_| 1.0);
            let mean = sum(&|value| value) / prior;
            let variance = sum(&|value| (value - mean).powi(2)) / prior;
            prior * (-(values[sample] - mean).powi(2) / (2.0 * variance)).exp() / variance.sqrt()
        });
        let posteriors = Mat::from_fn(11, 3, |i, class| joint[(i, class)] / joint.row(i).sum());
        (0..11).for_each(|i| weights[i] *= (1.0 - 2.0 * posteriors[(i, codes[i])]).exp());
        sums += posteriors;
        assert!((stage - &sums).norm_max() < 1e-4);
    }
}

#[test]
fn the_papers_mask_makes_the_first_axis_local() {
    let (images, targets) = stripes(300, Shape::grey(12, 12), 1);
    let share_outside = |mask: Mask| {
        let settings = BoostedSettings { mask, ..paper(Marginals::Gaussian, 1) };
        let loadings = settings.fit(&images, &targets, None, &Silent).unwrap().loadings(0).unwrap();
        let peak =
            (0..144).max_by(|&a, &b| loadings[a].abs().total_cmp(&loadings[b].abs())).unwrap();
        let is_far = |pixel: &usize| {
            (pixel % 12).abs_diff(peak % 12).max((pixel / 12).abs_diff(peak / 12)) > 2
        };
        let energy = |pixel: usize| loadings[pixel].powi(2);
        (0..144).filter(is_far).map(energy).sum::<f64>() / (0..144).map(energy).sum::<f64>()
    };
    let (masked, plain) = (share_outside(Mask::Sigma(1.0)), share_outside(Mask::Off));
    assert!(masked < plain / 2.0, "{masked} {plain}");
}

#[test]
fn without_a_mask_the_basis_makes_no_difference() {
    let (images, targets) = stripes(240, Shape::grey(7, 9), 1);
    let fit = |basis: Basis| {
        let settings = BoostedSettings {
            basis: Some(basis),
            mask: Mask::Off,
            ..paper(Marginals::Gaussian, 1)
        };
        settings.fit(&images, &targets, None, &Silent).unwrap().loadings(0).unwrap()
    };
    let (pixels, haar) = (fit(Basis::Pixels), fit(Basis::Haar));
    assert!(pixels.iter().zip(haar).all(|(a, b)| (a.abs() - b.abs()).abs() < 1e-3));
}

#[test]
fn every_algorithm_and_basis_learns_images_and_survives_its_state() {
    let colour = Shape { width: 14, height: 11, channels: 3 };
    for (settings, shape) in [
        (rounds(20), Shape::grey(90, 70)),
        (rounds(20), colour),
        (paper(Marginals::Gaussian, 4), Shape::grey(11, 13)),
        (paper(Marginals::Histogram, 4), Shape::grey(12, 12)),
    ] {
        let ((images, targets), (unseen, truth)) = (stripes(60, shape, 1), stripes(45, shape, 2));
        let bases = [Basis::Pixels, Basis::Haar, Basis::Gradients];
        for basis in bases.into_iter().take(if settings.is_paper() { 2 } else { 3 }) {
            let settings = BoostedSettings { basis: Some(basis), ..settings.clone() };
            let model = settings.fit(&images, &targets, None, &Silent).unwrap();
            assert!(accuracy(&model, &unseen, &truth) > 0.9, "{settings:?}");
            assert_eq!(model.importances().len(), model.frame().unwrap().shape().pixels());
            assert!(model.feature_picture(0).is_some());
            let restored = BoostedLda::from_state(model.to_state()).unwrap();
            let decision = model.decision(&unseen).unwrap();
            assert_eq!(restored.decision(&unseen).unwrap(), decision);
            assert_eq!(model.stages(&unseen).unwrap().last().unwrap(), decision);
            assert_eq!(model.decision(&unseen[40..41]).unwrap(), decision.subrows(40, 1));
        }
    }
}

#[test]
fn classes_that_differ_only_in_brightness_or_hue_are_learnt() {
    let shape = Shape { width: 8, height: 8, channels: 3 };
    let colours = [[40_u8, 40, 40], [200, 200, 200], [200, 100, 100], [100, 151, 100]];
    let image = |index: usize| {
        Image::new(shape, colours[index % 4].map(|level| level + index as u8).repeat(64))
    };
    let images: Vec<_> = (0..32).map(|index| image(index).unwrap()).collect();
    let targets = (0..32).map(|index| index % 4).collect();
    let model = rounds(60).fit(&images, &targets, None, &Silent).unwrap();
    assert_eq!(accuracy(&model, &images, &targets), 1.0);
}

#[test]
fn mirror_images_are_learnt_only_on_request() {
    let ramp = |index: usize| {
        let level = |pixel: usize| {
            (if index.is_multiple_of(2) { pixel % 9 } else { 8 - pixel % 9 } * 20 + index) as u8
        };
        Image::new(Shape::grey(9, 9), (0..81).map(level).collect::<Vec<_>>()).unwrap()
    };
    let images: Vec<_> = (0..40).map(ramp).collect();
    let targets = (0..40).map(|index| index % 2).collect();
    let confidence = |mirror: bool| {
        let model =
            BoostedSettings { mirror, ..rounds(30) }.fit(&images, &targets, None, &Silent).unwrap();
        model.probabilities(&images).unwrap()[(20, 0)]
    };
    assert!(confidence(false) > 0.9 && (confidence(true) - 0.5).abs() < 0.2);
}

#[test]
fn threads_and_simd_levels_change_nothing_but_the_seed_does() {
    let (images, targets) = stripes(150, Shape::grey(16, 16), 1);
    let fit = |seed: u64, threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            BoostedSettings { seed, ..rounds(8) }.fit(&images, &targets, None, &Silent).unwrap()
        })
    };
    let model = fit(0, 1);
    assert_eq!(fit(0, 3).to_state(), model.to_state());
    assert_ne!(fit(1, 1).to_state().tensors, model.to_state().tensors);
    let decide = || model.decision(&images[..20]).unwrap();
    assert!(simd::levels().iter().all(|level| level.pin(decide) == simd::levels()[0].pin(decide)));
}

#[test]
fn early_stopping_ends_soon_on_noise_and_late_on_structure() {
    let (rows, targets) = rings(900, 1);
    let stopping = EarlyStopping { share: 0.3, patience: 20 };
    let settings = BoostedSettings { early_stopping: Some(stopping), ..rounds(300) };
    let count = |rows| settings.fit(Input::F64(rows), &targets, None, &Silent).unwrap().rounds();
    let (on_noise, on_rings) = (count(rows.subcols(2, 1)), count(rows.as_ref()));
    assert!(on_noise < 50 && on_rings > 100, "{on_noise} {on_rings}");
}

#[test]
fn rounds_end_once_every_sample_is_fitted_unless_a_number_is_asked_for() {
    // Two easy classes, and three samples of a third in the midst of the first.
    let value = |row: usize| if row < 3 { 0.5 } else { (row % 2 * 9) as f64 + (row as f64).sin() };
    let rows = Mat::from_fn(4000, 2, |row, at| if at == 0 { value(row) } else { value(row / 2) });
    let class = |row: i64, rare: bool| if rare && row < 3 { 2 } else { row % 2 };
    let fit = |settings: BoostedSettings, rare: bool| {
        let targets: Targets = (3 * i64::from(!rare)..4000).map(|row| class(row, rare)).collect();
        let rows = rows.subrows(4000 - targets.codes.len(), targets.codes.len());
        settings.fit(rows, &targets, None, &Silent).unwrap().rounds()
    };
    let (easy, hard) = (fit(Default::default(), false), fit(Default::default(), true));
    assert!(easy < 40 && hard > 2 * easy, "{easy} {hard}");
    assert_eq!(fit(rounds(60), false), 60);
}

#[test]
fn progress_can_stop_the_fit() {
    struct Impatient;
    impl Progress for Impatient {
        fn report(&self, _: &str, done: usize, _: usize) -> Result<()> {
            if done < 3 { Ok(()) } else { Err(Error::Interrupted) }
        }
    }
    let (rows, targets) = rings(30, 1);
    assert_eq!(
        rounds(9).fit(rows.as_ref(), &targets, None, &Impatient).err(),
        Some(Error::Interrupted)
    );
}

#[test]
fn bad_input_is_named() {
    let (mut rows, targets) = rings(9, 1);
    let (images, _) = stripes(9, Shape::grey(8, 8), 1);
    let model = rounds(2).fit(rows.as_ref(), &targets, None, &Silent).unwrap();
    let fault = |settings: BoostedSettings, rows: &Mat<f64>, weights: &[f64]| {
        settings.fit(rows.as_ref(), &targets, Some(weights), &Silent).unwrap_err().to_string()
    };
    assert!(fault(rounds(0), &rows, &[1.0; 9]).contains("rounds"));
    assert!(
        fault(BoostedSettings { mirror: true, ..rounds(1) }, &rows, &[1.0; 9])
            .contains("needs images")
    );
    assert!(fault(rounds(1), &rows, &[1.0; 8]).contains("8 weights"));
    assert!(fault(rounds(1), &rows, &[-1.0; 9]).contains("between 0 and"));
    assert!(fault(rounds(1), &rows, &[1.0, 0.0, 0.0].repeat(3)).contains("only one class"));
    assert!(
        fault(paper(Marginals::Gaussian, 1), &Mat::zeros(9, 5000), &[1.0; 9])
            .contains("at most 4096")
    );
    assert!(model.predict(&images).unwrap_err().to_string().contains("from a table"));
    assert!(model.predict(rows.subcols(0, 2)).unwrap_err().to_string().contains("2 columns"));
    rows[(4, 1)] = f64::NAN;
    assert!(fault(rounds(1), &rows, &[1.0; 9]).contains("NaN at row 4, column 1"));
    assert!(matches!(
        model.predict(rows.as_ref()),
        Err(Error::NotFinite { row: 4, column: 1, .. })
    ));
}

/// Copies of a state, each with one number of its description or of a tensor made extreme.
pub(crate) fn hostile_states(state: &State) -> Vec<State> {
    fn numbers(value: &serde_json::Value, path: &str) -> Vec<String> {
        use serde_json::Value::{Array, Number, Object};
        let inside = |key: &dyn std::fmt::Display, value| numbers(value, &format!("{path}/{key}"));
        match value {
            Number(_) => vec![path.to_owned()],
            Array(items) => {
                items.iter().enumerate().flat_map(|(key, item)| inside(&key, item)).collect()
            }
            Object(fields) => fields.iter().flat_map(|(key, field)| inside(key, field)).collect(),
            _ => Vec::new(),
        }
    }
    let mut states = Vec::new();
    for path in numbers(&state.description, "") {
        for number in [0, 1, 1 << 20, u64::MAX] {
            states.push(state.clone());
            *states.last_mut().unwrap().description.pointer_mut(&path).unwrap() = number.into();
        }
    }
    for name in state.tensors.keys() {
        for number in [0.0, -1e11, 1e11, 3e38] {
            states.push(state.clone());
            match &mut states.last_mut().unwrap().tensors.get_mut(name).unwrap().values {
                Values::U8(values) => values[0] = number as u8,
                Values::U32(values) => values[0] = number as u32,
                Values::F32(values) => values.fill(number),
                Values::F64(values) => values.fill(f64::from(number) * 1e269),
            }
        }
    }
    states
}

#[test]
fn a_hostile_state_is_refused_or_harmless() {
    let ((rows, targets), (images, _)) = (rings(12, 1), stripes(12, Shape::grey(8, 8), 1));
    for settings in [rounds(2), paper(Marginals::Gaussian, 2)] {
        for input in [Input::from(rows.as_ref()), Input::from(&images)] {
            let state = settings.fit(input, &targets, None, &Silent).unwrap().to_state();
            for model in hostile_states(&state).into_iter().flat_map(BoostedLda::from_state) {
                assert!(model.probabilities(input).ok().is_none_or(|found| found.is_all_finite()));
                assert!(model.importances().iter().all(|share| share.is_finite()));
                model.feature_picture(1);
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: prop::test_runner::RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn weights_are_repeated_samples_in_any_order(seed: u64, on_images: bool, as_paper: bool) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let ((rows, targets), (images, _)) = (rings(15, seed), stripes(15, Shape::grey(6, 5), seed));
        let weights: Vec<f64> = (0..15).map(|row| random.random_range(u32::from(row < 3)..4).into()).collect();
        let mut repeated: Vec<usize> = (0..15).flat_map(|row| vec![row; weights[row] as usize]).collect();
        repeated.shuffle(&mut random);
        let more_rows = Mat::from_fn(repeated.len(), 3, |row, column| rows[(repeated[row], column)]);
        let more_images: Vec<_> = repeated.iter().map(|&row| images[row].view()).collect();
        let more_targets = repeated.iter().map(|&row| Label::Integer(row as i64 % 3)).collect();
        let inputs: [Input; 2] = match on_images {
            true => [(&images).into(), (&more_images).into()],
            false => [rows.as_ref().into(), more_rows.as_ref().into()],
        };
        let settings = if as_paper { paper(Marginals::Histogram, 3) } else { rounds(5) };
        let weighted = settings.fit(inputs[0], &targets, Some(&weights), &Silent).unwrap();
        let plain = settings.fit(inputs[1], &more_targets, None, &Silent).unwrap();
        prop_assert_eq!(weighted.to_state().tensors, plain.to_state().tensors);
    }

    #[test]
    fn degenerate_tables_give_models_that_can_be_saved(
        values in prop::collection::vec(prop::sample::select(vec![0.0, 1.0, -1e300, 1e308, 1e-310]), 4..24),
        weight in prop::sample::select(vec![1.0, 1e-300, 1e100]),
        as_paper: bool,
    ) {
        let rows = Mat::from_fn(values.len() / 2, 2, |row, column| values[2 * row + column]);
        let targets = (0..rows.nrows() as i64).map(|row| row % 3).collect();
        let weights: Vec<f64> = (0..rows.nrows()).map(|row| if row % 2 == 0 { weight } else { 1.0 }).collect();
        let settings = if as_paper { paper(Marginals::Gaussian, 3) } else { rounds(6) };
        let model = settings.fit(rows.as_ref(), &targets, Some(&weights), &Silent).unwrap();
        let restored = BoostedLda::from_state(model.to_state()).unwrap();
        prop_assert!(restored.probabilities(rows.as_ref()).unwrap().is_all_finite());
    }
}
