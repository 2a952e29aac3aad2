//! Changing what an exact model knows. Every step either succeeds or changes nothing.

use std::borrow::Cow;

use fisherline_linalg::{MatRef, Real};

use super::batch::Batch;
use super::{Cache, ExactLda, ExactSettings, Priors, Tally};
use crate::discriminant::Shrinkage;
use crate::statistics::{ClassStatistics, Estimate, Table};
use crate::{Classes, Error, Label, Progress, Result, Silent, Targets};

/// The squares of smaller values lose digits.
const LEAST_VALUE: f64 = 1e-150;

impl ExactLda {
    /// Learns more rows; their classes may be new. Without forgetting, any chunking and order
    /// gives the result of one fit, except that OAS takes the place of Ledoit-Wolf shrinkage.
    pub fn update<T: Real>(
        &mut self,
        rows: MatRef<T>,
        targets: &Targets,
        weights: Option<&[f64]>,
        progress: &dyn Progress,
    ) -> Result<()> {
        self.learn(rows, targets, weights, false, progress)
    }

    pub(super) fn learn<T: Real>(
        &mut self,
        rows: MatRef<T>,
        targets: &Targets,
        weights: Option<&[f64]>,
        with_ledoit_wolf: bool,
        progress: &dyn Progress,
    ) -> Result<()> {
        self.check_changeable()?;
        self.check_width(rows.ncols())?;
        targets.check(rows.nrows(), weights)?;
        let table =
            Table { rows, codes: &targets.codes, weights, class_count: targets.classes.len() };
        if self.try_journal(&table, &targets.classes) {
            return Ok(());
        }
        self.check_room(&targets.classes)?;
        let Batch { statistics, tally, fading, estimate } =
            Batch::new(&self.settings, &table, with_ledoit_wolf, progress)?;
        let is_empty = rows.nrows() == 0;
        if is_empty && targets.classes.iter().all(|label| self.classes.find(label).is_some()) {
            return Ok(());
        }
        self.settle();
        if fading < 1.0 {
            self.settled.fade(fading);
            self.tally.weight *= fading;
        }
        let places = self.absorb(Cow::Owned(statistics), &targets.classes, tally);
        self.estimate = estimate.map(|(estimate, mean)| (estimate.renumbered(&places), mean));
        Ok(())
    }

