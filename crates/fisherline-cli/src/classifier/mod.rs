//! The three kinds of classifier behind one interface, for images and for tables.

mod answers;
mod convert;
mod inputs;
mod lookalikes;

use std::path::Path;
use std::slice;

use anyhow::{Context, Result, bail};
use fisherline::boost::{self, BoostedLda};
use fisherline::linalg::{Mat, MatRef, Real};
use fisherline::preprocess::Frame;
use fisherline::{Classes, ExactLda, Image, Label, Silent, Targets};
use fisherline_io::{Model, ModelColumns, ModelFile, ModelLock, Table, TableOptions, find_class};

pub use answers::{Answer, Answers, RejectionFlag, Wanted};
pub use convert::{PixelRows, strips};
pub use lookalikes::note_lookalikes;

use crate::destination::lock_model;
use crate::session::Session;

/// A model file that holds anything but a detector.
pub struct Classifier {
    pub file: ModelFile,
}

impl Classifier {
    pub fn load(path: &Path) -> Result<Self> {
        Self::check(ModelFile::load(path)?, path)
    }

    pub fn check(file: ModelFile, path: &Path) -> Result<Self> {
        if matches!(file.model, Model::Detector(_)) {
            bail!(
                "{}: this is a detector, which has no classes; use it with `detect` or --detector",
                path.display()
            );
        }
        Ok(Self { file })
    }

    /// Waits for others who are changing the model, then loads it. Hold the lock until it is saved.
    pub fn load_to_change(path: &Path, session: &Session) -> Result<(Self, ModelLock)> {
        let lock = lock_model(path, session)?;
        let file = lock.load()?;
        if matches!(file.model, Model::Boosted(_) | Model::Detector(_)) {
            bail!(
                "{}: only robust and exact models can be changed, and this is a {} model; train it again",
                path.display(),
                file.model.kind()
            );
        }
        Ok((Self { file }, lock))
    }

    pub fn classes(&self) -> &Classes {
        classes_of(&self.file.model).expect("every classifier has classes")
    }

    pub fn is_robust(&self) -> bool {
        matches!(self.file.model, Model::Robust(_))
    }

    /// The frame of a model of images; `None` for a model of tables.
    pub fn frame(&self) -> Option<&Frame> {
        picture_frame(&self.file)
    }

    /// The number of features of a model of tables.
    pub fn columns(&self) -> Option<usize> {
        column_count(&self.file)
    }

    /// Ends a stream of lessons, so that its last rows are not saved as they came. Fails if the
    /// priors do not suit the classes that there are now.
    pub fn settle(&mut self) -> Result<()> {
        if let Model::Exact(model) = &mut self.file.model {
            model.settle();
            model.priors()?;
        }
        Ok(())
    }

    /// "an exact model of tables"
    pub fn description(&self) -> String {
        let article = if matches!(self.file.model, Model::Exact(_)) { "an" } else { "a" };
        let data = if self.frame().is_some() { "images" } else { "tables" };
        format!("{article} {} model of {data}", self.file.model.kind())
    }

    /// `options`, set to match a table's columns to the model's.
    pub fn matched(&self, options: TableOptions) -> TableOptions {
        let model = self.columns().map(|count| ModelColumns {
            count,
            names: self.file.columns.clone(),
            target: self.file.target.clone(),
            places: self.file.places.clone(),
            classes: self.classes().clone(),
        });
        TableOptions { model, ..options }
    }

    pub fn answer_images(&self, images: &[Image], wanted: Wanted) -> Result<Answers> {
        match (&self.file.model, &self.file.frame) {
            _ if images.is_empty() => Ok(Answers::default()),
            (Model::Robust(model), _) => {
                Ok(model.recognise_all(images, &Silent)?.into_iter().collect())
            }
            (Model::Boosted(model), _) => {
                boosted_answers(model, images.into(), images.len(), wanted)
            }
            (Model::Exact(model), Some(frame)) => {
                exact_answers(model, PixelRows::new(frame, images)?.rows(), wanted)
            }
            _ => bail!("the model does not work on images"),
        }
    }

    pub fn answer_rows(&self, rows: MatRef<f64>, wanted: Wanted) -> Result<Answers> {
        match &self.file.model {
            Model::Exact(model) => exact_answers(model, rows, wanted),
            Model::Boosted(model) => boosted_answers(model, rows.into(), rows.nrows(), wanted),
            _ => self.answer_images(&strips(rows)?, wanted),
        }
    }

