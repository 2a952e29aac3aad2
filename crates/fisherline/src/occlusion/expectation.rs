//! What an image would look like with nothing in front: its best witnesses, warped to fit it and
//! lit as it is.

use fisherline_linalg::vector;

use super::Canvas;
use super::cells::CELL;
use super::descriptor::{Dense, grey};
use super::matching::{Match, Search};
use super::plane::Plane;
use super::region::Region;
use super::view::{View, Witness};

/// How many witnesses are heard.
const WITNESSES: usize = 4;
/// A witness whose score is lower than the best by this share counts `1/e` as much.
const SCORE_SPREAD: f32 = 1.2;
/// With less evidence than this nearby, a part is taken to move with the whole.
const STIFFNESS: f32 = 8.0;
/// With less evidence than this nearby, a part is taken to be lit like the whole.
const EVEN_LIGHT: f32 = 8.7;
/// Added to brightness before a ratio is taken, so that shadows do not blow it up.
const DARK: f32 = 0.092;
/// How much less a repaired pixel of a witness counts than one that it saw.
const PAINTED_DOUBT: f32 = 0.65;
/// How much of its detail a repair loses for each unit of variance that it fails to explain.
const SCEPTICISM: f32 = 2.5;
/// On the rim of an occluder, a pixel this far from the repair belongs to the occluder.
const RIM_RESIDUAL: f32 = 0.15;

/// One witness, made to fit.
pub(super) struct Guess {
    pub thumbnail: Vec<Plane>,
    /// The shares of all guesses sum to 1.
    pub share: f32,
    /// How far each pixel is itself a repair, from 0 to 1.
    pub painted: Option<Plane>,
}

/// The best guesses of one class.
pub(crate) struct Expectation<'a> {
    pub(super) view: &'a View<'a>,
    pub(super) guesses: Vec<Guess>,
    /// The least cost of each cell among the guesses.
    pub(super) cost: Plane,
    /// The evidence of each cell for the best guess.
    pub(super) evidence: Plane,
}

impl<'a> Expectation<'a> {
    /// `None` if no witness of the class is on the shortlist.
    pub(crate) fn new(view: &'a View, search: &Search, class: usize) -> Option<Self> {
        let grid = view.grid;
        let matches: Vec<&Match> =
            search.matches.iter().filter(|found| found.class == class).take(WITNESSES).collect();
        let best = *matches.first()?;
        let weight =
            |found: &Match| ((found.score / best.score.max(1e-6) - 1.0) / SCORE_SPREAD).exp();
        let total: f32 = matches.iter().map(|found| weight(found)).sum();
        let evidence = |found: &Match| {
            grid.plane(|cell| search.structure[cell].saturating_sub(found.cost[cell]).into())
        };
        let seen = grey(&view.thumbnail).halved().halved();
        let guesses = (matches.iter())
            .map(|found| Guess::new(view, found, &evidence(found), &seen, weight(found) / total))
            .collect();
        let least = |cell: usize| matches.iter().map(|found| found.cost[cell]).min().unwrap_or(0);
        Some(Self {
            view,
            guesses,
            cost: grid.plane(|cell| least(cell).into()),
            evidence: evidence(best),
        })
    }

    /// The weighted mean of the guesses. What a witness saw counts more than what it was given.
    pub(super) fn mean(&self) -> Vec<Plane> {
        let blank = self.view.thumbnail[0].filled(0.0);
        let weights = |guess: &Guess| {
            let (painted, share) = (guess.painted.as_ref().unwrap_or(&blank), guess.share);
            painted.map(move |painted| share * (1.0 - PAINTED_DOUBT * painted))
        };
        let weights: Vec<Plane> = self.guesses.iter().map(weights).collect();
        let mut total = blank.clone();
        weights.iter().for_each(|weights| total.update(weights, |total, weight| total + weight));
        let channel = |index: usize| {
            let mut sum = blank.clone();
            for (guess, weights) in self.guesses.iter().zip(&weights) {
                let planes = [&sum, &guess.thumbnail[index], weights];
                sum = Plane::combine(planes, |[sum, value, weight]| sum + value * weight);
            }
            sum.zip(&total, |sum, total| sum / total)
        };
        (0..self.view.thumbnail.len()).map(channel).collect()
    }

