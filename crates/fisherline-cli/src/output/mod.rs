//! Results: aligned for people, or as CSV or JSON for programs.

mod aligned;
mod boxes;
mod cell;
mod facts;
mod picture_records;
mod records;
mod summary;
mod text;

pub use boxes::{BOX_FIELDS, PLACE_FIELDS, box_cells, place_cells};
pub use cell::Cell;
pub use facts::{class_counts, facts};
pub use picture_records::PictureRecords;
pub use records::Records;
pub use summary::Summary;
pub use text::{counted, printable};

/// How results are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Aligned columns
    #[default]
    Table,
    /// Comma-separated values under a header
    Csv,
    /// One JSON object a line
    Json,
}
