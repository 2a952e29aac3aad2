//! The largest input that is accepted. Anything larger is refused before it is held in memory.

/// Pixels in one image or video frame.
pub const PIXELS: u64 = 250_000_000;

/// Bytes in one image file.
pub const IMAGE_BYTES: u64 = 2 << 30;

/// Columns in a table, or values in one sample of an array that is read as a table.
pub const COLUMNS: usize = 2_000_000;

/// Bytes in one line of a text table.
pub const LINE_BYTES: usize = 64 << 20;

/// Bytes in one compressed array of an `.npz` archive, once unpacked.
pub const UNPACKED_ARRAY_BYTES: u64 = 4 << 30;

/// Bytes in an Excel workbook, once unpacked.
pub const UNPACKED_WORKBOOK_BYTES: u64 = 1 << 30;

/// Bytes of settings, labels and column names in a model file; also the limit of safetensors.
pub const MODEL_HEADER_BYTES: u64 = 100_000_000;