    /// Repairs `region`, if any, and what is hidden: in the thumbnail, which is returned as a
    /// witness, and in the `canvas` that it was made from.
    pub(crate) fn paint(&self, region: Option<&Region>, canvas: &mut Canvas) -> Witness {
        let View { grid, thumbnail, hidden, .. } = self.view;
        let blank = thumbnail[0].filled(0.0);
        let found = region.map_or(&blank, |region| &region.mask);
        let covered = found.zip(hidden.as_ref().unwrap_or(&blank), f32::max);
        let clear = covered.blurred::<1>().map(|near| f32::from(near < 0.05));

        let mut fills = self.mean();
        for (fill, seen) in fills.iter_mut().zip(thumbnail) {
            let faith = faith(fill, seen, &clear);
            *fill = fill.map(|fill| faith * fill);
            let seam = seen.zip(fill, |seen, fill| seen - fill).interpolated(&clear);
            fill.update(&seam, |fill, seam| (fill + seam).max(0.0));
        }
        self.paint_canvas(region, &fills, canvas);
        for (fill, seen) in fills.iter_mut().zip(thumbnail) {
            let planes = [&*fill, seen, &clear];
            *fill =
                Plane::combine(planes, |[fill, seen, clear]| fill * (1.0 - clear) + seen * clear);
        }
        Witness::new(&fills, grid.reduce(&covered))
    }

    fn paint_canvas(&self, region: Option<&Region>, fills: &[Plane], canvas: &mut Canvas) {
        let (frame, tone) = (self.view.grid.frame, self.view.tone);
        let enlarge = |plane: &Plane| plane.resized(frame.width, frame.height);
        let large_fills: Vec<Plane> = fills.iter().map(|fill| enlarge(&tone.undo(fill))).collect();
        let mut replace = vec![false; frame.pixels()];
        if let Some(hidden) = &self.view.hidden {
            let hidden = enlarge(hidden).values.into_iter().zip(&canvas.set_aside);
            replace = hidden.map(|(hidden, &missing)| missing && hidden > 0.3).collect();
        }
        if let Some(region) = region {
            // The outline is known to a pixel of the thumbnail; on it, each pixel decides.
            let inside = enlarge(&region.mask.blurred::<1>());
            let limit = RIM_RESIDUAL * tone.range;
            for (values, fill) in canvas.values.chunks(frame.pixels()).zip(&large_fills) {
                let pixels = values.iter().zip(&fill.values).zip(&inside.values);
                for (replace, ((value, fill), &inside)) in replace.iter_mut().zip(pixels) {
                    *replace |= (inside > 0.7) | ((inside > 0.1) & ((value - fill).abs() > limit));
                }
            }
        }
        for (values, fill) in canvas.values.chunks_mut(frame.pixels()).zip(&large_fills) {
            for ((value, &fill), &replace) in values.iter_mut().zip(&fill.values).zip(&replace) {
                *value = if replace { fill } else { *value };
            }
        }
        canvas.set_aside.iter_mut().zip(replace).for_each(|(set_aside, now)| *set_aside |= now);
    }
}

