//! The grid of cells over a thumbnail, and byte kernels on a value for each cell.

use super::plane::Plane;
use crate::Shape;

/// The side of a cell, in pixels of the thumbnail.
pub(super) const CELL: usize = 4;
/// The length of [`Cells`]: 16 rows of 16 cells and their padding, and 9 AVX2 registers.
pub(crate) const CELLS: usize = 288;
/// Unused cells after each row, so that a shift by one cell is an offset into the array.
pub(super) const PADDING: usize = 2;
/// Smaller pictures have no parts to speak of.
const SMALLEST_SIDE: usize = 16;
/// How much a thumbnail may enlarge a small frame.
const LARGEST_ZOOM: f64 = 1.3;

/// A byte for each cell, row after row.
pub(super) type Cells = [u8; CELLS];

/// How a frame is divided into about 256 cells.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Grid {
    pub(super) frame: Shape,
    pub(super) columns: usize,
    pub(super) rows: usize,
    /// 255 for a real cell and 0 for padding.
    pub(super) inside: Cells,
    /// 255 for a cell with a neighbour to the left, to the right, above and below.
    has_neighbour: [Cells; 4],
}

impl Grid {
    /// `None` for rows of features and for tiny pictures.
    pub(crate) fn new(frame: Shape) -> Option<Self> {
        if frame.width.min(frame.height) < SMALLEST_SIDE {
            return None;
        }
        let density = (256.0 / frame.pixels() as f64).sqrt().min(LARGEST_ZOOM / CELL as f64);
        let cells = |side: usize| ((side as f64 * density).round() as usize).max(2);
        let (mut columns, mut rows) = (cells(frame.width), cells(frame.height));
        while rows * (columns + PADDING) > CELLS {
            if rows == 2 || (columns > 2 && columns * frame.height > rows * frame.width) {
                columns -= 1;
            } else {
                rows -= 1;
            }
        }
        let flags = |holds: &dyn Fn(usize, usize) -> bool| -> Cells {
            std::array::from_fn(|cell| {
                let (x, y) = (cell % (columns + PADDING), cell / (columns + PADDING));
                if x < columns && y < rows && holds(x, y) { 255 } else { 0 }
            })
        };
        let has_neighbour = [
            flags(&|x, _| x > 0),
            flags(&|x, _| x + 1 < columns),
            flags(&|_, y| y > 0),
            flags(&|_, y| y + 1 < rows),
        ];
        Some(Self { frame, columns, rows, inside: flags(&|_, _| true), has_neighbour })
    }

    /// The size and colour of a thumbnail.
    pub(crate) fn thumbnail(&self) -> Shape {
        Shape { width: CELL * self.columns, height: CELL * self.rows, ..self.frame }
    }

    /// The mean of the cells, with 255 as 1.
    pub(crate) fn share(&self, cells: &Cells) -> f32 {
        evidence(cells, &[0; _]) as f32 / (255 * self.columns * self.rows) as f32
    }

    pub(super) fn stride(&self) -> usize {
        self.columns + PADDING
    }

    /// One value a cell, as a plane.
    pub(super) fn plane(&self, value: impl Fn(usize) -> f32) -> Plane {
        let starts = (0..self.rows).map(|y| y * self.stride());
        let values = starts.flat_map(|start| start..start + self.columns).map(value).collect();
        Plane::new(self.columns, self.rows, values)
    }

    /// The mean of each cell of a thumbnail, with 1 as 255.
    pub(super) fn reduce(&self, thumbnail: &Plane) -> Cells {
        let (means, mut cells) = (thumbnail.halved().halved(), [0; CELLS]);
        for (y, row) in cells.chunks_mut(self.stride()).take(self.rows).enumerate() {
            (row.iter_mut().zip(means.row(y)))
                .for_each(|(cell, mean)| *cell = (255.0 * mean) as u8);
        }
        cells
    }

    /// Interpolates one value a cell to the size of a thumbnail.
    pub(super) fn enlarge(&self, cells: &Plane) -> Plane {
        cells
            .doubled(2 * self.columns, 2 * self.rows)
            .doubled(CELL * self.columns, CELL * self.rows)
    }

    /// Averages each cell with its neighbours, by weights 1, 2, 1 in each direction.
    #[inline(always)]
    pub(super) fn smooth(&self, cells: &mut Cells) {
        const MARGIN: usize = CELLS / 2;
        let mut buffer = [0_u8; CELLS + 2 * MARGIN];
        let mean = |a: u8, b: u8| ((u16::from(a) + u16::from(b) + 1) >> 1) as u8;
        let pick = |flag: u8, set: u8, clear: u8| (set & flag) | (clear & !flag);
        let [left, right, above, below] = &self.has_neighbour;
        for (step, has_before, has_after) in [(1, left, right), (self.stride(), above, below)] {
            buffer[MARGIN..][..CELLS].copy_from_slice(cells);
            let (before, after) =
                (cells_at(&buffer, MARGIN - step), cells_at(&buffer, MARGIN + step));
            for cell in 0..CELLS {
                let own = cells[cell];
                let before = pick(has_before[cell], before[cell], own);
                cells[cell] = mean(mean(before, pick(has_after[cell], after[cell], own)), own);
            }
        }
    }
}

#[inline(always)]
pub(super) fn cells_at(bytes: &[u8], offset: usize) -> &Cells {
    bytes[offset..].first_chunk().expect("the buffer is padded")
}

/// `cost += |left − right|`, up to 255.
#[inline(always)]
pub(super) fn add_difference(cost: &mut Cells, left: &Cells, right: &Cells) {
    for cell in 0..CELLS {
        cost[cell] = cost[cell].saturating_add(left[cell].abs_diff(right[cell]));
    }
}

/// `Σ max(0, chance − cost)`: a cell that matches no better than chance says nothing, whatever
/// covers it.
#[inline(always)]
pub(super) fn evidence(chance: &Cells, cost: &Cells) -> u32 {
    (0..CELLS).map(|cell| u32::from(chance[cell].saturating_sub(cost[cell]))).sum()
}
