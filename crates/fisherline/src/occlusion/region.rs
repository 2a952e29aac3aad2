//! Tells an occluder from a new view.
//!
//! Both depart from what earlier images predict. But a new view is made of the object's own tones,
//! differs in slivers along edges that have moved, and keeps its local structure; an occluder is
//! compact, has tones of its own, and is outlined by edges that only this image has. Each of these
//! is a term in the cost of a labelling. None assumes a shape or a constant colour.

use fisherline_linalg::vector::rough_ln;

use super::descriptor::grey;
use super::expectation::{Expectation, Guess};
use super::labelling::{Component, Labelling};
use super::plane::Plane;
use super::residual_density;
use super::sighting::{Sighting, UsualOccluder};
use super::tones::{TONES, bonus, density, excess_tones, focused, look_up, tones_of};

/// The scale of a true pixel's residual is this,
const NOISE: f32 = 0.0075;
/// plus this share of the mean residual where the structure matches,
const FIT_NOISE: f32 = 0.34;
/// plus this share of the expected gradient,
const EDGE_NOISE: f32 = 0.066;
/// plus this share of how much the witnesses disagree nearby, which is where the view is changing,
const CHANGE_NOISE: f32 = 0.37;
/// plus this where the witness was itself repaired.
const PAINTED_NOISE: f32 = 0.037;
/// The share of true pixels that no witness predicts, and that only have the object's tones.
const NOVELTY: f32 = 0.02;
/// It grows by this for each unit of disagreement.
const CHANGE_NOVELTY: f32 = 1.1;
/// A witness may have kept an occluder, which must not excuse the next. So disagreement counts only
/// up to this, and is that of the two witnesses that agree best.
const CHANGE_CAP: f32 = 0.079;
/// Bounds on the density of those tones. A plain background would excuse any occluder of its tone.
const RAREST_TONE: f32 = 0.024;
const COMMONEST_TONE: f32 = 0.8;
/// A cell's cost above `USUAL_COST` speaks for an occluder, by `STRUCTURE_WEIGHT` a unit.
const USUAL_COST: f32 = 37.0;
const STRUCTURE_WEIGHT: f32 = 0.019;
/// The most that one pixel can say for and against an occluder.
const LARGEST_GAIN: f32 = 6.8;
const LARGEST_LOSS: f32 = 1.2;
/// The cost of a pixel of outline where the image has no edge, and where it has a strong one.
const OUTLINE_COST: f32 = 3.5;
const EDGE_OUTLINE_COST: f32 = 1.2;
/// The cost of a pixel of outline along the border of the frame.
const BORDER_COST: f32 = 1.4;
/// A step this high halves the cost of an outline,
const EDGE_STEP: f32 = 0.034;
/// after this share of the expected gradient is taken off it.
const EXPECTED_EDGE: f32 = 0.57;
/// How far the occluder's tones are taken from a first labelling rather than as uniform.
const OWN_TONES: f32 = 0.83;
/// For the first labelling, they are taken this far from the tones that the image has too many of.
const EXCESS_TONES: f32 = 0.66;
/// Where occluders are usual, tones that they lacked are doubted: this share of the next one's
/// pixels is expected to have theirs.
const USUAL_TONES: f32 = 0.9;
/// The first labelling needs only this share of the usual case for an occluder.
const LENIENCY: f32 = 0.28;
/// Beyond this share, too little is left to be sure of the class.
const LARGEST_SHARE: f32 = 0.75;

const SWEEPS: usize = 3;

/// How strong the case for an occluder has to be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Caution {
    /// The least share of the pixels.
    smallest_share: f32,
    /// The least profit, for each pixel of the thumbnail.
    least_profit: f32,
    /// The log odds against an occluder at any pixel.
    reluctance: f32,
}

