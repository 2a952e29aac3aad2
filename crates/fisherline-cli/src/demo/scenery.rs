//! What stands behind the objects: a studio's backdrop, or cluttered shelves.

use glam::{Vec2, vec2};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::draw::{Area, Canvas, Colour};

/// The rows of pixels from one shelf to the next.
pub const SHELF: usize = 124;

/// Smooth noise from 0 to 1, made from a seed.
#[derive(Clone, Copy)]
pub struct Grain(pub u32);

impl Grain {
    pub fn at(self, point: Vec2) -> f32 {
        let (cell, within) = (point.floor().as_ivec2(), point - point.floor());
        let corner = |across: i32, down: i32| {
            let key = (cell.x + across + 8191 * (cell.y + down)) as u32 ^ self.0;
            let mixed = key.wrapping_mul(0x9e37_79b9);
            ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 8) as f32 / (1 << 24) as f32
        };
        let ease = within * within * (3.0 - 2.0 * within);
        let row = |down| corner(0, down) * (1.0 - ease.x) + corner(1, down) * ease.x;
        row(0) * (1.0 - ease.y) + row(1) * ease.y
    }
}

/// `colour` under more or less light than 1.
pub fn lit(colour: Colour, light: f32) -> Colour {
    colour.map(|level| (f32::from(level) * light) as u8)
}

/// An empty square with a pool of light in its middle.
pub fn studio(side: usize) -> Canvas {
    let mut canvas = Canvas::filled(side, side, [0; 3]);
    canvas.paint(canvas.whole(), |x, y| {
        let offset = vec2(x as f32, y as f32) / side as f32 - vec2(0.5, 0.45);
        (lit([74, 86, 108], 1.0 - 0.9 * offset.length_squared()), 1.0)
    });
    canvas
}

/// A wall with `count` shelves of books and balls.
pub fn shelves(width: usize, count: usize, random: &mut ChaCha8Rng) -> Canvas {
    let mut canvas = Canvas::filled(width, count * SHELF, [0; 3]);
    let wall = [74, 86, 108].map(|level: u8| level + random.random_range(0..24) - 12);
    let grain = Grain(random.random());
    canvas.paint(canvas.whole(), |x, y| {
        (lit(wall, 0.75 + 0.35 * grain.at(vec2(x as f32, y as f32) / 90.0)), 1.0)
    });
    for floor in (1..=count).map(|shelf| shelf * SHELF) {
        let plank = Area { x: 0, y: floor as isize - 40, width, height: 40 };
        canvas.paint(plank, |x, y| {
            let streak = 0.2 * grain.at(vec2(x as f32 / 40.0, y as f32));
            (lit([92, 84, 88], streak + if y < 34 { 0.8 } else { 0.55 }), 1.0)
        });
        let mut x = random.random_range(0..30);
        while x < width {
            x += ornament(&mut canvas, x, floor - 34, random);
            x += random.random_range(0..3) / 2 * random.random_range(10..50);
        }
    }
    canvas
}

/// Stands something at `left` on `floor`, and returns its width.
fn ornament(canvas: &mut Canvas, left: usize, floor: usize, random: &mut ChaCha8Rng) -> usize {
    let colour: Colour = [(); 3].map(|()| random.random_range(60..150));
    let is_book = random.random_bool(0.75);
    let (width, height) = match is_book {
        true => (random.random_range(7..16), random.random_range(40..72)),
        false => (random.random_range(20..44), random.random_range(20..56)),
    };
    let area = Area { x: left as isize, y: (floor - height) as isize, width, height };
    canvas.paint(area, |x, y| {
        let size = vec2(width as f32, height as f32);
        let point = 2.0 * (vec2(x as f32, y as f32) + 0.5) / size - 1.0;
        if is_book {
            let band = if (0.55..0.7).contains(&point.y.abs()) { 0.3 } else { 0.0 };
            (lit(colour, 0.9 - 0.25 * point.x * point.x + band), 1.0)
        } else {
            let opacity = ((1.0 - point.length()) * size.x / 2.0).clamp(0.0, 1.0);
            (lit(colour, 1.2 - 0.45 * point.distance(vec2(-0.4, -0.4))), opacity)
        }
    });
    width
}

/// Adds a sensor's noise, and a little more or less exposure.
pub fn photograph(canvas: &mut Canvas, random: &mut ChaCha8Rng) {
    let exposure = random.random_range(0.95..1.05);
    for pixel in &mut canvas.pixels {
        let noise = random.random_range(-2.0..3.0);
        *pixel = pixel.map(|level| (f32::from(level) * exposure + noise) as u8);
    }
}