    /// Returns the share of the image that a robust model set aside.
    pub fn learn_image(&mut self, image: &Image, label: &Label) -> Result<Option<f64>> {
        let label = self.conformed(label);
        match (&mut self.file.model, &self.file.frame) {
            (Model::Robust(model), _) => Ok(Some(model.learn(image, &label)?.set_aside)),
            (Model::Exact(model), Some(frame)) => {
                let pixels = PixelRows::new(frame, slice::from_ref(image))?;
                model.update(pixels.rows(), &Targets::from_iter([label]), None, &Silent)?;
                Ok(None)
            }
            _ => bail!("the model cannot learn images"),
        }
    }

    /// Fails if the table was flattened from samples of another shape or scale than the model's.
    fn check_form(&self, table: &Table) -> Result<()> {
        if let (Model::Exact(model), Some(form)) = (&self.file.model, &table.form) {
            model.check_samples(table.rows(), Some(&form.shape), form.bits)?;
        }
        Ok(())
    }

    pub fn learn_table(&mut self, table: &Table) -> Result<()> {
        self.check_form(table)?;
        let Targets { classes, codes } =
            table.targets.as_ref().context("the table has no labels")?;
        let classes: Vec<_> = classes.iter().map(|label| self.conformed(label)).collect();
        let targets = Targets { classes: classes.into(), codes: codes.clone() };
        if let Model::Exact(model) = &mut self.file.model {
            return Ok(model.update(table.rows(), &targets, table.weights.as_deref(), &Silent)?);
        }
        refuse_weights(table.weights.as_deref())?;
        for (strip, label) in strips(table.rows())?.iter().zip(targets.labels()) {
            self.learn_image(strip, label)?;
        }
        Ok(())
    }

    /// The label as the model spells it. A new class typed as `7` joins numbered classes as a
    /// number, so that Python sees one type.
    pub fn conformed(&self, label: &Label) -> Label {
        if let Some(class) = find_class(self.classes(), label) {
            return class.clone();
        }
        let name = label.to_string();
        let number = match self.classes().first() {
            Some(Label::Integer(_)) => name.parse().map(Label::Integer).ok(),
            Some(Label::Text(_)) => Some(Label::Text(name.clone())),
            _ => None,
        };
        number.filter(|number| number.to_string() == name).unwrap_or_else(|| label.clone())
    }

    pub fn forget(&mut self, label: &Label) -> Result<()> {
        match &mut self.file.model {
            Model::Robust(model) => Ok(model.forget(label)?),
            Model::Exact(model) => Ok(model.forget(label)?),
            _ => bail!("the model cannot forget"),
        }
    }
}

/// Fails if there are weights, which a robust model has no use for.
pub fn refuse_weights(weights: Option<&[f64]>) -> Result<()> {
    if weights.is_some() {
        crate::usage::wrong_usage!("--weights needs an exact or a boosted model");
    }
    Ok(())
}

/// The classes of a classifier.
pub fn classes_of(model: &Model) -> Option<&Classes> {
    match model {
        Model::Robust(model) => Some(model.classes()),
        Model::Exact(model) => Some(model.classes()),
        Model::Boosted(model) => Some(model.classes()),
        Model::Detector(_) => None,
    }
}

/// The frame of a classifier of images.
pub fn picture_frame(file: &ModelFile) -> Option<&Frame> {
    let frame = match &file.model {
        Model::Robust(model) => Some(model.frame()),
        Model::Boosted(model) => model.frame(),
        _ => file.frame.as_ref(),
    };
    frame.filter(|frame| frame.shape().height > 1)
}

/// The number of features of a classifier of tables.
pub fn column_count(file: &ModelFile) -> Option<usize> {
    let columns = match &file.model {
        Model::Exact(model) => Some(model.features()),
        Model::Robust(model) => Some(model.frame().shape().samples()),
        Model::Boosted(model) => model.columns(),
        Model::Detector(_) => None,
    };
    columns.filter(|_| picture_frame(file).is_none())
}

fn exact_answers<T: Real + Into<f64>>(
    model: &ExactLda,
    rows: MatRef<T>,
    wanted: Wanted,
) -> Result<Answers> {
    let widened = |values: Vec<T>| values.into_iter().map(Into::into).collect();
    Answers::gather(
        rows.nrows(),
        wanted,
        || model.probabilities(rows).map(widened),
        || model.transform(rows).map(widened),
    )
}

fn boosted_answers(
    model: &BoostedLda,
    input: boost::Input,
    count: usize,
    wanted: Wanted,
) -> Result<Answers> {
    let by_rows =
        |matrix: Mat<f64>| matrix.row_iter().flat_map(|row| row.iter().copied()).collect();
    Answers::gather(
        count,
        wanted,
        || model.probabilities(input).map(by_rows),
        || model.transform(input).map(by_rows),
    )
}
