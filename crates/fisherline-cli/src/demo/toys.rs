//! The objects of the demo. They share a few paints, so that colour alone does not tell them apart.

use super::tracer::Part;
use crate::draw::Colour;

const RED: Colour = [226, 74, 62];
const YELLOW: Colour = [250, 196, 58];
const TEAL: Colour = [48, 160, 170];
const WHITE: Colour = [240, 236, 226];
const DARK: Colour = [48, 50, 60];
const WOOD: Colour = [196, 150, 104];

/// Makes the parts of an object that stands at height 0, within a radius of 1.
type Maker = fn() -> Vec<Part>;

/// The classes that the demo teaches.
pub const TOYS: [(&str, Maker); 8] = [
    ("car", car),
    ("duck", duck),
    ("lamp", lamp),
    ("mug", mug),
    ("robot", robot),
    ("rocket", rocket),
    ("snowman", snowman),
    ("teapot", teapot),
];

/// What it never teaches.
pub const STRANGERS: [Maker; 2] = [toadstool, tree];

/// An object on its turntable.
pub fn on_turntable(maker: Maker) -> Vec<Part> {
    let mut parts = maker();
    parts.extend([upright(-0.05, 1.0, 0.0, 1.0, WOOD), upright(-0.17, 1.0, -0.05, 1.0, DARK)]);
    parts
}

/// A cone on the axis of the turntable.
fn upright(bottom: f32, foot: f32, top: f32, head: f32, colour: Colour) -> Part {
    Part::cone([0.0, bottom, 0.0], foot, [0.0, top, 0.0], head, colour)
}

/// A bent rod through points on the plane z = 0.
fn rod(points: &[[f32; 2]], radius: f32, colour: Colour) -> Vec<Part> {
    let points: Vec<_> = points.iter().map(|&[x, y]| [x, y, 0.0]).collect();
    let joints = points.iter().map(|&point| Part::ball(point, radius, colour));
    let links = points.windows(2).map(|ends| Part::cone(ends[0], radius, ends[1], radius, colour));
    joints.chain(links).collect()
}

/// Half a ring that starts and ends on the vertical through `x`, and bulges by `reach`.
fn handle(x: f32, y: f32, reach: f32, colour: Colour) -> Vec<Part> {
    let point = |step: u8| {
        let (sine, cosine) = (f32::from(step) * std::f32::consts::PI / 6.0).sin_cos();
        [x + reach * sine, y + 0.3 * cosine]
    };
    rod(&(0..=6).map(point).collect::<Vec<_>>(), 0.07, colour)
}

/// The parts that `half` makes for the left side, -1, and for the right, 1.
fn both_sides<const N: usize>(half: impl Fn(f32) -> [Part; N]) -> Vec<Part> {
    [half(-1.0), half(1.0)].concat()
}

fn car() -> Vec<Part> {
    let wheels = |x: f32| {
        both_sides(|side| {
            [
                Part::cone([x, 0.22, 0.3 * side], 0.22, [x, 0.22, 0.46 * side], 0.22, DARK),
                Part::egg([x, 0.22, 0.46 * side], [0.11, 0.11, 0.03], WHITE),
                Part::ball([1.62 * x, 0.45, 0.24 * side], 0.08, YELLOW),
            ]
        })
    };
    let body = vec![
        Part::block([0.0, 0.4, 0.0], [0.8, 0.19, 0.38], RED),
        Part::block([-0.14, 0.73, 0.0], [0.4, 0.15, 0.33], TEAL),
        Part::block([-0.14, 0.73, 0.0], [0.04, 0.15, 0.34], RED),
        Part::block([-0.14, 0.91, 0.0], [0.44, 0.04, 0.36], RED),
    ];
    [body, wheels(-0.5), wheels(0.5)].concat()
}

fn duck() -> Vec<Part> {
    let body = vec![
        Part::egg([-0.05, 0.38, 0.0], [0.7, 0.42, 0.52], YELLOW),
        Part::ball([0.3, 0.98, 0.0], 0.35, YELLOW),
        Part::egg([0.66, 0.92, 0.0], [0.22, 0.07, 0.18], RED),
        Part::cone([-0.5, 0.48, 0.0], 0.22, [-0.88, 0.84, 0.0], 0.02, YELLOW),
    ];
    let sides = both_sides(|side| {
        [
            Part::ball([0.5, 1.09, 0.22 * side], 0.06, DARK),
            Part::egg([-0.12, 0.46, 0.44 * side], [0.38, 0.2, 0.13], YELLOW),
        ]
    });
    [body, sides].concat()
}

