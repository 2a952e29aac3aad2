//! The robust model on generated objects, which drift as their view changes.

mod learning;
mod recognition;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::{Label, Samples, Shape, Silent, Targets};

const SIDE: usize = 64;
const CLASSES: usize = 5;

fn random(seed: usize) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed as u64)
}

/// A sum of waves that belong to the class, with a little sensor noise.
fn object(class: usize, view: usize) -> Vec<u8> {
    let (mut shape, mut sensor) = (random(class), random(1000 * class + view));
    let waves: [[f32; 4]; 10] = [[0.5, 0.5, 3.2, 0.06]; _]
        .map(|limits: [f32; 4]| limits.map(|limit| shape.random_range(-limit..limit)));
    let pixel = |at: usize| {
        let (x, y) = ((at % SIDE) as f32, (at / SIDE) as f32);
        let wave = |[across, down, phase, drift]: [f32; 4]| {
            (across * x + down * y + phase + drift * view as f32).sin()
        };
        (125.0 + 14.0 * waves.map(wave).iter().sum::<f32>() + sensor.random_range(-3.0..3.0)) as u8
    };
    (0..SIDE * SIDE).map(pixel).collect()
}

/// Covers a disc of a fifth of the picture with a bright, noisy weave. Returns where.
fn occlude(pixels: &mut [u8], seed: usize) -> Vec<bool> {
    let mut random = random(seed);
    let [left, top] = [(); 2].map(|()| random.random_range(14.0..50.0_f32));
    let cover = |(at, pixel): (usize, &mut u8)| {
        let (x, y) = ((at % SIDE) as f32, (at / SIDE) as f32);
        let is_covered = (x - left).hypot(y - top) < 16.0;
        if is_covered {
            *pixel = (215.0 + 20.0 * (x + 0.3 * y).sin() + random.random_range(-8.0..8.0)) as u8;
        }
        is_covered
    };
    pixels.iter_mut().enumerate().map(cover).collect()
}

fn image(pixels: Vec<u8>) -> Image<'static> {
    Image::new(Shape::grey(SIDE, SIDE), pixels).unwrap()
}

fn occluded(class: usize, view: usize) -> (Image<'static>, Vec<bool>) {
    let mut pixels = object(class, view);
    let mask = occlude(&mut pixels, 100 * view + class);
    (image(pixels), mask)
}

fn label(class: usize) -> Label {
    Label::from(class as i64)
}

/// Each class in each of the views.
fn sights(views: impl IntoIterator<Item = usize>) -> impl Iterator<Item = (usize, usize)> {
    views.into_iter().flat_map(|view| (0..CLASSES).map(move |class| (class, view)))
}

fn fit(
    settings: &RobustSettings,
    lessons: impl Iterator<Item = (Image<'static>, usize)>,
) -> RobustLda {
    let (images, labels): (Vec<_>, Vec<_>) = lessons.map(|(of, class)| (of, label(class))).unzip();
    settings.fit(&images, &labels.into_iter().collect(), &Silent).unwrap()
}

/// A model of the even views up to 14.
fn trained(settings: &RobustSettings) -> RobustLda {
    let lessons = sights((0..16).step_by(2));
    fit(settings, lessons.map(|(class, view)| (image(object(class, view)), class)))
}

fn with_repair(repair: Repair) -> RobustSettings {
    RobustSettings { repair, ..Default::default() }
}

fn every_repair() -> [RobustSettings; 3] {
    let paper = Repair::Paper(PaperRepair { hypotheses: 5, ..Default::default() });
    let paper = RobustSettings { repair: paper, ..RobustSettings::paper() };
    [with_repair(Repair::Auto), paper, with_repair(Repair::Off)]
}

/// The root mean square difference.
fn error(image: &Image, truth: &[u8]) -> f64 {
    let Samples::U8(pixels) = image.samples() else { panic!("the type of the input is kept") };
    let squares = pixels.iter().zip(truth).map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2));
    (squares.sum::<f64>() / truth.len() as f64).sqrt()
}
