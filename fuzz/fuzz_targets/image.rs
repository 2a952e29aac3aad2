//! Any bytes give an error or an image.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(image) = fisherline_io::decode_image(data) {
        assert!(image.shape().is_valid());
    }
});
