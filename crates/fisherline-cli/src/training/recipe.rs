//! The settings of any classifier, and fitting them to images or rows in memory.

use anyhow::{Context, Result};
use fisherline::boost::BoostedSettings;
use fisherline::discriminant::Shrinkage;
use fisherline::linalg::{MatRef, Real};
use fisherline::preprocess::Frame;
use fisherline::{ExactLda, ExactSettings, Image, RobustSettings, Silent, Targets};
use fisherline_io::{ModelFile, Table};

use crate::classifier::{Classifier, PixelRows, refuse_weights, strips};
use crate::session::Session;

pub enum Recipe {
    Robust(RobustSettings),
    /// An exact model knows only rows, so the size and colour of images are kept beside it.
    Exact {
        settings: ExactSettings,
        size: Option<(usize, usize)>,
        colour: Option<bool>,
    },
    Boosted(BoostedSettings),
}

impl Recipe {
    pub fn size(&self) -> Option<(usize, usize)> {
        match self {
            Self::Robust(settings) => settings.size,
            Self::Exact { size, .. } => *size,
            Self::Boosted(settings) => settings.size,
        }
    }

    /// Whether the model can start from part of the data and learn the rest.
    pub fn streams(&self) -> bool {
        match self {
            Self::Robust(_) => true,
            Self::Exact { settings, .. } => settings.shrinkage != Shrinkage::LedoitWolf,
            Self::Boosted(_) => false,
        }
    }

    pub fn fit_images(
        &self,
        images: &[Image],
        targets: &Targets,
        session: &Session,
    ) -> Result<Classifier> {
        let file = match self {
            Self::Robust(settings) => ModelFile::new(settings.fit(images, targets, session)?),
            Self::Boosted(settings) => {
                ModelFile::new(settings.fit(images, targets, None, session)?)
            }
            Self::Exact { settings, size, colour } => {
                let frame = Frame::for_images(images, *size, *colour)?;
                let model = self.fit_exact(
                    settings,
                    PixelRows::new(&frame, images)?.rows(),
                    targets,
                    None,
                    session,
                )?;
                ModelFile { frame: Some(frame), ..ModelFile::new(model) }
            }
        };
        Ok(Classifier { file })
    }

    pub fn fit_table(&self, table: &Table, session: &Session) -> Result<Classifier> {
        let targets = table.targets.as_ref().context("the table has no labels")?;
        let (rows, weights) = (table.rows(), table.weights.as_deref());
        let file = match self {
            Self::Robust(_) => {
                refuse_weights(weights)?;
                return self.fit_images(&strips(rows)?, targets, session);
            }
            Self::Boosted(settings) => {
                ModelFile::new(settings.fit(rows, targets, weights, session)?)
            }
            Self::Exact { settings, .. } => {
                let mut model = self.fit_exact(settings, rows, targets, weights, session)?;
                table.form.clone().map_or(Ok(()), |form| model.set_sample_form(form))?;
                ModelFile::new(model)
            }
        };
        Ok(Classifier { file })
    }

    fn fit_exact<T: Real>(
        &self,
        settings: &ExactSettings,
        rows: MatRef<T>,
        targets: &Targets,
        weights: Option<&[f64]>,
        session: &Session,
    ) -> Result<ExactLda> {
        if !self.streams() {
            return Ok(settings.fit(rows, targets, weights, session)?);
        }
        // `fit` would hold the priors against the classes so far, and more may come.
        let mut model = settings.start(rows.ncols())?;
        model.update(rows, targets, weights, &Silent)?;
        Ok(model)
    }
}
