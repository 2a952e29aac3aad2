//! From flags, and a look at the data, to a [`Recipe`].

use anyhow::{Result, bail};
use fisherline::boost::{
    Algorithm, Basis, BoostedSettings, EarlyStopping, Marginals, Mask, PaperRounds,
};
use fisherline::discriminant::Shrinkage;
use fisherline::robust::{Classifier, PaperRepair, Repair};
use fisherline::{ExactSettings, RobustSettings};
use fisherline_io::{Input, InputKind};

use super::Recipe;
use super::flags::{
    BasisChoice, MarginalsChoice, Method, ModelFlags, PaperRepairFlags, RepairChoice, Rule,
};
use crate::input::InputFlags;
use crate::usage::{refuse_flags, wrong_usage};

/// How the data is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Pictures,
    Rows,
}

impl ModelFlags {
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(0)
    }

    /// Refuses any flag that would have no effect.
    pub fn recipe_for(&self, data: &Input, input: &InputFlags) -> Result<(Recipe, Form)> {
        let form = self.form_of(data, input)?;
        if form == Form::Rows {
            refuse_flags(&self.frame, "applies to images, not to tables")?;
        }
        let method =
            self.method.unwrap_or(if form == Form::Rows { Method::Exact } else { Method::Robust });
        if method != Method::Robust {
            refuse_flags(&self.robust, "needs --method robust")?;
        }
        if method != Method::Exact {
            refuse_flags(&self.exact, "needs --method exact")?;
        }
        if method != Method::Boosted {
            refuse_flags(&self.boosted, "needs --method boosted")?;
        }
        let recipe = match method {
            Method::Robust => Recipe::Robust(self.robust_settings()?),
            Method::Exact => Recipe::Exact {
                settings: self.exact_settings()?,
                size: self.frame.size,
                colour: self.colour(),
            },
            Method::Boosted => Recipe::Boosted(self.boosted_settings()?),
        };
        Ok((recipe, form))
    }

    fn form_of(&self, data: &Input, input: &InputFlags) -> Result<Form> {
        let name = data.path().display();
        Ok(match (data.kind(), self.method) {
            (InputKind::Model, _) => bail!("{name}: this is a model, where data was expected"),
            (InputKind::FloatImageArray, None) => wrong_usage!(
                "{name}: an array of floats of this shape may be pictures or signals; choose \
                 --method robust or boosted for pictures, or exact for signals"
            ),
            (InputKind::Table, _) => Form::Rows,
            (InputKind::ImageArray | InputKind::FloatImageArray, Some(Method::Exact)) => Form::Rows,
            // Features beside a column of file names, which --ignore leaves out.
            (InputKind::Manifest | InputKind::Boxes, _) if !input.tables.ignore.is_empty() => {
                Form::Rows
            }
            _ => Form::Pictures,
        })
    }

    fn colour(&self) -> Option<bool> {
        (self.frame.grey || self.frame.colour).then_some(self.frame.colour)
    }

    fn robust_settings(&self) -> Result<RobustSettings> {
        let flags = &self.robust;
        let usual = if self.paper { RobustSettings::paper() } else { RobustSettings::default() };
        let repair = match (flags.repair, self.paper) {
            (Some(RepairChoice::Paper), _) | (None, true) => {
                Repair::Paper(paper_repair(&flags.hypotheses))
            }
            (Some(RepairChoice::Auto), _) | (None, false) => Repair::Auto,
            (Some(RepairChoice::Off), _) => Repair::Off,
        };
        if !matches!(repair, Repair::Paper(_)) {
            refuse_flags(&flags.hypotheses, "needs --repair paper")?;
        }
        let shrinkage = match self.shrinkage {
            None => usual.shrinkage,
            Some(Shrinkage::None) => 0.0,
            Some(Shrinkage::Fixed(share)) => share,
            Some(_) => wrong_usage!("--shrinkage is a number for a robust model"),
        };
        let classifier = flags.classifier.map(|rule| match rule {
            Rule::Parts => Classifier::Parts,
            Rule::Exemplars => Classifier::Exemplars,
            Rule::Centres => Classifier::Centres,
        });
        Ok(RobustSettings {
            repair,
            classifier: classifier.or(usual.classifier),
            size: self.frame.size,
            colour: self.colour(),
            variance_share: self.variance_share.unwrap_or(usual.variance_share),
            max_components: flags.max_components.unwrap_or(usual.max_components),
            shrinkage,
            exemplars: flags.exemplars.unwrap_or(usual.exemplars),
            seed: self.seed(),
            ..usual
        })
    }

    fn exact_settings(&self) -> Result<ExactSettings> {
        if self.paper || self.variance_share.is_some() {
            let flag = if self.paper { "paper" } else { "variance-share" };
            wrong_usage!("--{flag} needs --method robust or boosted");
        }
        let usual = ExactSettings::default();
        Ok(ExactSettings {
            shrinkage: self.shrinkage.unwrap_or(usual.shrinkage),
            priors: self.exact.priors.clone().unwrap_or_default(),
            components: self.exact.components,
            forgetting: self.exact.forgetting.unwrap_or(usual.forgetting),
            ..usual
        })
    }

    fn boosted_settings(&self) -> Result<BoostedSettings> {
        let flags = &self.boosted;
        if self.shrinkage.is_some() {
            wrong_usage!("--shrinkage needs --method robust or exact");
        }
        if self.variance_share.is_some() && !self.paper {
            wrong_usage!("--variance-share needs --paper in a boosted model");
        }
        let usual = PaperRounds::default();
        let paper = PaperRounds {
            marginals: flags.marginals.map_or(usual.marginals, |choice| match choice {
                MarginalsChoice::Gaussian => Marginals::Gaussian,
                MarginalsChoice::Histogram => Marginals::Histogram,
            }),
            axes: flags.axes,
            variance_share: self.variance_share.unwrap_or(usual.variance_share),
        };
        Ok(BoostedSettings {
            algorithm: if self.paper { Algorithm::Paper(paper) } else { Algorithm::Auto },
            rounds: flags.rounds,
            basis: flags.basis.map(|choice| match choice {
                BasisChoice::Gradients => Basis::Gradients,
                BasisChoice::Pixels => Basis::Pixels,
                BasisChoice::Haar => Basis::Haar,
            }),
            mask: match flags.mask_sigma {
                None => Mask::Auto,
                Some(f64::INFINITY) => Mask::Off,
                Some(sigma) => Mask::Sigma(sigma),
            },
            size: self.frame.size,
            colour: self.colour(),
            mirror: flags.mirror,
            copies: flags.copies,
            early_stopping: flags.early_stopping.then(EarlyStopping::default),
            seed: self.seed(),
        })
    }
}

fn paper_repair(flags: &PaperRepairFlags) -> PaperRepair {
    let usual = PaperRepair::default();
    PaperRepair {
        hypotheses: flags.hypotheses.unwrap_or(usual.hypotheses),
        sample_per_vector: flags.sample_per_vector.unwrap_or(usual.sample_per_vector),
        final_per_vector: flags.final_per_vector.unwrap_or(usual.final_per_vector),
        trim_share: flags.trim_share.unwrap_or(usual.trim_share),
        error_threshold: flags.error_threshold.unwrap_or(usual.error_threshold),
        outlier_threshold: flags.outlier_threshold.unwrap_or(usual.outlier_threshold),
        squared_errors: flags.squared_errors,
        refinements: flags.refinements.unwrap_or(usual.refinements),
    }
}
