use std::sync::LazyLock;

use fisherline_linalg::simd;
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::alarms::Alarms;
use super::cascade::{Band, Cascade};
use super::pyramid::Pyramid;
use super::*;
use crate::boost::blocks::LANES;
use crate::boost::round::{Output, vote};
use crate::boost::tests::hostile_states;
use crate::preprocess::{Region, crop};
use crate::{Image, Samples, Shape, Silent};

const ALL: ScanOptions =
    ScanOptions { false_alarms: Some(f64::INFINITY), smallest: None, largest: None };

/// Grey boxes and noise, with a wide sign in each of `signs`: a dark disc and a dark bar on white.
fn scene(width: usize, height: usize, signs: &[Rectangle], seed: u64) -> Image<'static> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut levels = vec![128.0_f32; width * height];
    for _ in 0..width * height / 250 {
        let mut draw = |most: usize| random.random_range(0.0..most as f32);
        let clutter =
            Rectangle { x: draw(width), y: draw(height), width: draw(40), height: draw(40) };
        let ([columns, rows], level) = (clutter.pixels(width, height), draw(255));
        rows.for_each(|row| levels[row * width..][columns.clone()].fill(level));
    }
    for sign in signs {
        let [columns, rows] = sign.pixels(width, height);
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let (u, v) =
                ((x as f32 + 0.5 - sign.x) / sign.height, (y as f32 + 0.5 - sign.y) / sign.height);
            let is_ink = (u - 0.5).hypot(v - 0.5) < 0.3
                || ((u - 1.45).abs() < 0.35 && (v - 0.5).abs() < 0.1);
            levels[y * width + x] = if is_ink { 40.0 } else { 220.0 };
        }
    }
    let noisy = levels.into_iter().map(|level| (level + random.random_range(-12.0..12.0)) as u8);
    Image::new(Shape::grey(width, height), noisy.collect::<Vec<_>>()).unwrap()
}

fn sign(x: f32, y: f32, height: f32) -> Rectangle {
    Rectangle { x, y, width: 2.0 * height, height }
}

fn crops(count: usize) -> Vec<Image<'static>> {
    (14..14 + count)
        .map(|side| scene(2 * side, side, &[sign(0.0, 0.0, side as f32)], side as u64))
        .collect()
}

fn small() -> DetectorSettings {
    DetectorSettings { window: Some((28, 14)), rounds: Some(48), ..DetectorSettings::default() }
}

/// Every background holds a sign, hidden by its box.
static DETECTOR: LazyLock<Detector> = LazyLock::new(|| {
    let signs = [sign(30.0, 40.0, 20.0)];
    let backgrounds: Vec<_> =
        (0..15).map(|seed| without_boxes(scene(160, 120, &signs, seed), &signs)).collect();
    small().fit(&crops(20), &backgrounds, &Silent).unwrap()
});

#[test]
fn objects_of_every_size_get_one_exact_box_each() {
    // The last two are in a corner and across the seam of two bands.
    let signs = [
        sign(20.0, 30.0, 16.0),
        sign(90.0, 20.0, 61.0),
        sign(0.0, 0.0, 23.0),
        sign(40.0, 143.0, 15.0),
    ];
    let found = DETECTOR.detect(&scene(240, 300, &signs, 100), &ScanOptions::default()).unwrap();
    let hits = Evaluation::new(0.85).add(&found, &signs);
    assert!(found.len() == 4 && hits.iter().all(Option::is_some), "{found:?}");
    assert!(found.is_sorted_by(|a, b| a.score >= b.score));
}

#[test]
fn the_size_options_choose_among_objects() {
    let signs = [sign(20.0, 10.0, 10.0), sign(20.0, 50.0, 24.0), sign(90.0, 40.0, 60.0)];
    let image = scene(240, 120, &signs, 101);
    let find = |smallest, largest| {
        let found =
            DETECTOR.detect(&image, &ScanOptions { smallest, largest, false_alarms: None })?;
        let mut hits = Evaluation::new(0.7).add(&found, &signs);
        hits.sort();
        Ok::<_, crate::Error>(hits)
    };
    assert_eq!(find(Some(9.0), Some(30.0)).unwrap(), [Some(0), Some(1)]);
    assert_eq!(find(Some(40.0), None).unwrap(), [Some(2)]);
    for (smallest, largest) in [(1.0, 30.0), (40.0, 30.0), (f32::NAN, 30.0), (20.0, f32::NAN)] {
        assert!(find(Some(smallest), Some(largest)).is_err());
    }
}

#[test]
fn images_of_any_size_are_scanned_and_tiny_ones_have_no_boxes() {
    for (width, height) in [(1, 1), (27, 200), (300, 1), (28, 14), (29, 15), (95, 17)] {
        let image = scene(width, height, &[sign(0.0, 0.0, 14.0)], 1);
        let found = DETECTOR.detect(&image, &ALL).unwrap();
        assert_eq!(found.is_empty(), width < 28 || height < 14, "{width}×{height}");
    }
}

#[test]
fn depth_and_colour_change_nothing() {
    let image = scene(90, 60, &[sign(20.0, 10.0, 22.0)], 1);
    let Samples::U8(levels) = image.samples() else { unreachable!() };
    let deep: Vec<u16> = levels.iter().flat_map(|&level| [u16::from(level) * 257; 3]).collect();
    let deep = Image::new(Shape { channels: 3, ..image.shape() }, deep).unwrap();
    assert_eq!(DETECTOR.detect(&deep, &ALL), DETECTOR.detect(&image, &ALL));
}

