//! The filters and the labelling, against their definitions.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::descriptor::{Dense, Sparse};
use super::labelling::Labelling;
use super::plane::Plane;
use super::*;
use crate::Shape;

fn plane(width: usize, height: usize, mut value: impl FnMut(usize, usize) -> f32) -> Plane {
    Plane::new(width, height, (0..width * height).map(|at| value(at % width, at / width)).collect())
}

fn noise(width: usize, height: usize) -> Plane {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    plane(width, height, |_, _| random.random())
}

fn largest_gap(left: &Plane, right: &Plane) -> f32 {
    left.zip(right, |left, right| (left - right).abs()).extent().1
}

#[test]
fn blurring_is_a_triangular_filter_with_repeated_edges() {
    let image = noise(21, 9);
    let direct = plane(21, 9, |x, y| {
        let taps = (0..5_usize).flat_map(|down| (0..5_usize).map(move |across| (across, down)));
        let term = |(across, down): (usize, usize)| {
            let weight = ((3 - across.abs_diff(2)) * (3 - down.abs_diff(2))) as f32 / 81.0;
            let row = image.row((y + down).saturating_sub(2).min(8));
            weight * row[(x + across).saturating_sub(2).min(20)]
        };
        taps.map(term).sum()
    });
    assert!(largest_gap(&image.blurred::<2>(), &direct) < 1e-6);
}

#[test]
fn interpolation_keeps_known_values_and_stays_between_them() {
    let known = plane(37, 22, |x, y| f32::from(!(5..30).contains(&x) || y < 3));
    let image = noise(37, 22).zip(&known, |value, is| if is > 0.0 { 1.0 + value } else { 99.0 });
    let filled = image.interpolated(&known);
    assert_eq!(filled.zip(&known, |a, is| a * is), image.zip(&known, |a, is| a * is));
    assert!(filled.extent().0 >= 1.0 && filled.extent().1 <= 2.0);
}

#[test]
fn labelling_fills_holes_drops_specks_and_prices_the_outline() {
    let is_inside = |x: usize, y: usize| (4..14).contains(&x) && (5..11).contains(&y);
    let gain = plane(20, 16, |x, y| match (x, y) {
        (8, 8) => -2.0,
        (17, 2) => 2.0,
        _ if is_inside(x, y) => 3.0,
        _ => -3.0,
    });
    let links = gain.filled(1.0);
    let components = Labelling::new(links.clone(), links.transposed()).solve(&gain, 3);
    let [component] = &components[..] else { panic!("there are {}", components.len()) };
    assert_eq!(component.pixels.len(), 60);
    assert!(component.pixels.iter().all(|&at| is_inside(at as usize % 20, at as usize / 20)));
    assert_eq!(component.profit, 59.0 * 3.0 - 2.0 - 32.0);
}

#[test]
fn impulses_are_removed_but_lines_and_fine_stripes_are_not() {
    let (shape, tone) = (Shape::grey(64, 48), Tone { black: 0.0, range: 1.0 });
    let find = |image: &Plane| {
        let canvas = Canvas { values: image.values.clone(), set_aside: vec![false; 64 * 48] };
        impulses::find(shape, tone, &canvas)
    };
    let smooth = plane(64, 48, |x, y| 0.3 + 0.003 * (x + y) as f32);
    assert!(find(&plane(64, 48, |x, y| f32::from(x == y || y == 7))).is_none());
    assert!(find(&plane(64, 48, |x, _| (x % 2) as f32)).is_none());

    let salt = |value: f32, dice: f32| if dice < 0.2 { f32::from(dice < 0.1) } else { value };
    let found = find(&smooth.zip(&noise(64, 48), salt)).unwrap();
    assert!((found.share - 0.2).abs() < 0.03);
    assert!(largest_gap(&Plane::new(64, 48, found.cleaned.values), &smooth) < 0.05);
}

#[test]
fn descriptors_at_the_centres_of_cells_are_those_of_every_pixel() {
    let grid = Grid::new(Shape::grey(50, 70)).unwrap();
    let thumbnail = [noise(grid.thumbnail().width, grid.thumbnail().height)];
    let dense = Dense::new(&grid, &thumbnail);
    for sparse in [Sparse::new(&grid, &thumbnail), dense.centres()] {
        let differing = [(0, 0), (2, -3)].map(|shift| {
            let cells = dense.cost(&sparse, shift).into_iter().zip(grid.inside);
            cells.filter(|(cost, inside)| cost & inside > 0).count()
        });
        assert_eq!(differing, [0, grid.rows * grid.columns]);
    }
}

#[test]
fn occluders_become_usual_with_their_tone_and_median_share() {
    let grid = Grid::new(Shape::grey(64, 64)).unwrap();
    let dark_band = |rows: usize| {
        let mask = plane(64, 64, |_, y| f32::from(y < rows));
        Sighting::new(&grid, &mask, &mask.map(|covered| 0.9 - 0.8 * covered))
    };
    let mut sightings = vec![Sighting::NOTHING; 30];
    sightings.extend([dark_band(48), dark_band(8)]);
    assert!(UsualOccluder::of(&grid, sightings.iter()).is_none());
    sightings.extend(vec![dark_band(16); 25]);
    let usual = UsualOccluder::of(&grid, sightings.iter()).unwrap();
    let density_at = |value: f32| usual.tones[tones::tone_of(value).round() as usize];
    assert_eq!(usual.share, 0.25);
    assert!(density_at(0.1) > 20.0 && density_at(0.9) < 0.11);
}

#[test]
fn every_frame_gets_a_grid_that_fits() {
    let sides = [16, 17, 19, 40, 128, 131, 500, 2048];
    for (width, height) in sides.into_iter().flat_map(|x| sides.map(|y| (x, y))) {
        let grid = Grid::new(Shape::grey(width, height)).unwrap();
        assert!(grid.rows * grid.stride() <= CELLS && grid.rows.min(grid.columns) >= 2);
    }
    assert!(Grid::new(Shape::grey(15, 400)).is_none());
}

#[test]
fn salt_and_pepper_are_removed_from_a_black_and_white_picture() {
    let clean = plane(96, 96, |x, _| if (30..66).contains(&x) { 0.96 } else { 0.0 });
    let noisy = clean
        .zip(&noise(96, 96), |value, dice| if dice < 0.2 { f32::from(dice < 0.1) } else { value });
    let canvas = Canvas { values: noisy.values, set_aside: vec![false; 96 * 96] };
    let tone = Tone::of(&vec![canvas.clone(); 8]);
    let cleaned = impulses::find(Shape::grey(96, 96), tone, &canvas).unwrap().cleaned.values;
    // The two edges are softened, since there the noise cannot be told from the picture.
    let is_on_edge = |at: usize| [30, 66].iter().any(|edge| (at % 96).abs_diff(*edge) <= 2);
    let is_wrong = |&at: &usize| !is_on_edge(at) && (cleaned[at] - clean.values[at]).abs() > 0.3;
    assert!((0..96 * 96).filter(is_wrong).count() < 20);
}
