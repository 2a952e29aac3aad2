//! Models that earlier releases saved still open, answer the same and go on learning.
//!
//! `fixtures/format-N` holds a file and its recorded answers for each model of [`MODELS`]. A folder
//! is never changed once its format is released. To write those of the current format:
//!
//!     cargo test --release --workspace --test files -- --ignored write_missing_fixtures

use std::fs;
use std::path::PathBuf;

use fisherline::Silent;
use fisherline_io::{FORMAT_VERSION, Model, ModelFile};

use crate::models::{MODELS, UNSEEN, answers, images, learn_more};

fn folder(version: u32) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(format!("tests/files/fixtures/format-{version}"))
}

/// What a file settles. A later release may judge occlusion or merge boxes better, so a robust
/// model is held only to its classes, and a detector only to the place of its best box.
fn lasting_answers(model: &Model) -> Vec<f64> {
    match model {
        Model::Robust(model) => {
            let found = model.recognise_all(&images(UNSEEN), &Silent).unwrap();
            let counts = model.class_counts().into_iter().map(|count| count as f64);
            found.iter().map(|found| found.class as f64).chain(counts).collect()
        }
        Model::Detector(_) => answers(model).unwrap()[..3].to_vec(),
        Model::Exact(_) | Model::Boosted(_) => answers(model).unwrap(),
    }
}

/// Processors round sums differently, and boosted models compute in single precision.
fn tolerance(model: &Model) -> f64 {
    match model {
        Model::Robust(_) => 0.0,
        Model::Exact(_) => 1e-8,
        Model::Boosted(_) => 0.01,
        Model::Detector(_) => 3.0,
    }
}

/// The answers of the model as it is, and then after more learning.
fn record(mut model: Model) -> Vec<f64> {
    let before = lasting_answers(&model);
    learn_more(&mut model).unwrap();
    [before, lasting_answers(&model)].concat()
}

#[test]
fn every_fixture_gives_its_recorded_answers() {
    let files = (1..=FORMAT_VERSION).flat_map(|version| folder(version).read_dir().unwrap());
    let paths = files.map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "lda")) {
        let model = ModelFile::load(&path).unwrap().model;
        let recorded = fs::read(path.with_extension("json")).unwrap();
        let recorded: Vec<f64> = serde_json::from_slice(&recorded).unwrap();
        let (tolerance, found) = (tolerance(&model), record(model));
        let is_close = |(found, recorded): (&f64, &f64)| (found - recorded).abs() <= tolerance;
        let agree = found.len() == recorded.len() && found.iter().zip(&recorded).all(is_close);
        assert!(agree && !found.is_empty(), "{}: {found:?}", path.display());
    }
}

/// This fails if what is saved changes without a new [`FORMAT_VERSION`].
#[test]
fn a_fixture_of_the_current_format_is_saved_again_as_it_was() {
    for (name, _) in MODELS.iter() {
        let path = folder(FORMAT_VERSION).join(format!("{name}.lda"));
        assert!(ModelFile::load(&path).unwrap().to_bytes() == fs::read(path).unwrap(), "{name}");
    }
}

#[test]
#[ignore = "writes into the source tree"]
fn write_missing_fixtures() {
    fs::create_dir_all(folder(FORMAT_VERSION)).unwrap();
    for (name, file) in MODELS.iter() {
        let path = folder(FORMAT_VERSION).join(format!("{name}.lda"));
        if !path.exists() {
            let answers = serde_json::to_string(&record(file.model.clone())).unwrap();
            fs::write(path.with_extension("json"), answers + "\n").unwrap();
            file.create(path).unwrap();
        }
    }
}
