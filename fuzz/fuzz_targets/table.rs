//! Any bytes, read as a table, an array, a workbook, a manifest or boxes, give an error or data.

#![no_main]

use fisherline_io::{
    ColumnPlaces, ImageSet, InputKind, ModelColumns, SetOptions, TableOptions, TableReader, Target,
    read_boxes,
};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, data).unwrap();
    let kind = InputKind::of(&file);
    let _ = read_boxes(&file);
    let _ = ImageSet::labelled(&file, &SetOptions::default());
    if let (Ok(InputKind::ImageArray | InputKind::FloatImageArray), Ok(set)) =
        (kind, ImageSet::unlabelled(&file))
    {
        let _ = set.load(0);
    }

    let names = Some(vec!["x".to_owned(), "y".to_owned()]);
    let places = Some(ColumnPlaces { target: Some(1), left_out: vec![0] });
    let classes = vec![0.into(), 1.into()].into();
    let model = Some(ModelColumns { count: 2, names, target: None, places, classes });
    let for_model = TableOptions { model, target: Target::None, ..TableOptions::default() };
    for options in [TableOptions::default(), for_model] {
        if let Ok(table) = TableReader::open(&file, &options).and_then(|mut table| table.read_all())
        {
            assert!(!table.is_empty() && table.values.iter().all(|value| value.is_finite()));
            assert!(table.targets.as_ref().is_none_or(|labels| labels.codes.len() == table.len()));
        }
    }
});
