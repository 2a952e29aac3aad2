//! A small ray tracer for toys made of balls, cones and blocks.

use glam::{Affine3A, Quat, Vec3, Vec3A, vec3, vec3a};

use crate::draw::{Area, Canvas, Colour};

/// How far the camera looks down, in radians.
const TILT: f32 = 0.36;
/// The side of the square that the camera sees, and the height that it looks at.
const VIEW: (f32, f32) = (2.2, 0.53);

#[derive(Clone, Copy)]
enum Solid {
    /// Of radius 1.
    Ball,
    /// From a disc of radius `foot` at height 0 to one of radius `head` at height 1.
    Cone { foot: f32, head: f32 },
    /// From -1 to 1 on each axis.
    Block,
}

impl Solid {
    /// How far along the ray it first enters the solid, and the normal there.
    fn entry(self, origin: Vec3A, direction: Vec3A) -> Option<(f32, Vec3A)> {
        // The root of a·t² + 2b·t + c at which the quadratic falls below zero.
        let falling_root = |a: f32, b: f32, c: f32| (-b - (b * b - a * c).sqrt()) / a;
        let (distance, normal) = match self {
            Self::Ball => {
                let (a, b) = (direction.length_squared(), origin.dot(direction));
                let distance = falling_root(a, b, origin.length_squared() - 1.0);
                (distance, origin + distance * direction)
            }
            Self::Cone { foot, head } => {
                let (level, rim) = if direction.y < 0.0 { (1.0, head) } else { (0.0, foot) };
                let to_cap = (level - origin.y) / direction.y;
                let (start, step) = (origin.with_y(0.0), direction.with_y(0.0));
                if (start + to_cap * step).length_squared() <= rim * rim {
                    (to_cap, Vec3A::Y * -direction.y)
                } else {
                    let slope = head - foot;
                    let (radius, growth) = (foot + slope * origin.y, slope * direction.y);
                    let distance = falling_root(
                        step.length_squared() - growth * growth,
                        start.dot(step) - radius * growth,
                        start.length_squared() - radius * radius,
                    );
                    let point = origin + distance * direction;
                    (0.0..=1.0).contains(&point.y).then_some(())?;
                    (distance, point.with_y(-slope * (foot + slope * point.y)))
                }
            }
            Self::Block => {
                let (middle, half) = (-origin / direction, direction.abs().recip());
                let (near, far) = (middle - half, middle + half);
                let distance = near.max_element();
                (distance <= far.min_element()).then_some(())?;
                let face = near.cmpeq(Vec3A::splat(distance));
                (distance, Vec3A::select(face, -direction, Vec3A::ZERO))
            }
        };
        (distance > 0.0).then_some((distance, normal))
    }
}

/// A painted solid, placed in the world.
#[derive(Clone, Copy)]
pub struct Part {
    solid: Solid,
    to_local: Affine3A,
    /// Linear light, from 0 to 1.
    paint: Vec3A,
    /// The centre and radius of a ball that holds it.
    bounds: (Vec3A, f32),
}

impl Part {
    fn new(solid: Solid, to_world: Affine3A, colour: Colour, bounds: (Vec3, f32)) -> Self {
        let paint = Vec3A::from_array(colour.map(|level| (f32::from(level) / 255.0).powi(2)));
        Self { solid, to_local: to_world.inverse(), paint, bounds: (bounds.0.into(), bounds.1) }
    }

    fn stretched(solid: Solid, centre: Vec3, radii: Vec3, colour: Colour, reach: f32) -> Self {
        let to_world = Affine3A::from_scale_rotation_translation(radii, Quat::IDENTITY, centre);
        Self::new(solid, to_world, colour, (centre, reach))
    }

    pub fn egg(centre: [f32; 3], radii: [f32; 3], colour: Colour) -> Self {
        let radii = Vec3::from(radii);
        Self::stretched(Solid::Ball, centre.into(), radii, colour, radii.max_element())
    }

    pub fn ball(centre: [f32; 3], radius: f32, colour: Colour) -> Self {
        Self::egg(centre, [radius; 3], colour)
    }

