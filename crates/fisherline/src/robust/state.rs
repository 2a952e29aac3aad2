//! The robust model as a saved state.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::calibration::Calibration;
use super::exemplars::{Exemplar, Exemplars};
use super::{REMEMBERED_SIGHTINGS, RobustLda, RobustSettings};
use crate::occlusion::{CELLS, Grid, Sighting, Tone, Witness};
use crate::preprocess::Frame;
use crate::state::State;
use crate::subspace::{Subspace, Summary};
use crate::{Classes, Error, Result};

#[derive(Serialize, Deserialize)]
struct Description {
    settings: RobustSettings,
    frame: Frame,
    tone: Tone,
    classes: Classes,
    subspace: Summary,
    pending: usize,
    has_grain: bool,
    exemplars: usize,
    rehearsals: u64,
}

impl RobustLda {
    /// All that the model needs to predict and to go on learning.
    pub fn to_state(&self) -> State {
        let mut state = State::new(&Description {
            settings: self.settings.clone(),
            frame: self.frame.clone(),
            tone: self.tone,
            classes: self.classes.clone(),
            subspace: self.subspace.summary(),
            pending: self.pending,
            has_grain: self.has_grain,
            exemplars: self.exemplars.len(),
            rehearsals: self.calibration.count,
        });
        self.subspace.put(&mut state);
        self.calibration.put(&mut state);
        put_exemplars(
            &mut state,
            &self.exemplars,
            self.subspace.basis().rank(),
            self.grid.as_ref(),
        );
        if self.grid.is_some() {
            let cells =
                self.sightings.iter().flatten().flat_map(|seen| [seen.covered, seen.brightness]);
            let shape = [self.classes.len(), REMEMBERED_SIGHTINGS, 2, CELLS];
            state.put("sightings", &shape, cells.flatten().collect());
        }
        state
    }

    /// Puts a model together again, checking all of the state.
    pub fn from_state(mut state: State) -> Result<Self> {
        let Description {
            settings,
            frame,
            tone,
            classes,
            subspace,
            pending,
            has_grain,
            exemplars,
            rehearsals,
        } = state.describe()?;
        settings.check()?;
        Error::check_state(!classes.is_empty(), "it has no classes")?;
        Error::check_state(pending < settings.truncate_every, "a truncation is overdue")?;
        Error::check_state(
            tone.black.is_finite() && (1e-7..1e20).contains(&tone.range),
            "its range of tones is empty",
        )?;
        let subspace =
            Subspace::take(&mut state, subspace, frame.shape().samples(), classes.len())?;
        let grid = settings.grid(&frame);

        let exemplars =
            take_exemplars(&mut state, exemplars, subspace.basis().rank(), grid.as_ref())?;
        let mut is_present = vec![false; classes.len()];
        for exemplar in exemplars.iter() {
            Error::check_state(exemplar.class < classes.len(), "an exemplar has no class")?;
            is_present[exemplar.class] = true;
        }
        Error::check_state(!is_present.contains(&false), "a class has no exemplar")?;

        let mut sightings = vec![[Sighting::NOTHING; _]; classes.len()];
        if grid.is_some() {
            let cells: Vec<u8> =
                state.take("sightings", &[classes.len(), REMEMBERED_SIGHTINGS, 2, CELLS])?;
            let pairs = cells.as_chunks::<CELLS>().0.as_chunks::<2>().0;
            for (sighting, &[covered, brightness]) in sightings.iter_mut().flatten().zip(pairs) {
                *sighting = Sighting { covered, brightness };
            }
        }
        let calibration = Calibration::take(&mut state, rehearsals)?;
        Ok(Self {
            settings,
            frame,
            tone,
            grid,
            classes,
            subspace,
            pending,
            has_grain,
            exemplars,
            sightings,
            calibration,
            solution: OnceLock::new(),
            prior: OnceLock::new(),
        })
    }
}

fn put_exemplars(state: &mut State, exemplars: &Exemplars, rank: usize, grid: Option<&Grid>) {
    let count = exemplars.len();
    let numbers = |of: fn(&Exemplar) -> usize| exemplars.iter().map(|one| of(one) as u32).collect();
    state.put::<u32>("exemplar_classes", &[count], numbers(|exemplar| exemplar.class));
    state.put::<u32>("exemplar_ranks", &[count], numbers(|exemplar| exemplar.coefficients.len()));
    state.put_matrix("exemplar_coefficients", exemplars.coefficients(&vec![0.0; rank]).as_ref());
    let Some(size) = grid.map(Grid::thumbnail) else { return };
    let witnesses = || exemplars.witnesses().into_iter().map(|(_, witness)| witness);
    let levels: Vec<&[u8]> = witnesses().map(|witness| &witness.levels[..]).collect();
    state.put("thumbnails", &[count, size.channels, size.height, size.width], levels.concat());
    state.put("thumbnail_steps", &[count], witnesses().map(|witness| witness.step).collect());
    state.put(
        "painted",
        &[count, CELLS],
        witnesses().flat_map(|witness| witness.painted).collect(),
    );
}

fn take_exemplars(
    state: &mut State,
    count: usize,
    rank: usize,
    grid: Option<&Grid>,
) -> Result<Exemplars> {
    let classes: Vec<u32> = state.take("exemplar_classes", &[count])?;
    let ranks: Vec<u32> = state.take("exemplar_ranks", &[count])?;
    Error::check_state(ranks.iter().all(|&own| own as usize <= rank), "an exemplar is too long")?;
    let coefficients: Vec<f64> = state.take("exemplar_coefficients", &[count, rank])?;
    let mut exemplars: Vec<Exemplar> = (0..count)
        .map(|index| Exemplar {
            class: classes[index] as usize,
            coefficients: coefficients[index * rank..][..ranks[index] as usize].to_vec(),
            witness: None,
        })
        .collect();

    if let Some(size) = grid.map(Grid::thumbnail) {
        let levels: Vec<u8> =
            state.take("thumbnails", &[count, size.channels, size.height, size.width])?;
        let steps: Vec<f32> = state.take("thumbnail_steps", &[count])?;
        Error::check_state(
            steps.iter().all(|step| (1e-6..10.0).contains(step)),
            "a thumbnail has no scale",
        )?;
        let painted: Vec<u8> = state.take("painted", &[count, CELLS])?;
        let parts = levels.chunks(size.samples()).zip(steps).zip(painted.as_chunks::<CELLS>().0);
        for (exemplar, ((levels, step), &painted)) in exemplars.iter_mut().zip(parts) {
            exemplar.witness = Some(Box::new(Witness::from_levels(levels.to_vec(), step, painted)));
        }
    }
    Ok(Exemplars(exemplars))
}
