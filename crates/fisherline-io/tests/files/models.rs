//! A small model of each kind, made from generated data, and what it answers.
//!
//! The fixtures' recorded answers are for these very samples, so the generators must not change.

use std::ops::Range;
use std::sync::LazyLock;

use fisherline::boost::{Algorithm, Basis, BoostedSettings, PaperRounds};
use fisherline::detect::{DetectorSettings, ScanOptions};
use fisherline::exact::{ExactSettings, SampleForm};
use fisherline::linalg::Mat;
use fisherline::{Image, Label, Result, RobustSettings, Shape, Silent, Targets};
use fisherline_io::{ColumnPlaces, Model, ModelFile};

const CLASSES: usize = 3;
/// A sample of each class that no model learns.
pub const UNSEEN: Range<usize> = 100..100 + CLASSES;

/// From −0.5 to 0.5, and the same on every machine and in every release.
fn noise(first: usize, second: usize) -> f64 {
    let mixed = ((first << 16 | second) as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (mixed >> 48) as f64 / 65536.0 - 0.5
}

fn label(sample: usize) -> Label {
    [Label::from("ünï \"code\""), Label::Integer(7), Label::Bool(true)][sample % CLASSES].clone()
}

fn targets(samples: Range<usize>) -> Targets {
    samples.map(label).collect()
}

fn rows(samples: Range<usize>, width: usize) -> Mat<f64> {
    Mat::from_fn(samples.len(), width, |row, column| {
        let sample = samples.start + row;
        0.4 * f64::from(sample % CLASSES == column % CLASSES) + noise(sample, column)
    })
}

fn paint(side: usize, seed: usize, is_light: impl Fn(usize, usize) -> bool) -> Image<'static> {
    let shade = |pixel| {
        80.0 + 90.0 * f64::from(is_light(pixel % side, pixel / side)) + 80.0 * noise(seed, pixel)
    };
    let shades: Vec<_> = (0..side * side).map(|pixel| shade(pixel) as u8).collect();
    Image::new(Shape::grey(side, side), shades).unwrap()
}

fn is_on_cross(x: usize, y: usize) -> bool {
    x < 16 && y < 16 && ((6..10).contains(&x) || (6..10).contains(&y))
}

/// Crosses, upright stripes and level stripes, in turn.
pub fn images(samples: Range<usize>) -> Vec<Image<'static>> {
    let pattern =
        |class: usize, x: usize, y: usize| [is_on_cross(x, y), x % 8 < 4, y % 8 < 4][class];
    samples.map(|sample| paint(16, sample, |x, y| pattern(sample % CLASSES, x, y))).collect()
}

