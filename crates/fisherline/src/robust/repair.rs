//! Chooses the repair that suits an image and the settings, in learning and in recognition.

use super::jury::{Jury, Mended};
use super::twins::{LARGEST_DEFECT, LARGEST_SPECKLE, has_twin};
use super::{Repair, RobustLda};
use crate::Result;
use crate::occlusion::impulses::{self, Impulses};
use crate::occlusion::{
    CELLS, Canvas, Caution, Expectation, Grid, Region, Search, UsualOccluder, View, scattered,
};

/// A row is searched for outliers if it is this many times as far from the subspace, in squares, as
/// the rows learnt.
const UNUSUAL_RESIDUAL: f64 = 4.0;

/// An image ready to be classified.
pub(super) struct Examined<'a> {
    pub canvas: Canvas,
    /// How its parts match the exemplars, if they were compared.
    pub search: Option<Search<'a>>,
    /// The share of each cell that an occluder covers.
    pub covered: [u8; CELLS],
    /// The share of the pixels that are taken from exemplars.
    pub borrowed: f32,
    /// Whether noise left little of the image's fine structure.
    pub is_swamped: bool,
}

impl RobustLda {
    /// Repairs an image of a known class, which may be new.
    pub(super) fn mend(&self, given: &Canvas, class: usize) -> Result<Mended> {
        if let (Repair::Auto, Some(grid)) = (&self.settings.repair, &self.grid) {
            let jury = Jury {
                grid,
                tone: self.tone,
                witnesses: &self.exemplars.witnesses(),
                usual: UsualOccluder::of(grid, self.sightings.iter().flatten()),
            };
            let noise = impulses::find(self.frame.shape(), self.tone, given);
            let denoised =
                noise.as_ref().filter(|noise| !noise.is_swamped && !self.knows_grain(given, noise));
            let earlier = self.sightings.get(class).map_or(&[][..], |earlier| earlier);
            let mended = jury.mend(given, denoised.map(|noise| &noise.cleaned), class, earlier);
            return Ok(Mended { is_grainy: noise.is_some() && denoised.is_none(), ..mended });
        }
        let mut canvas = given.clone();
        match &self.settings.repair {
            // The paper starts every class from clean images.
            Repair::Paper(paper) if class < self.classes.len() => {
                paper.repair(&self.subspace, self.settings.seed, &mut canvas)?;
            }
            _ => self.complete(&mut canvas)?,
        }
        Ok(Mended::as_it_is(canvas, self.grid.as_ref(), self.tone))
    }

    /// Repairs an image of any class.
    pub(super) fn examine(&self, given: &Canvas) -> Result<Examined<'_>> {
        if let (Repair::Auto, Some(grid)) = (&self.settings.repair, &self.grid) {
            let noise = impulses::find(self.frame.shape(), self.tone, given);
            let noise = noise.filter(|noise| !self.knows_grain(given, noise));
            return self.examine_picture(grid, given, noise);
        }
        let mut canvas = given.clone();
        match &self.settings.repair {
            Repair::Paper(paper) => {
                paper.repair(&self.subspace, self.settings.seed, &mut canvas)?
            }
            Repair::Off => self.complete(&mut canvas)?,
            Repair::Auto => self.repair_row(&mut canvas)?,
        }
        let search = self.grid.as_ref().map(|grid| {
            let view = View::new(grid, self.tone, &mut canvas.clone(), given.mask());
            Search::new(&view, &self.exemplars.witnesses())
        });
        Ok(Examined { canvas, search, covered: [0; _], borrowed: 0.0, is_swamped: false })
    }

    fn examine_picture(
        &self,
        grid: &Grid,
        given: &Canvas,
        noise: Option<Impulses>,
    ) -> Result<Examined<'_>> {
        let is_noisy = noise.is_some();
        let is_swamped = noise.as_ref().is_some_and(|noise| noise.is_swamped);
        let mut canvas = match noise {
            Some(noise) if is_swamped => {
                self.judge(given)?.denoise(self.frame.shape(), noise.share)?
            }
            Some(noise) => noise.cleaned,
            None => given.clone(),
        };
        let is_speckled = is_noisy && canvas.share() - given.share() < LARGEST_SPECKLE;

        let view = View::new(grid, self.tone, &mut canvas, given.mask());
        let search = Search::new(&view, &self.exemplars.witnesses());
        let class = search.matches[0].class;
        let expectation = Expectation::new(&view, &search, class).expect("the best match has it");
        let mut region =
            if is_swamped { None } else { Region::find(&expectation, Caution::RECOGNITION, None) };
        let covered = region.as_ref().map_or([0; _], |region| region.sighting.covered);
        let is_small = region.as_ref().is_some_and(|region| region.share < LARGEST_DEFECT);
        if (is_small || is_speckled) && has_twin(&search, class, region.as_ref()) {
            if is_speckled {
                return self.examine_picture(grid, given, None);
            }
            region = None;
        }

        let mut borrowed = 0.0;
        if region.is_some() || view.has_hidden() {
            borrowed = grid.share(&expectation.paint(region.as_ref(), &mut canvas).painted);
        }
        Ok(Examined { canvas, search: Some(search), covered, borrowed, is_swamped })
    }

    /// Whether what looks like noise in a picture is a texture that the basis holds.
    fn knows_grain(&self, given: &Canvas, noise: &Impulses) -> bool {
        self.has_grain && {
            let known = self.subspace.reconstruct(&self.subspace.project(&given.values).0);
            impulses::recurs(&given.values, &noise.cleaned.values, &known)
        }
    }

    fn judge<'a>(&'a self, canvas: &'a Canvas) -> Result<scattered::Judge<'a>> {
        Ok(scattered::Judge {
            subspace: &self.subspace,
            prior: self.prior()?,
            tone: self.tone,
            canvas,
        })
    }

    /// Fills the pixels that are set aside from the subspace.
    fn complete(&self, canvas: &mut Canvas) -> Result<()> {
        if canvas.mask().is_some() {
            canvas.fill_from(&self.subspace.complete(
                &canvas.values,
                &canvas.trusted(),
                self.prior()?,
            )?);
        }
        Ok(())
    }

    fn repair_row(&self, canvas: &mut Canvas) -> Result<()> {
        self.complete(canvas)?;
        if self.subspace.project(&canvas.values).1 > UNUSUAL_RESIDUAL * self.solution()?.variances.1
        {
            let exemplars = self.exemplars.coefficients(&vec![0.0; self.subspace.basis().rank()]);
            *canvas = self.judge(canvas)?.replace_outliers(&exemplars)?;
        }
        Ok(())
    }
}