impl Caution {
    /// What is painted out of a lesson is lost for good.
    pub(crate) const LEARNING: Self =
        Self { smallest_share: 0.04, least_profit: 0.06, reluctance: 1.5 };
    pub(crate) const RECOGNITION: Self =
        Self { smallest_share: 0.02, least_profit: 0.035, reluctance: 1.3 };
}

/// The pixels of a thumbnail that occluders cover.
pub(crate) struct Region {
    /// 1 where covered, else 0.
    pub(super) mask: Plane,
    /// The covered share of the pixels.
    pub share: f32,
    /// The log odds in its favour, for each pixel of the thumbnail.
    pub profit: f32,
    pub sighting: Sighting,
}

impl Region {
    /// `None` if nothing is in front. An occluder of the `usual` tones is looked for first.
    pub(crate) fn find(
        expectation: &Expectation,
        caution: Caution,
        usual: Option<UsualOccluder>,
    ) -> Option<Self> {
        let view = expectation.view;
        let (seen, expected) = (grey(&view.thumbnail), grey(&expectation.mean()));
        let (across, down) = expected.gradients();
        let slope = across.zip(&down, |x, y| (x * x + y * y).sqrt()).blurred::<1>();
        let tones = tones_of(&seen);
        let [seen_tones, object_tones] = [&tones, &tones_of(&expected)]
            .map(|tones| density(tones.iter().copied()).expect("there are pixels"));
        let novel =
            look_up(&seen, &tones, object_tones.map(|of| of.clamp(RAREST_TONE, COMMONEST_TONE)));
        let gain = gain_of_uniform_occluder(expectation, &seen, &expected, &slope, &novel);

        let mut labelling =
            Labelling::new(links(&seen, &slope), links(&seen.transposed(), &slope.transposed()));
        let area = seen.values.len() as f32;
        let mut solve = |bonus: [f32; TONES], leniency: f32| -> Vec<Component> {
            let mut gain = gain.zip(&look_up(&seen, &tones, bonus), move |gain, bonus| {
                (gain + bonus - caution.reluctance).clamp(-LARGEST_LOSS, LARGEST_GAIN)
            });
            charge_border(&mut gain);
            if let Some(hidden) = &view.hidden {
                gain.update(hidden, |gain, hidden| if hidden > 0.05 { -0.01 } else { gain });
            }
            let mut components = labelling.solve(&gain, SWEEPS);
            components.retain(|component| {
                component.pixels.len() as f32 >= leniency * caution.smallest_share * area
                    && component.profit >= leniency * caution.least_profit * area
            });
            components
        };

        let excess = bonus(excess_tones(seen_tones, object_tones), EXCESS_TONES);
        // The usual tones gain nothing, as a background may have them too.
        let mut doubt = usual.map_or([0.0; TONES], |usual| bonus(usual.tones, USUAL_TONES));
        let doubted = |bonus: [f32; TONES], doubt: [f32; TONES]| {
            std::array::from_fn(|tone| bonus[tone] + doubt[tone].min(0.0))
        };
        let mut first = solve(doubted(excess, doubt), LENIENCY);
        if first.is_empty() && usual.is_some() {
            (first, doubt) = (solve(excess, LENIENCY), [0.0; TONES]);
        }
        let pixels = first.iter().flat_map(|component| &component.pixels);
        let own_tones = density(pixels.map(|&pixel| tones[pixel as usize]))?;
        let bonus = bonus(focused(own_tones), OWN_TONES);
        let mut mask = seen.filled(0.0);
        let components = solve(doubted(bonus, doubt), 1.0);
        let profit = components.iter().map(|component| component.profit).sum::<f32>() / area;
        for &pixel in components.iter().flat_map(|component| &component.pixels) {
            mask.values[pixel as usize] = 1.0;
        }
        let share = mask.sum() / area;
        (share > 0.0 && share <= LARGEST_SHARE).then(|| Self {
            sighting: Sighting::new(view.grid, &mask, &seen),
            mask,
            share,
            profit,
        })
    }
}