fn lamp() -> Vec<Part> {
    let shade = vec![
        Part::cone([-0.2, 0.0, 0.0], 0.42, [-0.2, 0.12, 0.0], 0.36, RED),
        Part::cone([0.48, 0.86, 0.0], 0.42, [0.14, 1.26, 0.0], 0.15, RED),
        Part::ball([0.14, 1.26, 0.0], 0.15, RED),
        Part::ball([0.48, 0.86, 0.0], 0.18, YELLOW),
    ];
    [shade, rod(&[[-0.2, 0.1], [-0.6, 0.8], [0.1, 1.28]], 0.06, WHITE)].concat()
}

fn mug() -> Vec<Part> {
    let cup = vec![
        upright(0.0, 0.5, 1.08, 0.55, TEAL),
        upright(0.62, 0.535, 0.8, 0.545, WHITE),
        upright(1.0, 0.47, 1.085, 0.47, [84, 54, 38]),
    ];
    [cup, handle(0.53, 0.56, 0.36, TEAL)].concat()
}

fn robot() -> Vec<Part> {
    let trunk = vec![
        Part::block([0.0, 0.64, 0.0], [0.26, 0.3, 0.36], TEAL),
        Part::block([0.26, 0.68, 0.0], [0.02, 0.14, 0.2], YELLOW),
        Part::block([0.0, 1.16, 0.0], [0.22, 0.19, 0.27], WHITE),
        Part::ball([0.0, 1.42, 0.0], 0.08, RED),
    ];
    let limbs = both_sides(|side| {
        [
            Part::block([0.04, 0.17, 0.2 * side], [0.18, 0.17, 0.12], WHITE),
            Part::cone([0.0, 0.85, 0.4 * side], 0.1, [0.12, 0.48, 0.62 * side], 0.08, WHITE),
            Part::ball([0.13, 0.44, 0.64 * side], 0.13, RED),
            Part::ball([0.21, 1.19, 0.12 * side], 0.07, DARK),
        ]
    });
    [trunk, limbs].concat()
}

fn rocket() -> Vec<Part> {
    let hull = vec![
        Part::egg([0.0, 0.76, 0.0], [0.36, 0.66, 0.36], WHITE),
        upright(1.14, 0.305, 1.6, 0.0, RED),
        Part::egg([0.31, 0.86, 0.0], [0.08, 0.16, 0.16], TEAL),
    ];
    let fin = |x: f32, z: f32| {
        Part::cone([0.22 * x, 0.5, 0.22 * z], 0.17, [0.62 * x, 0.0, 0.62 * z], 0.04, RED)
    };
    [hull, both_sides(|side| [fin(0.7, 0.7 * side), fin(-0.7, 0.7 * side)])].concat()
}

fn snowman() -> Vec<Part> {
    let body = vec![
        Part::ball([0.0, 0.42, 0.0], 0.5, WHITE),
        Part::ball([0.0, 1.06, 0.0], 0.31, WHITE),
        Part::egg([0.0, 0.85, 0.0], [0.35, 0.09, 0.35], RED),
        Part::cone([0.28, 1.06, 0.0], 0.06, [0.58, 1.04, 0.0], 0.0, YELLOW),
        Part::ball([0.47, 0.55, 0.0], 0.05, DARK),
        upright(1.28, 0.3, 1.32, 0.3, DARK),
        upright(1.32, 0.19, 1.54, 0.21, DARK),
    ];
    let sides = both_sides(|side| {
        [
            Part::ball([0.26, 1.16, 0.11 * side], 0.045, DARK),
            Part::cone([0.0, 0.62, 0.4 * side], 0.04, [0.0, 0.92, 0.85 * side], 0.025, DARK),
        ]
    });
    [body, sides].concat()
}

fn teapot() -> Vec<Part> {
    let pot = vec![
        Part::egg([0.0, 0.46, 0.0], [0.6, 0.5, 0.6], TEAL),
        Part::egg([0.0, 0.9, 0.0], [0.34, 0.13, 0.34], WHITE),
        Part::ball([0.0, 1.09, 0.0], 0.09, RED),
        Part::cone([0.44, 0.36, 0.0], 0.19, [0.93, 0.88, 0.0], 0.07, TEAL),
    ];
    [pot, handle(-0.5, 0.54, -0.4, WHITE)].concat()
}

fn toadstool() -> Vec<Part> {
    let spot = |x, z| Part::egg([x, 1.07, z], [0.13, 0.06, 0.13], WHITE);
    let body =
        vec![upright(0.0, 0.3, 0.8, 0.2, WHITE), Part::egg([0.0, 0.86, 0.0], [0.8, 0.3, 0.8], RED)];
    [body, both_sides(|side| [spot(0.45 * side, 0.15), spot(-0.15, 0.45 * side)])].concat()
}

fn tree() -> Vec<Part> {
    let green = [58, 140, 78];
    vec![
        upright(0.0, 0.14, 0.3, 0.14, DARK),
        upright(0.28, 0.7, 0.95, 0.15, green),
        upright(0.8, 0.48, 1.5, 0.0, green),
        Part::ball([0.5, 0.52, 0.0], 0.1, RED),
    ]
}
