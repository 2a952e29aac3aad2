//! Things that get in front of the camera.

use std::f32::consts::TAU;

use glam::{Vec2, vec2};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::scenery::{Grain, lit};
use crate::draw::{Canvas, Colour};

#[derive(Clone, Copy)]
pub enum Occluder {
    Hand,
    Scarf,
    Leaf,
    Speckle,
}

impl Occluder {
    pub const ALL: [Self; 4] = [Self::Hand, Self::Scarf, Self::Leaf, Self::Speckle];

    pub fn name(self) -> &'static str {
        ["hand", "scarf", "leaf", "speckle"][self as usize]
    }

    /// Covers `share` of a square canvas, near its middle, at a random angle.
    pub fn cover(self, canvas: &mut Canvas, share: f32, random: &mut ChaCha8Rng) {
        let side = canvas.width;
        let turn = Vec2::from_angle(random.random_range(0.0..TAU));
        let middle = Vec2::from_array([(); 2].map(|()| random.random_range(0.35..0.65)));
        let grain = Grain(random.random());
        let sample = |pixel: usize| {
            let point = vec2((pixel % side) as f32, (pixel / side) as f32) / side as f32;
            self.sample(turn.rotate(point - middle), grain, random)
        };
        let samples: Vec<_> = (0..side * side).map(sample).collect();
        let mut depths: Vec<_> = samples.iter().map(|sample| sample.0).collect();
        let covered = (share * depths.len() as f32) as usize;
        let edge = *depths.select_nth_unstable_by(covered, f32::total_cmp).1;
        canvas.paint(canvas.whole(), |x, y| {
            let (depth, colour) = samples[y * side + x];
            // Depths are in sides of the canvas, so this blurs the edge over one pixel.
            (colour, (0.5 + (edge - depth) * side as f32).clamp(0.0, 1.0))
        });
    }

    /// How far `point` is from the heart of the occluder, and its colour there.
    fn sample(self, point: Vec2, grain: Grain, random: &mut ChaCha8Rng) -> (f32, Colour) {
        let texture = 0.2 * grain.at(9.0 * point) + 0.12 * grain.at(45.0 * point);
        match self {
            Self::Hand => {
                let finger = |tip: Vec2| distance_to_line(point, vec2(0.3, 0.45 * tip.y), tip);
                let tips =
                    [(-0.08, -0.2), (-0.2, -0.07), (-0.18, 0.08), (-0.06, 0.21), (0.2, 0.33)];
                let arm = distance_to_line(point, vec2(0.27, 0.0), vec2(1.0, 0.0)) - 0.1;
                let depth = tips.map(|tip| finger(tip.into())).into_iter().fold(arm, f32::min);
                (depth, lit([224, 164, 132], 0.95 - 3.0 * depth.max(0.0) + 0.5 * texture))
            }
            Self::Scarf => {
                let across = point.y + 0.05 * (8.0 * point.x).sin() + 0.04 * grain.at(5.0 * point);
                let checks = (42.0 * point.x).sin().signum() + (42.0 * across).sin().signum();
                (across.abs(), lit([150, 84, 176], 0.75 + 0.13 * checks + texture))
            }
            Self::Leaf => {
                let outline =
                    (point * vec2(0.55, 1.0)).length() + 0.3 * point.x.abs() * point.y.abs().sqrt();
                let ribs = (50.0 * (point.x - point.y.abs())).sin().max(1.0 - 12.0 * point.y.abs());
                let light = 0.75 + 0.3 * ribs.max(0.0).powi(8) + texture;
                (outline + 0.03 * grain.at(16.0 * point), lit([104, 176, 72], light))
            }
            Self::Speckle => (random.random_range(0.0..1e3), [255 * random.random_range(0..2); 3]),
        }
    }
}

fn distance_to_line(point: Vec2, from: Vec2, to: Vec2) -> f32 {
    let along = (point - from).dot(to - from) / from.distance_squared(to);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}