/// The log odds, at each pixel, of an occluder whose tones are uniform from 0 to 1. `novel` is the
/// density of each pixel's tone in the object.
fn gain_of_uniform_occluder(
    expectation: &Expectation,
    seen: &Plane,
    expected: &Plane,
    slope: &Plane,
    novel: &Plane,
) -> Plane {
    let Expectation { view, guesses, cost, evidence } = expectation;
    let misfit = seen.zip(expected, |seen, expected| (seen - expected).abs()).halved().halved();
    let misfit =
        misfit.zip(evidence, |misfit, weight| misfit * weight).sum() / (evidence.sum() + 1.0);
    let change = view.grid.enlarge(&disagreement(guesses, slope));
    let noise = slope.zip(&change, |slope, change| {
        NOISE + FIT_NOISE * misfit + EDGE_NOISE * slope + CHANGE_NOISE * change
    });

    let mut likelihood =
        novel.zip(&change, |density, change| (NOVELTY + CHANGE_NOVELTY * change) * density);
    // A mean of square roots, so that one witness alone excuses less.
    let mut roots = seen.filled(0.0);
    for guess in guesses {
        let mut residual = seen.filled(0.0);
        for (seen, guess) in view.thumbnail.iter().zip(&guess.thumbnail) {
            let gap = seen.zip(guess, |seen, guess| (seen - guess).abs());
            residual.update(&gap, |largest, gap| if gap > largest { gap } else { largest });
        }
        let widened = (guess.painted.as_ref())
            .map(|painted| noise.zip(painted, |noise, painted| noise + PAINTED_NOISE * painted));
        residual.update(widened.as_ref().unwrap_or(&noise), residual_density);
        roots.update(&residual, |sum, density| sum + guess.share * density.sqrt());
    }
    likelihood.update(&roots, |novel, root| novel + (1.0 - NOVELTY) * root * root);

    let structure = cost.map(|cost| STRUCTURE_WEIGHT * (cost - USUAL_COST));
    view.grid.enlarge(&structure).zip(&likelihood, |odds, likelihood| odds - rough_ln(likelihood))
}

/// How far the guesses differ around each cell. A lone one is doubted along its edges.
fn disagreement(guesses: &[Guess], slope: &Plane) -> Plane {
    let by_cell = |plane: &Plane| plane.halved().halved().blurred::<1>();
    let greys: Vec<Plane> = guesses.iter().take(3).map(|guess| grey(&guess.thumbnail)).collect();
    let gap = |a: &Plane, b: &Plane| by_cell(&a.zip(b, |a, b| (a - b).abs().min(CHANGE_CAP)));
    match &greys[..] {
        [first, second] => gap(first, second),
        [first, second, third] => {
            gap(first, second).zip(&gap(first, third), f32::min).zip(&gap(second, third), f32::min)
        }
        _ => by_cell(slope),
    }
}

/// The weight of the link from each pixel to the one below.
fn links(seen: &Plane, expected_slope: &Plane) -> Plane {
    let mut below = seen.clone();
    below.values.copy_within(seen.width.., 0);
    below.update(seen, |below, seen| (below - seen).abs());
    below.update(expected_slope, |step, slope| {
        let own_step = step - EXPECTED_EDGE * slope;
        let strength = if own_step > 0.0 { own_step / EDGE_STEP } else { 0.0 };
        EDGE_OUTLINE_COST + (OUTLINE_COST - EDGE_OUTLINE_COST) / (1.0 + strength * strength)
    });
    below
}

fn charge_border(gain: &mut Plane) {
    let (width, height) = (gain.width, gain.height);
    let rows = (0..width).flat_map(|x| [x, (height - 1) * width + x]);
    let columns = (0..height).flat_map(|y| [y * width, y * width + width - 1]);
    rows.chain(columns).for_each(|pixel| gain.values[pixel] -= BORDER_COST);
}
