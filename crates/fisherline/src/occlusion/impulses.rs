//! Scattered wrong pixels, such as salt-and-pepper noise, found from their neighbours alone.
//!
//! Each pixel is either like the true pixels around it or drawn from the noise, whose histogram is
//! estimated along with the share of true pixels. Lines and fine regular textures are left alone:
//! their pixels have a neighbour of their own kind.

use fisherline_linalg::{simd, vector};

use super::descriptor::bytes;
use super::plane::Plane;
use super::view::Tone;
use super::{Canvas, residual_density};
use crate::Shape;

/// A pixel that is this far from all eight neighbours is isolated.
const ISOLATION: f32 = 0.12;
/// Natural images have a smaller share of isolated pixels than this.
const LEAST_ISOLATED: f32 = 0.004;
/// Pixels that are off by less than this, in root mean square, are fine detail.
const FAINTEST_NOISE: f32 = 0.25;
/// The scale of a true pixel's residual is at least this, plus a share of the local spread.
const QUIET_NOISE: f32 = 0.015;
const SPREAD_NOISE: f32 = 0.6;
/// Noise among the neighbours must not widen the spread beyond this.
const WIDEST_SPREAD: f32 = 0.07;
/// Neighbours in a clean image are nearly equal this much more often than distant pixels are.
const CLEAN_COHERENCE: f32 = 0.5;
/// Beyond these shares of noise, neighbours say too little: if the noise takes any value, and if
/// it takes so few that they give it away.
const HEAVY_NOISE: f32 = 0.5;
const HEAVY_PLAIN_NOISE: f32 = 0.9;
/// The noise has at least this share of the density of uniform noise, at any value; or this, if
/// it takes few values, which it does if two wrong pixels are equal at least this often.
const LEAST_DENSITY: f32 = 0.6;
const LEAST_PLAIN_DENSITY: f32 = 0.02;
const FEW_VALUES: f32 = 0.1;
const BINS: usize = 128;

/// The noise in an image and the image without it.
pub(crate) struct Impulses {
    /// Every channel with its wrong values replaced.
    pub cleaned: Canvas,
    /// The estimated share of wrong values.
    pub share: f32,
    /// Whether so little is left that `cleaned` is only a first guess.
    pub is_swamped: bool,
}

/// `None` if the image has no scattered noise.
pub(crate) fn find(shape: Shape, tone: Tone, canvas: &Canvas) -> Option<Impulses> {
    let mut result: Option<Impulses> = None;
    for (channel, values) in canvas.values.chunks(shape.pixels()).enumerate() {
        let plane = Plane::new(shape.width, shape.height, values.to_vec());
        let mut alike = count_alike(&plane, ISOLATION * tone.range);
        let present = canvas.set_aside.iter().map(|&is| f32::from(!is));
        let present = Plane { values: present.collect(), ..plane };
        let isolated = alike.zip(&present, |alike, present| f32::from(alike == 0.0) * present);
        if isolated.sum() < (LEAST_ISOLATED * present.sum()).max(8.0) {
            continue;
        }
        alike.update(&present, |alike, present| present * (alike + 0.5).powi(2));
        let Separation { trust, estimate, share, is_swamped } =
            separate(&plane, &present, &isolated, alike, tone.range);

        // Noise of the image's own tone, such as pepper on black, is doubted too, but is not wrong.
        let quiet = (QUIET_NOISE * tone.range).powi(2);
        let errors = Plane::combine([&plane, &estimate, &trust], |[value, estimate, trust]| {
            let square = (value - estimate).powi(2);
            if (trust < 0.5) & (square > quiet) { square } else { 0.0 }
        });
        let faint = (FAINTEST_NOISE * tone.range).powi(2);
        let excess = |error: f32, present: f32| present * (error - faint * f32::from(error > 0.0));
        if vector::sum_pairs(&errors.values, &present.values, excess) <= 0.0 {
            continue;
        }

        let result =
            result.get_or_insert_with(|| Impulses { cleaned: canvas.clone(), share, is_swamped });
        result.share = result.share.max(share);
        result.is_swamped |= is_swamped;
        let Canvas { values, set_aside } = &mut result.cleaned;
        let pixels = values[channel * shape.pixels()..].iter_mut().zip(set_aside);
        for ((value, set_aside), (&error, &estimate)) in
            pixels.zip(errors.values.iter().zip(&estimate.values))
        {
            let is_wrong = error > 0.0;
            *set_aside |= is_wrong;
            *value = if is_wrong { estimate } else { *value };
        }
    }
    result
}

/// How many of its eight neighbours are within `tolerance` of each pixel; 1 on the border.
fn count_alike(plane: &Plane, tolerance: f32) -> Plane {
    let (width, mut counts) = (plane.width, plane.filled(1.0));
    simd::dispatch(
        #[inline(always)]
        || {
            for y in 1..plane.height - 1 {
                let (above, own, below) = (plane.row(y - 1), plane.row(y), plane.row(y + 1));
                let out = &mut counts.values[y * width..][..width];
                for x in 1..width - 1 {
                    let near = |other: f32| f32::from((other - own[x]).abs() < tolerance);
                    out[x] = (near(above[x - 1]) + near(above[x]) + near(above[x + 1]))
                        + (near(own[x - 1]) + near(own[x + 1]))
                        + (near(below[x - 1]) + near(below[x]) + near(below[x + 1]));
                }
            }
        },
    );
    counts
}

