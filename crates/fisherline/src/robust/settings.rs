//! What can be chosen about a robust model.

use serde::{Deserialize, Serialize};

use super::PaperRepair;
use crate::subspace::Retention;
use crate::{Error, Result};

/// How occluded pixels are found. Pixels known to be missing are always replaced.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Repair {
    /// By comparing the image, part by part, with earlier ones.
    #[default]
    Auto,
    /// By Algorithm 1 of Uray et al.
    Paper(PaperRepair),
    /// They are not looked for.
    Off,
}

/// How the class of an image is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Classifier {
    /// By how well the visible parts match each class's exemplars, and by
    /// [`Exemplars`](Self::Exemplars). For rows and for pictures under 16 pixels a side, by the
    /// latter alone.
    Parts,
    /// By the nearest exemplars in discriminant space.
    Exemplars,
    /// By the nearest class centre in discriminant space, as in the paper.
    Centres,
}

/// The settings of a [`RobustLda`](super::RobustLda).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RobustSettings {
    /// Default [`Repair::Auto`].
    pub repair: Repair,
    /// By default the one that goes with the repair: `Parts` with `Auto`, `Centres` with `Paper`
    /// and `Exemplars` with `Off`.
    pub classifier: Option<Classifier>,
    /// The width and height to which images are brought. By default their median size, reduced
    /// to at most 16,384 pixels.
    pub size: Option<(usize, usize)>,
    /// Whether colour is kept. By default it is if half of the first images have it.
    pub colour: Option<bool>,
    /// The share of the variance that the `k` principal vectors hold; above 0, up to 1.
    /// Default 0.99.
    pub variance_share: f64,
    /// The largest `k`. Default 48.
    pub max_components: usize,
    /// The share of the summed within-class variance that is added to every direction; from 0 to 1.
    /// Default 0.005.
    pub shrinkage: f64,
    /// How many images are kept as exemplars, in all; at least 1. With many classes, each may keep
    /// 16 (or this many, if fewer) all the same. Default 960.
    pub exemplars: usize,
    /// How many images are learnt between truncations of the basis; at least 1. Default 12.
    pub truncate_every: usize,
    /// Seeds the hypotheses of [`Repair::Paper`]. Nothing else is random.
    pub seed: u64,
}

impl Default for RobustSettings {
    fn default() -> Self {
        Self {
            repair: Repair::Auto,
            classifier: None,
            size: None,
            colour: None,
            variance_share: 0.99,
            max_components: 48,
            shrinkage: 0.005,
            exemplars: 960,
            truncate_every: 12,
            seed: 0,
        }
    }
}

impl RobustSettings {
    /// The method of Uray et al. throughout: their repair, 80% of the variance, a truncation after
    /// every image and the nearest class centre. The shrinkage is just enough for the singular
    /// scatter of the first images.
    pub fn paper() -> Self {
        Self {
            repair: Repair::Paper(PaperRepair::default()),
            classifier: Some(Classifier::Centres),
            variance_share: 0.8,
            shrinkage: 0.001,
            truncate_every: 1,
            ..Self::default()
        }
    }

    /// The classifier, with the default filled in.
    pub fn chosen_classifier(&self) -> Classifier {
        self.classifier.unwrap_or(match self.repair {
            Repair::Auto => Classifier::Parts,
            Repair::Paper(_) => Classifier::Centres,
            Repair::Off => Classifier::Exemplars,
        })
    }

    pub(super) fn check(&self) -> Result<()> {
        let check = Error::check_setting;
        let share = self.variance_share;
        check(share > 0.0 && share <= 1.0, "variance_share", "must be above 0 and at most 1")?;
        check(self.max_components >= 1, "max_components", "must be at least 1")?;
        check((0.0..=1.0).contains(&self.shrinkage), "shrinkage", "must be from 0 to 1")?;
        check(self.exemplars >= 1, "exemplars", "must be at least 1")?;
        check(self.truncate_every >= 1, "truncate_every", "must be at least 1")?;
        match &self.repair {
            Repair::Paper(paper) => paper.check(),
            Repair::Auto | Repair::Off => Ok(()),
        }
    }

    pub(super) fn retention(&self) -> Retention {
        let Self { variance_share, max_components, shrinkage, .. } = *self;
        Retention { variance_share, max_components, shrinkage }
    }

    /// How many exemplars a model of this many classes keeps.
    pub(super) fn exemplar_budget(&self, classes: usize) -> usize {
        self.exemplars.max(self.exemplars.min(16) * classes)
    }
}
