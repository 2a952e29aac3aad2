//! Repairs the first batch, for which there is no model yet: the images judge one another.

use fisherline_linalg::vector;

use super::jury::{Jury, Mended};
use crate::occlusion::{Canvas, Grid, Sighting, Tone, UsualOccluder, Witness, impulses};
use crate::progress::each;
use crate::{Progress, Result, Shape};

/// How often each image is judged. The second time, the others have been repaired.
const HEARINGS: usize = 2;
/// How many images of its class show whether an image's noise is texture.
const PEERS: usize = 8;

/// The images that a model starts from.
pub(super) struct Founders<'a> {
    pub given: &'a [Canvas],
    pub classes: &'a [usize],
    pub class_count: usize,
    pub tone: Tone,
}

impl Founders<'_> {
    fn indices(&self) -> Vec<usize> {
        (0..self.given.len()).collect()
    }

    /// Takes the images as clean. A missing pixel gets the mean of its class, or else of all.
    pub fn accept(&self, grid: Option<&Grid>, progress: &dyn Progress) -> Result<Vec<Mended>> {
        let has_gaps = self.given.iter().any(|given| given.mask().is_some());
        let means = has_gaps.then(|| self.means_of_present_pixels());
        each(&self.indices(), "preparing", progress, |&index| {
            let mut canvas = self.given[index].clone();
            if let Some(means) = &means {
                canvas.fill_from(&means[self.classes[index]]);
            }
            Ok(Mended::as_it_is(canvas, grid, self.tone))
        })
    }

    fn means_of_present_pixels(&self) -> Vec<Vec<f32>> {
        let length = self.given[0].values.len();
        let mut totals = vec![vec![(0.0_f32, 0.0_f32); length]; self.class_count + 1];
        for (given, &class) in self.given.iter().zip(self.classes) {
            for index in given.trusted().into_iter().map(|index| index as usize) {
                for group in [class, self.class_count] {
                    let (sum, count) = &mut totals[group][index];
                    (*sum, *count) = (*sum + given.values[index], *count + 1.0);
                }
            }
        }
        let overall = totals.pop().expect("it was added");
        let (sum, count) =
            overall.iter().fold((0.0, 0.0), |all, one| (all.0 + one.0, all.1 + one.1));
        let mean = |(sum, count): (f32, f32), otherwise: f32| {
            if count > 0.0 { sum / count } else { otherwise }
        };
        let of_class = |own: Vec<(f32, f32)>| {
            own.into_iter()
                .zip(&overall)
                .map(|(own, &all)| mean(own, mean(all, sum / count)))
                .collect()
        };
        totals.into_iter().map(of_class).collect()
    }

    /// Repairs each image against all the others.
    pub fn judge_one_another(
        &self,
        shape: Shape,
        grid: &Grid,
        progress: &dyn Progress,
    ) -> Result<Vec<Mended>> {
        let mend = |index: usize,
                    denoised: Option<&Canvas>,
                    witnesses: &[(usize, &Witness)],
                    usual: Option<UsualOccluder>| {
            let jury = Jury { grid, tone: self.tone, witnesses, usual };
            jury.mend(&self.given[index], denoised, self.classes[index], &[])
        };
        let mut doubtful = self.indices();
        let first_look = each(&doubtful, "preparing", progress, |&index| {
            let noise = impulses::find(shape, self.tone, &self.given[index]);
            let looks_noisy = noise.is_some();
            let denoised = noise
                .filter(|noise| !noise.is_swamped && !self.is_grain(index, noise))
                .map(|noise| noise.cleaned);
            let is_grainy = looks_noisy && denoised.is_none();
            let mended = Mended { is_grainy, ..mend(index, denoised.as_ref(), &[], None) };
            mended.witness.iter().for_each(|witness| witness.warm(grid));
            Ok((denoised, mended))
        })?;
        let (denoised, mut mended): (Vec<_>, Vec<_>) = first_look.into_iter().unzip();

        let mut usual = None;
        for _ in 0..HEARINGS {
            let witnesses: Vec<(usize, &Witness)> = (self.classes.iter().zip(&mended))
                .filter_map(|(&class, mended)| Some((class, mended.witness.as_ref()?)))
                .collect();
            let verdicts = each(&doubtful, "repairing", progress, |&index| {
                let others = [&witnesses[..index], &witnesses[index + 1..]].concat();
                let verdict = mend(index, denoised[index].as_ref(), &others, usual);
                let is_same =
                    verdict.sighting == Sighting::NOTHING && verdict.canvas == mended[index].canvas;
                Ok((!is_same).then_some(verdict))
            })?;
            let mut suspects = vec![0; self.class_count];
            for (&index, verdict) in doubtful.iter().zip(verdicts) {
                if let Some(verdict) = verdict {
                    suspects[self.classes[index]] += 1;
                    mended[index] = Mended { is_grainy: mended[index].is_grainy, ..verdict };
                }
            }
            usual = UsualOccluder::of(grid, mended.iter().map(|one| &one.sighting));
            // Where several images of a class were occluded, they may have misjudged one another.
            doubtful.retain(|&index| suspects[self.classes[index]] > usize::from(usual.is_none()));
        }
        Ok(mended)
    }

    /// Whether others of its class show what looks like noise in an image.
    fn is_grain(&self, index: usize, noise: &impulses::Impulses) -> bool {
        let given = &self.given[index];

        let is_peer = |&other: &usize| other != index && self.classes[other] == self.classes[index];
        let peers: Vec<usize> = (0..self.given.len()).filter(is_peer).take(PEERS).collect();
        let mut mean = vec![0.0; given.values.len()];
        for &peer in &peers {
            vector::add_scaled(&mut mean, 1.0 / peers.len() as f32, &self.given[peer].values);
        }
        impulses::recurs(&given.values, &noise.cleaned.values, &mean)
    }
}