/// A rough share of wrong pixels, from how much more alike neighbours are than distant pixels.
fn rough_share(plane: &Plane, range: f32) -> f32 {
    let alike = |distance: usize| {
        let (near, far) =
            (&plane.values[distance..], &plane.values[..plane.values.len() - distance]);
        let is_alike = |a: f32, b: f32| f32::from((a - b).abs() < 0.5 * ISOLATION * range);
        vector::sum_pairs(near, far, is_alike) / near.len() as f32
    };
    let distant = plane.height / 3 * plane.width + plane.width / 3;
    let coherence = 0.5 * (alike(1) + alike(plane.width)) - alike(distant);
    (1.0 - (coherence / CLEAN_COHERENCE).max(0.0).sqrt()).clamp(0.1, 0.95)
}

/// One channel, divided into image and noise.
struct Separation {
    /// The probability that each pixel is true.
    trust: Plane,
    /// What its neighbours predict for each pixel.
    estimate: Plane,
    share: f32,
    is_swamped: bool,
}

/// Expectation–maximisation, from the `support` that each pixel has among its neighbours.
fn separate(
    plane: &Plane,
    present: &Plane,
    isolated: &Plane,
    support: Plane,
    range: f32,
) -> Separation {
    let (low, high) = plane.extent();
    let bins = bytes(plane, plane, |value, _| (value - low) * ((BINS - 1) as f32 / (high - low)));
    // The density of the noise at each pixel's value, from pixels that are plainly wrong, and the
    // chance that two of them fall into one bin.
    let noise_density = |wrong: &Plane| {
        let mut counts = [0.01; BINS];
        for (&bin, &wrong) in bins.iter().zip(&wrong.values).step_by((bins.len() / 4000) | 1) {
            counts[usize::from(bin) % BINS] += wrong;
        }
        let total: f32 = counts.iter().sum();
        // Noise is plain only where it lands far from the image, so no value is ruled out.
        let collisions = vector::dot(&counts, &counts) / (total * total);
        let least = if collisions < FEW_VALUES { LEAST_DENSITY } else { LEAST_PLAIN_DENSITY };
        let density = counts.map(|count| (count / total * BINS as f32).max(least) / (high - low));
        let values = bins.iter().map(|&bin| density[usize::from(bin) % BINS]).collect();
        (Plane { values, ..*plane }, collisions)
    };

    let (mut noise, collisions) = noise_density(isolated);
    let mut trust =
        support.zip(&noise, |support, noise| support / (2.0 + noise * (high - low)).powi(2));
    let (mut estimate, mut share) = (plane.clone(), rough_share(plane, range));
    let takes_any_value = collisions < FEW_VALUES;
    let rounds = if share < 0.35 || !takes_any_value { 2 } else { 5 };
    for round in 0..rounds {
        let spread;
        (estimate, spread) = match share {
            ..0.45 if round > 0 => neighbours::<1>(plane, &trust),
            0.65.. if takes_any_value => neighbours::<3>(plane, &trust),
            _ => neighbours::<2>(plane, &trust),
        };
        if round == 0 {
            let plain = Plane::combine([plane, &estimate, present], |[value, estimate, is]| {
                f32::from((value - estimate).abs() > 2.0 * ISOLATION * range) * is
            });
            noise = noise_density(&plain).0;
        }
        let planes = [plane, &estimate, &spread, &noise, present];
        trust = Plane::combine(planes, move |[value, estimate, spread, noise, present]| {
            let scale = QUIET_NOISE * range + SPREAD_NOISE * spread.min(WIDEST_SPREAD * range);
            let own = (1.0 - share) * residual_density(value - estimate, scale);
            (own / (own + share * noise) + 1e-6) * present
        });
        share = (1.0 - trust.sum() / present.sum()).clamp(0.005, 0.95);
    }
    let is_swamped = share > if takes_any_value { HEAVY_NOISE } else { HEAVY_PLAIN_NOISE };
    Separation { trust, estimate, share, is_swamped }
}

/// The weighted mean and standard deviation of the pixels around each pixel, itself left out.
fn neighbours<const REACH: usize>(plane: &Plane, weights: &Plane) -> (Plane, Plane) {
    // A little of the pixel itself stays, so that rounding cannot make a sum negative.
    let own_share = 0.9999 / (REACH + 1).pow(2) as f32;
    let weighted = plane.zip(weights, |value, weight| value * weight);
    let squares = weighted.zip(plane, |weighted, value| weighted * value);
    let mut inverse = weights.blurred::<REACH>();
    inverse.update(weights, |sum, own| 1.0 / (sum - own_share * own + 1e-12));
    let planes = [&weighted.blurred::<REACH>(), &weighted, &inverse];
    let mean = Plane::combine(planes, move |[sum, own, inverse]| (sum - own_share * own) * inverse);
    let planes = [&squares.blurred::<REACH>(), &squares, &inverse, &mean];
    let spread = Plane::combine(planes, move |[sum, own, inverse, mean]| {
        ((sum - own_share * own) * inverse - mean * mean).abs().sqrt()
    });
    (mean, spread)
}

/// Whether what looks like noise in `image` is in `other` too, and so is the object's own texture.
/// `cleaned` is `image` without it.
pub(crate) fn recurs(image: &[f32], cleaned: &[f32], other: &[f32]) -> bool {
    // Only differences between neighbours count: smooth parts agree in any case.
    let steps = |values: &[f32]| -> Vec<f32> {
        values.iter().zip(&values[1..]).map(|(a, b)| b - a).collect()
    };
    let (mut noise, smooth, mut other) = (steps(image), steps(cleaned), steps(other));
    vector::add_scaled(&mut noise, -1.0, &smooth);
    vector::add_scaled(&mut other, -1.0, &smooth);
    vector::dot(&noise, &other) > 0.5 * vector::dot(&noise, &noise)
}
