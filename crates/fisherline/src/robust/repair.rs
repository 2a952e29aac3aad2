//! Decides what is painted out of an image, in learning and in recognition.

use super::{Repair, RobustLda};
use crate::Result;
use crate::occlusion::impulses::{self, Impulses};
use crate::occlusion::{
    CELLS, Canvas, Caution, Expectation, Grid, Region, Search, Sighting, Tone, View, Witness,
    scattered,
};

/// Two classes are twins in an image if the visible part of it is this like the second, as a share
/// of its likeness to the first and outright. What is in front may then be what tells them apart.
const TWIN_SHARE: f32 = 0.92;
const TWIN_LIKENESS: f32 = 0.3;
/// If what is in front is larger than a defect, they must be this alike.
const CLOSE_TWIN_LIKENESS: f32 = 0.6;
/// Between twins, recognition takes anything smaller than this for a defect.
const LARGEST_DEFECT: f32 = 0.12;
/// Between twins, scattered noise below this share is taken for a defect.
const LARGEST_SPECKLE: f64 = 0.03;
/// A lesson less like its class than this, where it is visible, is a new sight and is kept whole.
const LEAST_LIKENESS: f32 = 0.2;
/// A row is searched for outliers if it is this many times as far from the subspace, in squares, as
/// the rows learnt.
const UNUSUAL_RESIDUAL: f64 = 4.0;

/// An image ready to be learnt.
pub(super) struct Mended {
    pub canvas: Canvas,
    pub witness: Option<Witness>,
    /// The occluder found, whether or not it was painted out.
    pub sighting: Sighting,
    /// Whether it keeps a grain that looks like noise.
    pub is_grainy: bool,
}

/// The earlier images against which a lesson is judged.
pub(super) struct Jury<'a> {
    pub grid: &'a Grid,
    pub tone: Tone,
    pub witnesses: &'a [(usize, &'a Witness)],
}

/// Whether a class other than `class` is its twin in this image.
fn has_twin(search: &Search, class: usize, region: Option<&Region>) -> bool {
    let covered = region.map_or(&[0; CELLS], |region| &region.sighting.covered);
    let Some(rival) = search.matches.iter().find(|found| found.class != class) else {
        return false;
    };
    let [own, rival] = [class, rival.class].map(|class| search.visible_score(class, covered));
    let is_large = region.is_some_and(|region| region.share >= LARGEST_DEFECT);
    rival >= if is_large { CLOSE_TWIN_LIKENESS } else { TWIN_LIKENESS }.max(TWIN_SHARE * own)
}

impl Mended {
    /// An image that needs no more repair.
    pub fn as_it_is(mut canvas: Canvas, grid: Option<&Grid>, tone: Tone) -> Self {
        let witness =
            grid.map(|grid| View::new(grid, tone, &mut canvas, None).unrepaired().clone());
        Self { canvas, witness, sighting: Sighting::NOTHING, is_grainy: false }
    }
}

impl Jury<'_> {
    /// Repairs an image of `class`. `denoised` is the same without its scattered noise, if it has
    /// any, and `earlier` is what the class's latest lessons had in front.
    pub fn mend(
        &self,
        given: &Canvas,
        denoised: Option<&Canvas>,
        class: usize,
        earlier: &[Sighting],
    ) -> Mended {
        let own: Vec<_> = self.witnesses.iter().copied().filter(|(of, _)| *of == class).collect();
        let mut canvas = denoised.unwrap_or(given).clone();
        let view = View::new(self.grid, self.tone, &mut canvas, given.mask());
        let search = (!own.is_empty()).then(|| Search::new(&view, &own));
        let expectation = search.as_ref().and_then(|search| Expectation::new(&view, search, class));
        let mut region = expectation.as_ref().and_then(|of| Region::find(of, Caution::learning()));

        let sighting = region.as_ref().map_or(Sighting::NOTHING, |region| region.sighting.clone());
        let stays = earlier.iter().filter(|earlier| sighting.is_like(earlier)).count() >= 2;
        let is_new =
            |search: &Search| search.visible_score(class, &sighting.covered) < LEAST_LIKENESS;
        if stays || search.as_ref().is_some_and(is_new) {
            region = None;
        }
        let is_speckled = denoised.is_some() && canvas.share() - given.share() < LARGEST_SPECKLE;
        if (region.is_some() || is_speckled)
            && own.len() < self.witnesses.len()
            && has_twin(&Search::new(&view, self.witnesses), class, region.as_ref())
        {
            if is_speckled {
                return self.mend(given, None, class, earlier);
            }
            region = None;
        }

        let witness = match expectation {
            Some(expectation) if region.is_some() || view.has_hidden() => {
                expectation.paint(region.as_ref(), &mut canvas)
            }
            _ => view.unrepaired().clone(),
        };
        Mended { canvas, witness: Some(witness), sighting, is_grainy: false }
    }
}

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
            let jury = Jury { grid, tone: self.tone, witnesses: &self.exemplars.witnesses() };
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
    pub(super) fn examine<'a>(
        &self,
        given: &Canvas,
        witnesses: &[(usize, &'a Witness)],
    ) -> Result<Examined<'a>> {
        if let (Repair::Auto, Some(grid)) = (&self.settings.repair, &self.grid) {
            let noise = impulses::find(self.frame.shape(), self.tone, given);
            let noise = noise.filter(|noise| !self.knows_grain(given, noise));
            return self.examine_picture(grid, given, noise, witnesses);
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
            Search::new(&view, witnesses)
        });
        Ok(Examined { canvas, search, covered: [0; _], borrowed: 0.0, is_swamped: false })
    }

    fn examine_picture<'a>(
        &self,
        grid: &Grid,
        given: &Canvas,
        noise: Option<Impulses>,
        witnesses: &[(usize, &'a Witness)],
    ) -> Result<Examined<'a>> {
        let is_noisy = noise.is_some();
        let is_swamped = noise.as_ref().is_some_and(|noise| noise.is_swamped);
        let mut canvas = match noise {
            Some(noise) if is_swamped => self.judge(given)?.denoise(self.frame.shape(), noise)?,
            Some(noise) => noise.cleaned,
            None => given.clone(),
        };
        let is_speckled = is_noisy && canvas.share() - given.share() < LARGEST_SPECKLE;

        let view = View::new(grid, self.tone, &mut canvas, given.mask());
        let search = Search::new(&view, witnesses);
        let class = search.matches[0].class;
        let expectation = Expectation::new(&view, &search, class).expect("the best match has it");
        let mut region = Region::find(&expectation, Caution::recognition());
        let covered = region.as_ref().map_or([0; _], |region| region.sighting.covered);
        let is_small = region.as_ref().is_some_and(|region| region.share < LARGEST_DEFECT);
        if (is_small || is_speckled) && has_twin(&search, class, region.as_ref()) {
            if is_speckled {
                return self.examine_picture(grid, given, None, witnesses);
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