impl Guess {
    /// `seen` is the brightness of each cell of the image.
    fn new(view: &View, found: &Match, evidence: &Plane, seen: &Plane, share: f32) -> Self {
        let grid = view.grid;
        let weighted = |values: &Plane| values.zip(evidence, |value, weight| value * weight);

        let support = evidence.blurred::<1>();
        let flow = |whole: isize, bend: &dyn Fn(usize) -> isize| {
            let bends = weighted(&grid.plane(|cell| bend(cell) as f32)).blurred::<1>();
            bends.zip(&support, |bend, near| whole as f32 + bend / (near + STIFFNESS))
        };
        let across = flow(found.whole.0, &|cell| found.bend(cell).0);
        let down = flow(found.whole.1, &|cell| found.bend(cell).1);
        let warp = |plane: &Plane| warped(plane, &across, &down);
        let mut thumbnail: Vec<Plane> = found.witness.thumbnail(grid).iter().map(warp).collect();

        let expected = grey(&thumbnail).halved().halved();
        let (seen, expected) =
            (weighted(&seen.map(|v| v + DARK)), weighted(&expected.map(|v| v + DARK)));
        let overall = (seen.sum() + EVEN_LIGHT) / (expected.sum() + EVEN_LIGHT);
        let gain =
            grid.enlarge(&seen.blurred::<3>().zip(&expected.blurred::<3>(), |seen, expected| {
                (seen + EVEN_LIGHT * overall) / (expected + EVEN_LIGHT)
            }));
        for channel in &mut thumbnail {
            channel.update(&gain, |value, gain| ((value + DARK) * gain - DARK).max(0.0));
        }

        let shares = &found.witness.painted;
        let painted = (shares.iter().any(|&share| share > 0))
            .then(|| grid.enlarge(&grid.plane(|cell| f32::from(shares[cell]) / 255.0)));
        Self { thumbnail, share, painted }
    }
}

/// How much of a guess goes into a repair, by how well it fits where the image is `clear`. The rest
/// is interpolated from the rim.
fn faith(guess: &Plane, seen: &Plane, clear: &Plane) -> f32 {
    let variance = |plane: &Plane| {
        let (visible, count) = (plane.zip(clear, |value, is| value * is), clear.sum() + 1.0);
        vector::dot(&visible.values, &visible.values) / count - (visible.sum() / count).powi(2)
    };
    let unexplained = variance(&seen.zip(guess, |seen, guess| seen - guess));
    1.0 / (1.0 + SCEPTICISM * unexplained / (variance(seen) + 1e-4))
}

/// `plane(x − across, y − down)`, interpolated linearly, with one shift for each cell.
fn warped(plane: &Plane, across: &Plane, down: &Plane) -> Plane {
    const MARGIN: usize = Dense::REACH as usize + 1;
    let (width, stride) = (plane.width, plane.width + 2 * MARGIN);
    let mut padded = Vec::with_capacity(stride * (plane.height + 2 * MARGIN));
    for y in 0..plane.height + 2 * MARGIN {
        let row = plane.row(y.saturating_sub(MARGIN).min(plane.height - 1));
        padded.extend([row[0]; MARGIN]);
        padded.extend_from_slice(row);
        padded.extend([row[width - 1]; MARGIN]);
    }

    let mut result = plane.filled(0.0);
    let mix = |from: [f32; CELL], to: [f32; CELL], share: f32| -> [f32; CELL] {
        std::array::from_fn(|x| from[x] + share * (to[x] - from[x]))
    };
    for (row, band) in result.values.chunks_exact_mut(CELL * width).enumerate() {
        for (column, (across, down)) in across.row(row).iter().zip(down.row(row)).enumerate() {
            let (x, y) =
                ((CELL * column + MARGIN) as f32 - across, (CELL * row + MARGIN) as f32 - down);
            let (left, top) = (x as u32, y as u32);
            let line = |line: usize| {
                let start = (top as usize + line) * stride + left as usize;
                let [from, to] =
                    [0, 1].map(|step| *padded[start + step..].first_chunk().expect("it is padded"));
                mix(from, to, x - left as f32)
            };
            let mut upper = line(0);
            for (index, out) in band.chunks_exact_mut(width).enumerate() {
                let lower = line(index + 1);
                out[CELL * column..][..CELL].copy_from_slice(&mix(upper, lower, y - top as f32));
                upper = lower;
            }
        }
    }
    result
}
