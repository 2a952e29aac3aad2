//! Builds a model from its first batch of images.

use std::mem::take;
use std::sync::OnceLock;

use fisherline_linalg::memory;

use super::exemplars::{Exemplar, Exemplars};
use super::founders::Founders;
use super::jury::Mended;
use super::{Classifier, Repair, RobustLda, RobustSettings, canvas_of};
use crate::occlusion::{Grid, Sighting, Tone};
use crate::preprocess::Frame;
use crate::progress::each;
use crate::subspace::Subspace;
use crate::{Image, Progress, Result, Silent, Targets};

/// Images enter the basis in batches of this many, with a truncation after each.
const BATCH: usize = 128;
/// One image in this many is held back and recognised before it is learnt, to calibrate the model,
const HOLD_BACK_EVERY: usize = 4;
/// up to about this many.
const MOST_HELD_BACK: usize = 128;
/// A rate of false rejections of 1% takes about this many rehearsals to set.
const FEWEST_REHEARSALS: usize = 200;

impl RobustSettings {
    /// Learns a first batch of images, from one image of one class upwards. The batch sets the
    /// model's size, colour and scale. With [`Repair::Auto`] it need not be clean.
    pub fn fit(
        &self,
        images: &[Image],
        targets: &Targets,
        progress: &dyn Progress,
    ) -> Result<RobustLda> {
        self.check()?;
        targets.check(images.len(), None)?;
        let targets: Targets = targets.labels().cloned().collect();
        let class_of = |image: usize| targets.codes[image] as usize;
        let frame = Frame::for_images(images, self.size, self.colour)?;
        let plan = Plan::new(&targets, self.exemplar_budget(targets.classes.len()));

        let given = each(&plan.founders, "preparing", progress, |&image| {
            canvas_of(&frame, &images[image])
        })?;
        let classes: Vec<usize> = plan.founders.iter().map(|&image| class_of(image)).collect();
        let (tone, grid) = (Tone::of(&given), self.grid(&frame));
        let founders =
            Founders { given: &given, classes: &classes, class_count: targets.classes.len(), tone };
        let mut mended = match (&self.repair, &grid) {
            (Repair::Auto, Some(grid)) => {
                founders.judge_one_another(frame.shape(), grid, progress)?
            }
            _ => founders.accept(grid.as_ref(), progress)?,
        };

        let mut model = RobustLda {
            settings: self.clone(),
            subspace: Subspace::new(mended[0].canvas.values.clone()),
            sightings: vec![[Sighting::NOTHING; _]; targets.classes.len()],
            classes: targets.classes.clone(),
            frame,
            tone,
            grid,
            pending: 0,
            has_grain: false,
            exemplars: Exemplars::default(),
            calibration: Default::default(),
            solution: OnceLock::new(),
            prior: OnceLock::new(),
        };
        let first_held = mended.len() - plan.held_back;
        let held_back = mended.split_off(first_held);
        model.absorb(mended, &classes[..first_held], images.len(), progress)?;
        let trials: Vec<_> = given.iter().zip(&classes).skip(first_held).collect();
        let rehearsals = each(&trials, "calibrating", progress, |(given, class)| {
            model.rehearse(given, **class)
        })?;
        model.calibration.record(&rehearsals);
        model.absorb(held_back, &classes[first_held..], images.len(), progress)?;
        model.rehearse_founders(first_held, progress)?;

        for batch in plan.rest.chunks(BATCH) {
            let mend = |&image: &usize| {
                model.mend(&canvas_of(&model.frame, &images[image])?, class_of(image))
            };
            let mended = each(batch, "repairing", &Silent, mend)?;
            let classes: Vec<usize> = batch.iter().map(|&image| class_of(image)).collect();
            model.absorb(mended, &classes, images.len(), progress)?;
        }
        Ok(model)
    }

    /// The grid on which a model with this frame compares parts, if it does.
    pub(super) fn grid(&self, frame: &Frame) -> Option<Grid> {
        let is_needed =
            self.repair == Repair::Auto || self.chosen_classifier() == Classifier::Parts;
        Grid::new(frame.shape()).filter(|_| is_needed)
    }
}

