//! Boxes as the fields of a record.

use fisherline::detect::{Detection, Rectangle};

use super::Cell;

/// The fields that [`place_cells`] fills.
pub const PLACE_FIELDS: [&str; 4] = ["x", "y", "width", "height"];
/// The fields that [`box_cells`] fills.
pub const BOX_FIELDS: [&str; 5] = ["x", "y", "width", "height", "score"];

/// A box in whole pixels, if there is one.
pub fn place_cells<'a>(place: Option<&Rectangle>) -> [Cell<'a>; 4] {
    let cells = |&Rectangle { x, y, width, height }: &Rectangle| {
        [x, y, width, height].map(|pixels| Cell::Integer(pixels.round() as i64))
    };
    place.map_or([const { Cell::Absent }; 4], cells)
}

/// A detector's box, and its score.
pub fn box_cells<'a>(found: &Detection) -> [Cell<'a>; 5] {
    let [x, y, width, height] = place_cells(Some(&found.rectangle()));
    [x, y, width, height, Cell::Number(found.score.into())]
}