#[test]
fn a_scan_scores_each_window_as_training_does_at_every_simd_level() {
    let Detector { window, frame, cascade, .. } = &*DETECTOR;
    let pyramid = Pyramid::new(&scene(150, 50, &[sign(20.0, 10.0, 22.0)], 1), frame).unwrap();
    let bands = Band::covering(window, pyramid.size(), 1.0..=9.0);
    let places: Vec<_> =
        bands.iter().flat_map(|band| (0..band.windows()).map(|at| band.place(at))).collect();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let encode = |places: &[super::window::Place]| {
        window
            .encode(&places.iter().map(|at| window.canvas(&pyramid, at.warp())).collect::<Vec<_>>())
    };
    let blocks = places.chunks(LANES).map(encode).collect::<Vec<_>>();
    let score = |block: &crate::boost::blocks::Block| {
        let mut scores = [[0.0; LANES]];
        vote(&cascade.rounds, Output::Curves, block.features(), &mut scores);
        scores[0]
    };
    let expected: Vec<f32> = blocks.iter().flat_map(score).collect();

    let lenient = Cascade { thresholds: vec![f32::MIN; 48], ..cascade.clone() };
    for (cascade, keeps_all) in [(&lenient, true), (cascade, false)] {
        let scan = |level: simd::Level| {
            pool.install(|| level.pin(|| cascade.scan(window, &pyramid, &bands)))
        };
        let hits = scan(simd::levels()[0]);
        assert!(!hits.is_empty() && (hits.len() == places.len()) == keeps_all);
        assert!(simd::levels().into_iter().all(|level| scan(level) == hits));
        for hit in hits {
            let index = places.iter().position(|&place| place == hit.place).unwrap();
            assert!((hit.score - expected[index]).abs() < 0.02, "{hit:?} {}", expected[index]);
        }
    }
}

#[test]
fn one_crop_and_one_background_give_the_same_detector_on_any_number_of_threads() {
    let settings = DetectorSettings { window: None, rounds: Some(6), ..small() };
    let fit = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| settings.fit(&crops(1), &[scene(200, 100, &[], 1)], &Silent)).unwrap()
    };
    let detector = fit(1);
    assert_eq!(detector.window(), (28, 14));
    assert_eq!(fit(3).to_state(), detector.to_state());
}

#[test]
fn the_threshold_lets_through_the_false_alarms_that_were_asked_for() {
    // Scores with an exponential tail, of which `windows · e⁻ᵗ` exceed `t`.
    let scores = (1..=400).map(|rank| (1e6 / rank as f32).ln()).collect();
    let alarms = Alarms::new(scores, 0.0, 1e6);
    for (allowed, windows) in [(10.0, 100_000), (3.0, 1_000_000), (0.5, 2_000_000)] {
        let expected = windows as f32 * (-alarms.threshold(allowed, windows)).exp();
        assert!((expected / allowed as f32).ln().abs() < 0.4, "{allowed} {expected}");
    }
    assert_eq!(alarms.threshold(f64::INFINITY, 5), 0.0);

    let options = ScanOptions { false_alarms: Some(0.3), ..ALL };
    let count = |seed| DETECTOR.detect(&scene(160, 120, &[], seed), &options).unwrap().len();
    assert!((200..240).map(count).sum::<usize>() <= 30);
}

#[test]
fn average_precision_is_that_of_the_worked_example() {
    let truth = [
        sign(0.0, 0.0, 10.0),
        sign(50.0, 0.0, 10.0),
        sign(0.0, 50.0, 10.0),
        sign(50.0, 50.0, 10.0),
    ];
    let found =
        [(2.0, 0.0, 9.0), (0.0, 0.0, 8.0), (90.0, 90.0, 7.0), (50.0, 1.0, 6.0), (0.0, 50.0, 5.0)]
            .map(|(x, y, score)| Detection { x, y, width: 20.0, height: 10.0, score });
    let mut evaluation = Evaluation::new(0.5);
    assert_eq!(evaluation.add(&found, &truth), [Some(0), None, None, Some(1), Some(2)]);
    evaluation.add(&[], &[]);
    assert!((evaluation.average_precision() - (1.0 + 0.6 + 0.6) / 4.0).abs() < 1e-12);
    let last = CurvePoint { score: 5.0, precision: 0.6, recall: 0.75, false_alarms: 1.0 };
    assert_eq!(evaluation.curve().last(), Some(&last));
}

#[test]
fn unusable_training_data_is_named() {
    let background = scene(100, 100, &[], 1);
    let fault = |positives: &[Image], backgrounds: &[Image]| {
        small().fit(positives, backgrounds, &Silent).unwrap_err().to_string()
    };
    assert!(fault(&[], &[background.view()]).contains("no crops"));
    assert!(fault(&crops(2), &[]).contains("no backgrounds"));
    let tiny = crop(&background, Region { left: 0, top: 0, width: 20, height: 90 }).unwrap();
    assert!(fault(&crops(2), &[tiny]).contains("too little room"));
    let hidden = without_boxes(background, &[sign(0.0, 0.0, 100.0)]);
    assert!(fault(&crops(2), &[hidden]).contains("too little room"));
}

#[test]
fn the_state_restores_the_detector_and_a_hostile_one_is_refused_or_harmless() {
    let image = scene(50, 30, &[sign(5.0, 5.0, 18.0)], 1);
    let restored = Detector::from_state(DETECTOR.to_state()).unwrap();
    assert_eq!(restored.detect(&image, &ALL), DETECTOR.detect(&image, &ALL));
    for detector in hostile_states(&DETECTOR.to_state()).into_iter().flat_map(Detector::from_state)
    {
        let found = detector.detect(&image, &ALL).unwrap();
        assert!(found.iter().all(|one| (one.x + one.y + one.width + one.score).is_finite()));
    }
}
