//! Results: aligned for people, or as CSV or JSON for programs.

mod aligned;
mod cell;
mod picture_records;
mod records;
mod summary;
mod text;

pub use cell::Cell;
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
