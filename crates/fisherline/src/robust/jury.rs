//! Decides what is painted out of a picture that is about to be learnt.

use super::twins::{LARGEST_SPECKLE, has_twin};
use crate::occlusion::{
    Canvas, Caution, Expectation, Grid, Region, Search, Sighting, Tone, UsualOccluder, View,
    Witness,
};

/// A lesson less like its class than this, where it is visible, is a new sight and is kept whole.
const LEAST_LIKENESS: f32 = 0.057;
/// On a plain background, a new view can pass for one large occluder. So where a region exceeds the
/// usual share by more than this, the rest of the image must have the excess as its score, up to a cap.
const SHARE_SLACK: f32 = 0.05;
const LARGEST_EXCESS: f32 = 0.12;
/// Unless occluders are usual, a lesson needs this profit for repair.
const PLAIN_PROFIT: f32 = 0.45;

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
    /// If occluders are usual, a weak case for one of their kind will do.
    pub usual: Option<UsualOccluder>,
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
        let mut canvas = denoised.unwrap_or(given).clone();
        let view = View::new(self.grid, self.tone, &mut canvas, given.mask());
        let is_speckled = denoised.is_some() && canvas.share() - given.share() < LARGEST_SPECKLE;
        if is_speckled && self.has_twin(&view, class, None) {
            return self.mend(given, None, class, earlier);
        }
        let (witness, sighting) = self.judge(&view, class, earlier, &mut canvas);
        Mended { canvas, witness: Some(witness), sighting, is_grainy: false }
    }

    /// Paints any occluder out of a view, and out of its canvas. Returns the result as a witness,
    /// and what was in front, even if that was left.
    fn judge(
        &self,
        view: &View,
        class: usize,
        earlier: &[Sighting],
        canvas: &mut Canvas,
    ) -> (Witness, Sighting) {
        let own: Vec<_> = self.witnesses.iter().copied().filter(|(of, _)| *of == class).collect();
        if own.is_empty() {
            return (view.unrepaired().clone(), Sighting::NOTHING);
        }
        let search = Search::new(view, &own);
        let expectation = Expectation::new(view, &search, class).expect("all witnesses have it");
        let region = Region::find(&expectation, Caution::LEARNING, self.usual);
        let sighting = region.as_ref().map_or(Sighting::NOTHING, |region| region.sighting.clone());
        let region = region.filter(|region| {
            let stays = earlier.iter().filter(|earlier| sighting.is_like(earlier)).count() >= 2;
            let is_new = search.visible_score(class, &sighting.covered) < LEAST_LIKENESS;
            let is_plain = self.usual.map_or(region.profit >= PLAIN_PROFIT, |usual| {
                let excess = (region.share - usual.share - SHARE_SLACK).min(LARGEST_EXCESS);
                search.score_left(&sighting.covered) >= excess
            });
            is_plain && !stays && !is_new && !self.has_twin(view, class, Some(region))
        });
        if region.is_some() || view.has_hidden() {
            (expectation.paint(region.as_ref(), canvas), sighting)
        } else {
            (view.unrepaired().clone(), sighting)
        }
    }

    fn has_twin(&self, view: &View, class: usize, region: Option<&Region>) -> bool {
        self.witnesses.iter().any(|(of, _)| *of != class)
            && has_twin(&Search::new(view, self.witnesses), class, region)
    }
}
