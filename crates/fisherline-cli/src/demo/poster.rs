//! One picture of what the demo's models do.

use std::path::Path;

use anyhow::Result;
use fisherline::RobustLda;
use fisherline_io::{read_image, write_png};

use super::material::{SIDE, occluded_path};
use super::occluders::Occluder;
use crate::draw::{AMBER, Area, Canvas, Colour};

const PAPER: Colour = [22, 25, 32];
const INK: Colour = [226, 230, 238];
const GAP: usize = 6;
/// Room for a line of text.
const LINE: usize = 24;
/// Room for the names of the rows.
const MARGIN: usize = 84;

/// The class, view and occluder of each column.
const SHOWN: [(&str, usize, Occluder); 4] = [
    ("duck", 0, Occluder::Hand),
    ("teapot", 11, Occluder::Scarf),
    ("robot", 9, Occluder::Leaf),
    ("car", 10, Occluder::Speckle),
];

/// Writes occluded inputs over their masks and repairs, beside the drawing in `scene`.
pub fn write(path: &Path, model: &RobustLda, scene: &Path) -> Result<()> {
    let scene = Canvas::from_image(&read_image(scene)?);
    let step = SIDE + GAP;
    let scene_left = MARGIN + SHOWN.len() * step + 2 * GAP;
    let mut poster =
        Canvas::filled(scene_left + scene.width + 2 * GAP, 2 * GAP + 3 * step + LINE, PAPER);
    let top = |row: usize| 2 * GAP + row * step;

    for (row, name) in ["input", "in the way", "repaired"].into_iter().enumerate() {
        poster.write(GAP as isize, (top(row) + SIDE / 2 - 8) as isize, name, INK, 1);
    }
    for (column, (class, view, occluder)) in SHOWN.into_iter().enumerate() {
        let image = read_image(occluded_path(class, view, occluder))?;
        let restored = model.restore(&image)?;
        let input = Canvas::from_image(&image);
        let mut mask = input.clone();
        mask.paint(input.whole(), |x, y| {
            if restored.mask[y * SIDE + x] { (AMBER, 1.0) } else { (PAPER, 0.6) }
        });
        let left = MARGIN + column * step;
        for (row, picture) in [input, mask, Canvas::from_image(&restored.image)].iter().enumerate()
        {
            paste(&mut poster, picture, left, top(row));
        }
        let label = &model.classes()[restored.recognition.class];
        poster.write(left as isize, top(3) as isize, &format!("{label:^13}"), INK, 1);
    }
    paste(
        &mut poster,
        &scene,
        scene_left,
        top(0) + (3 * step - GAP).saturating_sub(scene.height) / 2,
    );
    let caption = format!("{:^53}", "found by a detector, then named");
    poster.write(scene_left as isize, top(3) as isize, &caption, INK, 1);
    Ok(write_png(path, &poster.into_image())?)
}

fn paste(canvas: &mut Canvas, picture: &Canvas, left: usize, top: usize) {
    let area = Area { x: left as isize, y: top as isize, ..picture.whole() };
    canvas.paint(area, |x, y| (picture.pixels[y * picture.width + x], 1.0));
}