impl RobustLda {
    /// Makes up the number of rehearsals from the `first` exemplars, which were not held back.
    fn rehearse_founders(&mut self, first: usize, progress: &dyn Progress) -> Result<()> {
        let Some(grid) = &self.grid else { return Ok(()) };
        if self.settings.chosen_classifier() != Classifier::Parts {
            return Ok(());
        }
        let (counts, lacking) = (
            self.class_counts(),
            FEWEST_REHEARSALS - (self.exemplars.len() - first).min(MOST_HELD_BACK),
        );
        let has_peers = |&exemplar: &usize| counts[self.exemplars[exemplar].class] > 1;
        let chosen: Vec<_> =
            (0..first).filter(has_peers).step_by(first.div_ceil(lacking)).collect();
        let rehearse = |&exemplar: &usize| Ok(self.rehearse_parts(grid, exemplar));
        let rehearsals = each(&chosen, "calibrating", progress, rehearse)?;
        self.calibration.record(&rehearsals);
        Ok(())
    }

    /// Adds repaired images to the subspace and the exemplars, a batch at a time.
    fn absorb(
        &mut self,
        mut images: Vec<Mended>,
        classes: &[usize],
        total: usize,
        progress: &dyn Progress,
    ) -> Result<()> {
        for (batch, classes) in images.chunks_mut(BATCH).zip(classes.chunks(BATCH)) {
            progress.report("learning", self.seen() as usize, total)?;
            let mut values = memory::room(batch.len() * self.frame.shape().samples());
            // Each canvas is freed as it is copied, so that its memory serves what follows.
            batch.iter_mut().for_each(|image| values.extend(take(&mut image.canvas.values)));
            let coefficients = self.subspace.add_batch(values, classes)?;
            for ((image, &class), coefficients) in batch.iter_mut().zip(classes).zip(coefficients) {
                self.exemplars.0.push(Exemplar {
                    class,
                    coefficients,
                    witness: image.witness.take().map(Box::new),
                });
            }
            self.has_grain |= batch.iter().any(|image| image.is_grainy);
            self.truncate(true)?;
            self.settle();
        }
        Ok(())
    }
}

/// The order in which the images of a batch are learnt.
struct Plan {
    /// As many images as there can be exemplars, spread evenly over each class.
    founders: Vec<usize>,
    /// How many of those, at the end, are held back for calibration.
    held_back: usize,
    rest: Vec<usize>,
}

impl Plan {
    fn new(targets: &Targets, budget: usize) -> Self {
        let mut members = vec![Vec::new(); targets.classes.len()];
        targets
            .codes
            .iter()
            .enumerate()
            .for_each(|(image, &code)| members[code as usize].push(image));
        let within_budget =
            |&cap: &usize| members.iter().map(|of| of.len().min(cap)).sum::<usize>() <= budget;
        let caps: Vec<usize> = (1..=targets.codes.len()).collect();
        let cap = caps.partition_point(within_budget).max(1);
        let every = HOLD_BACK_EVERY.max(targets.codes.len().min(budget).div_ceil(MOST_HELD_BACK));

        // (place in its class, image), so that every batch has a little of each class.
        let (mut kept, mut held_back, mut rest) = (Vec::new(), Vec::new(), Vec::new());
        for (class, members) in members.iter().enumerate() {
            let (count, mut chosen) = (members.len().min(cap), 0);
            for (place, &image) in members.iter().enumerate() {
                if place * count < chosen * members.len() {
                    rest.push((place, image));
                    continue;
                }
                let is_held = count > 1 && (chosen + class) % every == 0;
                if is_held { &mut held_back } else { &mut kept }.push((chosen, image));
                chosen += 1;
            }
        }
        let in_order = |mut images: Vec<(usize, usize)>| {
            images.sort_unstable();
            images.into_iter().map(|(_, image)| image)
        };
        Self {
            held_back: held_back.len(),
            founders: in_order(kept).chain(in_order(held_back)).collect(),
            rest: in_order(rest).collect(),
        }
    }
}