fn train() -> Result<Vec<(&'static str, ModelFile)>> {
    let exact = |count, width| {
        ExactSettings::default().fit(
            rows(0..count, width).as_ref(),
            &targets(0..count),
            None,
            &Silent,
        )
    };
    let mut streamed = exact(30, 4)?;
    streamed.update(rows(30..31, 4).as_ref(), &targets(30..31), None, &Silent)?;
    let named = ModelFile {
        columns: Some(["a", "b", "größe", "d"].map(String::from).into()),
        target: Some("kind".into()),
        ..ModelFile::new(streamed)
    };
    let mut trials = exact(30, 6)?;
    trials.set_sample_form(SampleForm { shape: vec![2, 3], bits: Some(16) })?;
    let places = Some(ColumnPlaces { target: Some(0), left_out: vec![3] });
    let robust = |settings: RobustSettings| -> Result<_> {
        let mut model = settings.fit(&images(0..6), &targets(0..6), &Silent)?;
        model.learn(&images(6..7)[0], &label(6))?;
        Ok(model)
    };
    let boosted = BoostedSettings { rounds: Some(3), ..BoostedSettings::default() };
    let haar = BoostedSettings {
        algorithm: Algorithm::Paper(PaperRounds::default()),
        basis: Some(Basis::Haar),
        size: Some((8, 8)),
        ..boosted.clone()
    };
    let crosses: Vec<_> = (0..20).map(|seed| paint(16, seed, is_on_cross)).collect();
    let backgrounds: Vec<_> =
        (0..4).map(|seed| paint(64, seed, |x, y| noise(x / 5 + 99 * seed, y / 7) > 0.0)).collect();
    let detector = DetectorSettings { rounds: Some(4), ..DetectorSettings::default() };
    Ok(vec![
        ("exact", named),
        ("exact-trials", ModelFile { places, ..ModelFile::new(trials) }),
        ("exact-wide", ModelFile::new(exact(9, 40)?)),
        ("robust", ModelFile::new(robust(RobustSettings::default())?)),
        ("robust-paper", ModelFile::new(robust(RobustSettings::paper())?)),
        (
            "boosted-table",
            ModelFile::new(boosted.fit(rows(0..60, 4).as_ref(), &targets(0..60), None, &Silent)?),
        ),
        (
            "boosted-images",
            ModelFile::new(boosted.fit(&images(0..18)[..], &targets(0..18), None, &Silent)?),
        ),
        (
            "boosted-haar",
            ModelFile::new(haar.fit(&images(0..18)[..], &targets(0..18), None, &Silent)?),
        ),
        ("detector", ModelFile::new(detector.fit(&crosses, &backgrounds, &Silent)?)),
    ])
}

/// Each with the name of its fixture.
pub static MODELS: LazyLock<Vec<(&str, ModelFile)>> = LazyLock::new(|| train().unwrap());

pub fn small_model() -> ModelFile {
    MODELS[0].1.clone()
}

/// Probabilities and coordinates for unseen samples, or the best box in a scene. Coordinates lose
/// their signs, which are arbitrary.
pub fn answers(model: &Model) -> Result<Vec<f64>> {
    let flat = |matrix: Mat<f64>| matrix.row_iter().flat_map(|row| row.iter().copied()).collect();
    Ok(match model {
        Model::Exact(model) => {
            let rows = rows(UNSEEN, model.features().min(100));
            let coordinates = model.transform(rows.as_ref())?.into_iter().map(f64::abs);
            model.probabilities(rows.as_ref())?.into_iter().chain(coordinates).collect()
        }
        Model::Robust(model) => {
            let mut numbers = Vec::new();
            for image in images(UNSEEN) {
                let found = model.restore(&image)?.recognition;
                numbers.extend(found.probabilities.into_iter().chain([found.typicality]));
                numbers.extend(found.coordinates.into_iter().map(f64::abs));
            }
            numbers
        }
        Model::Boosted(model) => flat(match model.columns() {
            Some(_) => model.decision(rows(UNSEEN, 4).as_ref())?,
            None => model.decision(&images(UNSEEN)[..])?,
        }),
        Model::Detector(detector) => {
            let scene = paint(40, 100, |x, y| is_on_cross(x.wrapping_sub(12), y.wrapping_sub(8)));
            let options =
                ScanOptions { false_alarms: Some(f64::INFINITY), ..ScanOptions::default() };
            let best = detector.detect(&scene, &options)?.into_iter().take(1);
            best.flat_map(|found| [found.x, found.y, found.width, found.score])
                .map(f64::from)
                .collect()
        }
    })
}

/// Teaches a model more samples, if it is of a kind that keeps learning.
pub fn learn_more(model: &mut Model) -> Result<()> {
    let more = 50..56;
    match model {
        Model::Exact(model) => {
            let rows = rows(more.clone(), model.features().min(100));
            model.update(rows.as_ref(), &targets(more), None, &Silent)
        }
        Model::Robust(model) => (more.clone().zip(images(more)))
            .try_for_each(|(sample, image)| model.learn(&image, &label(sample)).map(drop)),
        Model::Boosted(_) | Model::Detector(_) => Ok(()),
    }
}
