//! Making a classifier from labelled data.

mod choice;
mod flags;
mod lessons;
mod parse;
mod recipe;

use anyhow::{Context, Result};
use fisherline::preprocess::shrink;
use fisherline::{Image, Targets};
use fisherline_io::{ModelFile, Table, TableReader};

pub use choice::Form;
pub use flags::ModelFlags;
pub use lessons::Lessons;
pub use parse::{parse_share, parse_size};
pub use recipe::Recipe;

use crate::classifier::Classifier;
use crate::evaluation::folds::members;
use crate::input::{Finder, Pictures, chunks, successes};
use crate::session::Session;

/// A model that can go on learning is fitted on about this many images, and then learns the rest
/// one by one, so that they are never all in memory.
const FIRST_BATCH: usize = 2000;

/// Labelled images in memory, no larger than a model needs them.
#[derive(Default)]
pub struct Album {
    /// The place of each in [`Pictures::origins`].
    pub indices: Vec<usize>,
    pub images: Vec<Image<'static>>,
    pub targets: Targets,
}

impl Album {
    pub fn load(
        pictures: &Pictures,
        indices: &[usize],
        finder: &Finder,
        recipe: &Recipe,
        session: &Session,
    ) -> Result<Self> {
        let mut album = Self::default();
        pictures.process_some(
            indices,
            "reading",
            session,
            |origin, image| Ok(shrink(finder.subject(origin, image, session)?, recipe.size())),
            |batch| {
                for (index, origin, image) in successes(batch) {
                    album.targets.push(origin.label());
                    album.indices.push(index);
                    album.images.push(image);
                }
                Ok(())
            },
        )?;
        session.require_results()?;
        Ok(album)
    }
}

/// Returns the model and the number of images that it has learnt.
pub fn train_on_pictures(
    recipe: &Recipe,
    pictures: &Pictures,
    finder: &Finder,
    session: &Session,
) -> Result<(Classifier, usize)> {
    let targets: Targets = pictures.origins().map(|origin| origin.label().clone()).collect();
    let (first, rest) =
        first_batch(&targets, if recipe.streams() { FIRST_BATCH } else { usize::MAX });
    let album = Album::load(pictures, &first, finder, recipe, session)?;
    let mut classifier = recipe.fit_images(&album.images, &album.targets, session)?;
    let frame =
        classifier.frame().context("images one pixel high are rows; give them as a table")?;
    for (&index, image) in album.indices.iter().zip(&album.images) {
        pictures.origin(index).note_padding(frame, image, session);
    }
    let fitted = album.images.len();
    drop(album);

    let mut lessons = Lessons::new(&mut classifier, finder, session);
    pictures.process_some(&rest, "learning", session, lessons.reader(), |batch| {
        lessons.learn(batch);
        Ok(())
    })?;
    let learnt = lessons.count;
    Ok((classifier, fitted + learnt))
}

/// Divides the samples into about `size`, evenly spaced within every class, and the rest.
fn first_batch(targets: &Targets, size: usize) -> (Vec<usize>, Vec<usize>) {
    let classes = members(targets);
    let taken =
        |quota: usize| classes.iter().map(|samples| samples.len().min(quota)).sum::<usize>();
    let most = size.min(targets.codes.len());
    let quota =
        (1..=most).collect::<Vec<_>>().partition_point(|&quota| taken(quota) <= size).max(1);
    let mut is_first = vec![false; targets.codes.len()];
    for samples in &classes {
        let share = samples.len().min(quota);
        (0..share).for_each(|turn| is_first[samples[turn * samples.len() / share]] = true);
    }
    (0..is_first.len()).partition(|&sample| is_first[sample])
}

/// Returns the model and the number of rows that it has learnt.
pub fn train_on_table(
    recipe: &Recipe,
    mut reader: TableReader,
    session: &Session,
) -> Result<(Classifier, usize)> {
    let columns = reader.columns().map(<[String]>::to_vec);
    let target = reader.target().map(str::to_owned);
    let places = reader.places().cloned();
    let whole = (!recipe.streams()).then(|| reader.read_all()).transpose()?;
    let mut chunks = whole.map(Ok).into_iter().chain(chunks(reader, session));
    let first = chunks.next().ok_or_else(|| session.nothing_usable())??;
    let mut classifier = recipe.fit_table(&first, session)?;
    classifier.file = ModelFile { columns, target, places, ..classifier.file };
    let mut rows = first.len();
    drop(first);
    for table in chunks {
        let table = table?;
        rows += table.len();
        // Chunks of one array may differ in amplitude, but not in form.
        classifier.learn_table(&Table { form: None, ..table })?;
    }
    Ok((classifier, rows))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_batch_spans_every_class_and_keeps_small_ones_whole() {
        let targets: Targets =
            [vec![0_i64; 100], vec![1; 2], vec![2; 8]].concat().into_iter().collect();
        let (first, rest) = first_batch(&targets, 10);
        assert_eq!(first, [0, 25, 50, 75, 100, 101, 102, 104, 106, 108]);
        assert_eq!(rest.len(), 100);
        assert_eq!(first_batch(&targets, 2).0, [0, 100, 102]);
        assert!(first_batch(&targets, usize::MAX).1.is_empty());
    }
}