    pub fn block(centre: [f32; 3], half_sides: [f32; 3], colour: Colour) -> Self {
        let half_sides = Vec3::from(half_sides);
        Self::stretched(Solid::Block, centre.into(), half_sides, colour, half_sides.length())
    }

    /// A cone or cylinder between two discs, each a centre and a radius.
    pub fn cone(from: [f32; 3], foot: f32, to: [f32; 3], head: f32, colour: Colour) -> Self {
        let (from, to) = (Vec3::from(from), Vec3::from(to));
        let (axis, length) = (to - from).normalize_and_length();
        let turn = Quat::from_rotation_arc(Vec3::Y, axis);
        let to_world =
            Affine3A::from_scale_rotation_translation(vec3(1.0, length, 1.0), turn, from);
        let bounds = (from.midpoint(to), foot.max(head).hypot(length / 2.0));
        Self::new(Solid::Cone { foot, head }, to_world, colour, bounds)
    }

    /// `direction` has length 1.
    fn entry(&self, origin: Vec3A, direction: Vec3A) -> Option<(f32, Vec3A)> {
        let (centre, radius) = self.bounds;
        if (centre - origin).cross(direction).length_squared() > radius * radius {
            return None;
        }
        let local = &self.to_local;
        self.solid.entry(local.transform_point3a(origin), local.transform_vector3a(direction))
    }
}

/// The light that reaches the camera along a ray, if it meets one of `visible`.
fn shade(
    parts: &[Part],
    visible: &[&Part],
    origin: Vec3A,
    ray: Vec3A,
    sun: Vec3A,
) -> Option<Vec3A> {
    let entries = visible.iter().filter_map(|part| Some((part.entry(origin, ray)?, part)));
    let ((distance, normal), part) = entries.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
    let normal = (part.to_local.matrix3.transpose() * normal).normalize();
    let point = origin + distance * ray + 2e-3 * normal;
    let facing = normal.dot(sun);
    let sky = vec3a(0.36, 0.39, 0.45) * (0.85 + 0.3 * normal.y - 0.2 * normal.dot(ray));
    if facing <= 0.0 || parts.iter().any(|part| part.entry(point, sun).is_some()) {
        return Some(part.paint * sky);
    }
    let gleam = 0.4 * normal.dot((sun - ray).normalize()).max(0.0).powi(48);
    Some(part.paint * (sky + vec3a(0.78, 0.73, 0.64) * facing) + gleam)
}

/// Draws `parts`, turned by `angle` radians about the vertical, into a square of the canvas.
pub fn render(canvas: &mut Canvas, area: Area, parts: &[Part], angle: f32) {
    let camera = Quat::from_rotation_y(-angle) * Quat::from_rotation_x(-TILT);
    let [right, up, back] = Vec3A::AXES.map(|axis| camera * axis);
    let sun = camera * vec3a(-0.55, 0.55, 0.63).normalize();
    let (side, eye_level) = VIEW;
    let pixel = side / area.width as f32;
    let corner = Vec3A::Y * eye_level + 5.0 * back + (up - right) * side / 2.0;
    let mut visible = Vec::new();
    canvas.paint(area, |x, y| {
        let centre = corner + pixel * (right * (x as f32 + 0.5) - up * (y as f32 + 0.5));
        let is_near = |part: &&Part| {
            (part.bounds.0 - centre).cross(back).length_squared() < (part.bounds.1 + pixel).powi(2)
        };
        visible.clear();
        visible.extend(parts.iter().filter(is_near));
        // Four rays on a rotated grid smooth edges of any slope.
        let offsets = [(0.125, 0.375), (0.375, -0.125), (-0.125, -0.375), (-0.375, 0.125)];
        let origins = offsets.map(|(across, down)| centre + pixel * (right * across - up * down));
        let lights =
            origins.iter().filter_map(|&origin| shade(parts, &visible, origin, -back, sun));
        let (sum, hits) =
            lights.fold((Vec3A::ZERO, 0.0), |(sum, hits), light| (sum + light, hits + 1.0));
        ((sum / hits).to_array().map(|light| (255.0 * light.sqrt()) as u8), hits / 4.0)
    });
}
