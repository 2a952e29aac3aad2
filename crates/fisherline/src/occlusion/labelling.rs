//! Divides a plane into inside and outside, at the least cost.
//!
//! A pixel inside earns its `gain`, and each link between neighbours on different sides costs its
//! weight. With two labels a max-product message is one number, clamped to the link's weight, so
//! belief propagation sweeps whole rows at once.

use fisherline_linalg::simd;

use super::plane::Plane;

/// The links of a plane and the messages on them, which carry over from one labelling to the next.
pub(super) struct Labelling {
    /// The weight of the link from each pixel to the one below,
    down: Plane,
    /// and to the one on its right, transposed.
    across: Plane,
    /// The sum of the messages that each pixel has from left and right.
    from_sides: Plane,
}

/// A connected set of pixels inside.
pub(super) struct Component {
    pub pixels: Vec<u32>,
    /// Its pixels' gain less the cost of its outline.
    pub profit: f32,
}

impl Labelling {
    pub fn new(down: Plane, across_transposed: Plane) -> Self {
        Self { from_sides: down.filled(0.0), down, across: across_transposed }
    }

    /// The connected parts of the best inside after `sweeps` passes in each direction.
    pub fn solve(&mut self, gain: &Plane, sweeps: usize) -> Vec<Component> {
        // Less than full weight on the messages keeps loops from counting a pixel many times.
        const DAMPING: f32 = 0.9;
        let with = |gain: &Plane, messages: &Plane| gain.zip(messages, |own, m| own + DAMPING * m);
        let mut belief = gain.clone();
        for _ in 0..sweeps {
            let vertical = sweep(&with(gain, &self.from_sides), &self.down);
            belief = with(gain, &vertical);
            self.from_sides = sweep(&belief.transposed(), &self.across).transposed();
        }
        belief.update(&self.from_sides, |belief, message| belief + message);
        self.components(gain, &belief)
    }

    fn components(&self, gain: &Plane, belief: &Plane) -> Vec<Component> {
        let Plane { width, height, .. } = *gain;
        let mut unvisited: Vec<bool> = belief.values.iter().map(|&belief| belief > 0.0).collect();
        let mut components = Vec::new();
        for seed in 0..unvisited.len() {
            if !std::mem::take(&mut unvisited[seed]) {
                continue;
            }
            let (mut pixels, mut profit, mut next) = (vec![seed as u32], 0.0, 0);
            while let Some(&pixel) = pixels.get(next) {
                let (x, y) = ((pixel % width as u32) as usize, (pixel / width as u32) as usize);
                let (pixel, turned) = (pixel as usize, x * height + y);
                profit += gain.values[pixel];
                let mut visit = |neighbour: usize, link: f32| {
                    if belief.values[neighbour] <= 0.0 {
                        profit -= link;
                    } else if std::mem::take(&mut unvisited[neighbour]) {
                        pixels.push(neighbour as u32);
                    }
                };
                if x > 0 {
                    visit(pixel - 1, self.across.values[turned - height]);
                }
                if x + 1 < width {
                    visit(pixel + 1, self.across.values[turned]);
                }
                if y > 0 {
                    visit(pixel - width, self.down.values[pixel - width]);
                }
                if y + 1 < height {
                    visit(pixel + width, self.down.values[pixel]);
                }
                next += 1;
            }
            components.push(Component { pixels, profit });
        }
        components
    }
}

/// The sum of the messages that each pixel gets from above and from below.
fn sweep(gain: &Plane, links: &Plane) -> Plane {
    let (width, mut sums) = (gain.width, gain.filled(0.0));
    simd::dispatch(
        #[inline(always)]
        || {
            for downwards in [true, false] {
                let mut messages = vec![0.0_f32; width];
                for step in 1..gain.height {
                    let to = if downwards { step } else { gain.height - 1 - step };
                    let from = if downwards { to - 1 } else { to + 1 };
                    let sources = gain.row(from).iter().zip(links.row(from.min(to)));
                    let targets = messages.iter_mut().zip(&mut sums.values[to * width..][..width]);
                    for ((message, sum), (gain, &link)) in targets.zip(sources) {
                        let passed = if *message + gain < link { *message + gain } else { link };
                        *message = if passed > -link { passed } else { -link };
                        *sum += *message;
                    }
                }
            }
        },
    );
    sums
}