    /// Adds all that `other` has learnt, as if this model had seen its rows too. The settings
    /// stay this model's, and neither side fades the other. OAS takes the place of
    /// Ledoit-Wolf shrinkage.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.check_changeable()?;
        if other.features() != self.features() {
            return Err(Error::Input(format!(
                "a model of {} columns cannot be merged with one of {}",
                self.features(),
                other.features()
            )));
        }
        if let (Some(ours), Some(theirs)) = (&self.sample_form, &other.sample_form)
            && ours != theirs
        {
            return Err(Error::Input(format!(
                "a model of {ours} cannot be merged with one of {theirs}"
            )));
        }
        self.check_room(&other.classes)?;
        let (statistics, tally) = other.current();
        self.settle();
        self.absorb(statistics, &other.classes, tally);
        Ok(())
    }

    /// Removes a class: its label, weight, mean and prior, and any rows that are held of it.
    ///
    /// A model that still holds its scatter as rows becomes the one that never saw the class.
    /// In a scatter matrix the classes cannot be told apart, so there the spread of the class
    /// about its own mean stays part of the shared covariance. Either way, OAS takes the place
    /// of Ledoit-Wolf shrinkage.
    pub fn forget(&mut self, label: &Label) -> Result<()> {
        self.check_changeable()?;
        let class = self
            .classes
            .find(label)
            .ok_or_else(|| Error::Input(format!("the model has no class {label}")))?;
        let mut priors = self.settings.priors.clone();
        let mut weights = self.statistics().weights().to_vec();
        priors.resolve(&weights)?;
        let weight = weights.remove(class);
        if let Priors::Given(priors) = &mut priors {
            priors.remove(class);
        }
        priors
            .resolve(&weights)
            .map_err(|_| Error::Input(format!("{label} is the model's only class")))?;

        self.settle();
        let place = |old: usize| (old != class).then(|| old - usize::from(old > class));
        self.settled
            .renumber(&(0..self.classes.len()).map(place).collect::<Vec<_>>(), weights.len());
        if self.settled.within().is_rows() {
            let left: f64 = weights.iter().sum();
            self.tally.effective_samples *= left / (left + weight);
            self.tally.weight = left;
        }
        self.classes.remove(class);
        self.settings.priors = priors;
        (self.estimate, self.cache) = (None, Cache::default());
        Ok(())
    }

    /// Changes the settings and keeps what was learnt, which makes trying another shrinkage cost
    /// only a solve. OAS takes the place of Ledoit-Wolf shrinkage that `fit` did not compute.
    pub fn reconfigure(&mut self, settings: ExactSettings) -> Result<()> {
        settings.check()?;
        settings.priors.check_room(self.classes.len())?;
        self.settle();
        self.estimate.take_if(|_| settings.shrinkage != Shrinkage::LedoitWolf);
        self.covariance_is_given &= self.estimate.is_some();
        (self.settings, self.cache) = (settings, Cache::default());
        Ok(())
    }

    /// Uses a within-class covariance from elsewhere, of which the lower triangle is read. The
    /// model then refuses to learn, merge or forget, until [`reconfigure`](Self::reconfigure) gives
    /// it a shrinkage other than Ledoit-Wolf.
    pub fn set_covariance(&mut self, covariance: MatRef<f64>) -> Result<()> {
        let features = self.features();
        if covariance.shape() != (features, features) || !covariance.is_all_finite() {
            return Err(Error::Input(format!(
                "the covariance must be {features}×{features} finite numbers"
            )));
        }
        self.settle();
        self.settings.shrinkage = Shrinkage::LedoitWolf;
        self.estimate = Some((Estimate::Matrix(covariance.to_owned()), 0.0));
        (self.covariance_is_given, self.cache) = (true, Cache::default());
        Ok(())
    }

    /// The checks with which `fit` ends, for a stream that has ended: there is something to predict
    /// from, and the priors and the number of components suit the classes.
    pub fn check_complete(&self) -> Result<()> {
        if self.tally.weight == 0.0 {
            let fault = match self.samples() {
                0 => "there are no rows to learn from",
                _ => "all sample weights are zero",
            };
            return Err(Error::Input(fault.into()));
        }
        let most = self.features().min(self.classes.len().saturating_sub(1));
        let fits = self.settings.components.is_none_or(|count| count <= most);
        let reason = if most == 0 { " for one class" } else { "" };
        let requirement = format!(
            "cannot be larger than min(n_features, n_classes - 1), which is {most}{reason}"
        );
        Error::check_setting(fits, "n_components", &requirement)?;
        self.check_range()?;
        self.priors().map(drop)
    }

    /// A column whose squares underflow would seem to have no variance.
    fn check_range(&self) -> Result<()> {
        let means = self.settled.means();
        let mut sizes = vec![0.0; means.nrows()];
        for class in 0..means.ncols() {
            let pairs = sizes.iter_mut().zip(self.settled.class_mean(class));
            pairs.for_each(|(size, mean)| *size += mean.abs());
        }
        let is_tiny = |at: usize| sizes[at] > 0.0 && sizes[at] < LEAST_VALUE;
        if !(0..sizes.len()).any(is_tiny) {
            return Ok(());
        }
        let squares = self.settled.within_diagonal();
        match (0..sizes.len()).find(|&at| is_tiny(at) && squares[at].sqrt() < LEAST_VALUE) {
            Some(column) => Err(Error::Input(format!(
                "the values of column {column} (counting from 0) are too small: their squares underflow"
            ))),
            None => Ok(()),
        }
    }

    fn check_changeable(&self) -> Result<()> {
        let fault = "the model's covariance came from a covariance estimator, and cannot be \
                     updated; fit again, or set a shrinkage such as oas";
        if self.covariance_is_given { Err(Error::Input(fault.into())) } else { Ok(()) }
    }

    pub(super) fn check_width(&self, columns: usize) -> Result<()> {
        let features = self.features();
        let fault =
            || format!("the input has {columns} columns, but the model learnt from {features}");
        (columns == features).then_some(()).ok_or_else(|| Error::Input(fault()))
    }

    fn check_room(&self, classes: &Classes) -> Result<()> {
        let new = classes.iter().filter(|label| self.classes.find(label).is_none()).count();
        self.settings.priors.check_room(self.classes.len() + new)
    }

    /// Adds statistics to the settled ones, and returns where their classes went.
    fn absorb(
        &mut self,
        statistics: Cow<ClassStatistics>,
        classes: &Classes,
        tally: Tally,
    ) -> Vec<usize> {
        let is_first = self.classes.is_empty();
        if classes.iter().any(|label| self.classes.find(label).is_none()) {
            let mut labels: Vec<Label> =
                Classes::from([&self.classes[..], classes].concat()).into();
            labels.sort_by(Label::order);
            let old = std::mem::replace(&mut self.classes, labels.into());
            let places: Vec<_> = old.iter().map(|label| self.classes.find(label)).collect();
            self.settled.renumber(&places, self.classes.len());
        }
        let places: Vec<usize> =
            classes.iter().filter_map(|label| self.classes.find(label)).collect();
        if is_first {
            self.settled = statistics.into_owned();
            self.settled
                .renumber(&places.iter().copied().map(Some).collect::<Vec<_>>(), places.len());
        } else {
            self.settled.merge_as(&statistics, &places);
        }
        self.tally.add(tally);
        (self.estimate, self.cache) = (None, Cache::default());
        places
    }

    /// The statistics with the journal's samples in them.
    pub(super) fn current(&self) -> (Cow<'_, ClassStatistics>, Tally) {
        let (mut statistics, mut tally) = (Cow::Borrowed(&self.settled), self.tally);
        if self.journal.len() > 0 {
            let table = self.journal.table(self.features(), self.classes.len());
            let batch = Batch::new(&self.settings, &table, false, &Silent)
                .expect("the journal holds moderate values");
            statistics.to_mut().fade(batch.fading);
            statistics.to_mut().merge(&batch.statistics);
            tally.weight *= batch.fading;
            tally.add(Tally { single: self.journal.single, ..batch.tally });
        }
        (statistics, tally)
    }

    /// Sums up the latest rows of a stream, which the model otherwise holds and saves as they
    /// came. Answers change by no more than rounding.
    pub fn settle(&mut self) {
        if let (Cow::Owned(statistics), tally) = self.current() {
            (self.settled, self.tally) = (statistics, tally);
            (self.journal, self.cache) = Default::default();
        }
    }
}
