//! Learning one image at a time, and forgetting a class.

use fisherline_linalg::threads;

use super::exemplars::Exemplar;
use super::jury::Mended;
use super::{RobustLda, canvas_of};
use crate::occlusion::Sighting;
use crate::{Error, Image, Label, Progress, Result, Targets};

/// Every image is rehearsed until there have been this many; then one in `REHEARSE_EVERY`, which is
/// prime so that it seldom keeps step with classes that take turns.
const EAGER_REHEARSALS: u64 = 96;
const REHEARSE_EVERY: u64 = 7;

/// What learning did with an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lesson {
    /// The share of the frame's pixels that were missing or distrusted, and so replaced.
    pub set_aside: f64,
}

impl RobustLda {
    /// Repairs an image and learns it. The label may be new. Time and memory do not grow with the
    /// number of images learnt. A refused image leaves the model as it was.
    pub fn learn(&mut self, image: &Image, label: &Label) -> Result<Lesson> {
        let given = canvas_of(&self.frame, image)?;
        let known = self.classes.find(label);
        let class = known.unwrap_or(self.classes.len());
        let is_due =
            self.calibration.count < EAGER_REHEARSALS || self.seen().is_multiple_of(REHEARSE_EVERY);
        let mend = || self.mend(&given, class);
        let (mended, rehearsal) = if known.is_some() && is_due {
            threads::install(|| rayon::join(mend, || self.rehearse(&given, class).map(Some)))
        } else {
            (mend(), Ok(None))
        };
        let Mended { canvas, witness, sighting, is_grainy } = mended?;
        self.calibration.record(rehearsal?.as_slice());

        if self.classes.insert(label) == self.sightings.len() {
            self.sightings.push([Sighting::NOTHING; _]);
        }
        self.sightings[class].rotate_left(1);
        *self.sightings[class].last_mut().expect("some are remembered") = sighting;
        let coefficients = self.subspace.add_image(&canvas.values, class);
        self.exemplars.0.push(Exemplar { class, coefficients, witness: witness.map(Box::new) });
        self.has_grain |= is_grainy;
        self.pending += 1;
        self.settle();
        if self.pending >= self.settings.truncate_every {
            self.truncate(false)?;
        }
        Ok(Lesson { set_aside: canvas.share() })
    }

    /// [`learn`](Self::learn)s each image in turn. If any is refused, none is learnt; after an
    /// interruption, those before it are.
    pub fn learn_all(
        &mut self,
        images: &[Image],
        targets: &Targets,
        progress: &dyn Progress,
    ) -> Result<Vec<Lesson>> {
        targets.check(images.len(), None)?;
        images.iter().skip(1).try_for_each(|image| canvas_of(&self.frame, image).map(drop))?;
        let lessons =
            images.iter().zip(targets.labels()).enumerate().map(|(done, (image, label))| {
                progress.report("learning", done, images.len())?;
                self.learn(image, label)
            });
        lessons.collect()
    }

    /// Removes a class: its label, count, mean and exemplars. It is never predicted again.
    ///
    /// This is not erasure. The basis and the pooled scatter were shaped by the class's images and
    /// stay so, and a likeness of them may be drawn from those. To be rid of every trace, train
    /// again without them.
    pub fn forget(&mut self, label: &Label) -> Result<()> {
        let refuse =
            |cause: &str| Err(Error::Input(format!("the class {:?} {cause}", label.to_string())));
        let Some(class) = self.classes.find(label) else { return refuse("is not in the model") };
        if self.classes.len() == 1 {
            return refuse("is the model's only one, and cannot be forgotten");
        }
        self.classes.remove(class);
        self.sightings.remove(class);
        self.exemplars.forget(class);
        self.subspace.forget(class);
        self.settle();
        self.truncate(false)
    }

    pub(super) fn seen(&self) -> u64 {
        self.subspace.statistics().total_weight() as u64
    }

    /// Brings the basis back to its size.
    pub(super) fn truncate(&mut self, clean: bool) -> Result<()> {
        (self.solution, self.prior) = Default::default();
        self.exemplars.rotate(&self.subspace.truncate(self.settings.retention(), clean)?);
        self.pending = 0;
        Ok(())
    }

    /// Ends a change: brings the exemplars back to their budget, and drops what was worked out.
    pub(super) fn settle(&mut self) {
        (self.solution, self.prior) = Default::default();
        let classes = self.classes.len();
        let turn = (self.seen() % (1 << 24)) as usize;
        self.exemplars.thin(
            self.settings.exemplar_budget(classes),
            classes,
            self.subspace.principal(),
            turn,
        );
    }
}
