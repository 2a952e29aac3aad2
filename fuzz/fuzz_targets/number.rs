//! A cell of a table has the very value that the standard library gives it.

#![no_main]

use fisherline_io::{TableOptions, TableReader};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let letter = |byte: &u8| char::from(b"0123456789.-+e09"[usize::from(byte % 16)]);
    let cell: String = data.iter().map(letter).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("x,y,label\n1,{cell},a\n2,3,a\n4,5,a\n")).unwrap();
    let table =
        TableReader::open(&file, &TableOptions::default()).and_then(|mut table| table.read_all());
    let expected = cell.parse::<f64>().ok().filter(|number| number.is_finite());
    assert_eq!(table.ok().map(|table| table.values[1].to_bits()), expected.map(f64::to_bits));
});
