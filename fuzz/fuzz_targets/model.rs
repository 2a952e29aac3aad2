//! Any bytes, with a valid checksum, give an error or a model that can be saved and loaded again.

#![no_main]

use fisherline_io::ModelFile;

/// Where the checksum's eight digits are, in a file of a one-digit format.
const CHECKSUM: std::ops::Range<usize> = 68..76;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut bytes = data.to_vec();
    if let Some(digits) = bytes.get_mut(CHECKSUM) {
        digits.fill(b'0');
        let checksum = format!("{:08x}", crc32fast::hash(&bytes[8..]));
        bytes[CHECKSUM].copy_from_slice(checksum.as_bytes());
    }
    if let Ok(file) = ModelFile::from_bytes(&bytes) {
        ModelFile::from_bytes(&file.to_bytes()).expect("what was saved loads");
    }
});
