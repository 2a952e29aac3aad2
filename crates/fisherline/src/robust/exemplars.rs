//! A bounded set of the images learnt, spread over each class's appearances.

use fisherline_linalg::{Mat, multiply, vector};

use crate::discriminant::Discriminant;
use crate::occlusion::Witness;
use crate::subspace::Rotation;

/// How many exemplars are tried, the newest among them, when one has to go.
const CANDIDATES: usize = 4;

/// An image as the model keeps it.
#[derive(Clone, Debug)]
pub(super) struct Exemplar {
    pub class: usize,
    /// Vectors that the basis has gained since count as 0.
    pub coefficients: Vec<f64>,
    pub witness: Option<Box<Witness>>,
}

/// From the oldest to the newest.
#[derive(Clone, Debug, Default)]
pub(super) struct Exemplars(pub Vec<Exemplar>);

impl std::ops::Deref for Exemplars {
    type Target = [Exemplar];

    fn deref(&self) -> &[Exemplar] {
        &self.0
    }
}

impl Exemplars {
    pub fn witnesses(&self) -> Vec<(usize, &Witness)> {
        self.iter().filter_map(|one| Some((one.class, one.witness.as_deref()?))).collect()
    }

    /// rank × exemplars, less `origin`.
    pub fn coefficients(&self, origin: &[f64]) -> Mat<f64> {
        let mut matrix = Mat::zeros(origin.len(), self.len());
        for (index, exemplar) in self.iter().enumerate() {
            let column = matrix.col_as_slice_mut(index);
            column[..exemplar.coefficients.len()].copy_from_slice(&exemplar.coefficients);
            column.iter_mut().zip(origin).for_each(|(value, origin)| *value -= origin);
        }
        matrix
    }

    /// axes × exemplars
    pub fn coordinates(&self, discriminant: &Discriminant) -> Mat<f64> {
        multiply(discriminant.axes.transpose(), self.coefficients(&discriminant.mean).as_ref())
    }

    pub fn rotate(&mut self, rotation: &Rotation) {
        let rotated =
            multiply(rotation.map.transpose(), self.coefficients(&rotation.shift).as_ref());
        for (index, exemplar) in self.0.iter_mut().enumerate() {
            exemplar.coefficients.clear();
            exemplar.coefficients.extend(rotated.col_as_slice(index));
        }
    }

    /// Drops exemplars of the largest class until `budget` are left: of a close pair, on the first
    /// `principal` coefficients, the newer. Dropping the older would let a slowly turning object
    /// erase its own trail. `turn` changes which pairs are looked at.
    pub fn thin(&mut self, budget: usize, classes: usize, principal: usize, turn: usize) {
        while self.len() > budget {
            let mut counts = vec![0; classes];
            self.iter().for_each(|exemplar| counts[exemplar.class] += 1);
            let largest = self.iter().map(|one| one.class).max_by_key(|&class| counts[class]);
            let members: Vec<usize> =
                (0..self.len()).filter(|&index| Some(self[index].class) == largest).collect();

            let distance = |left: usize, right: usize| {
                let (left, right) = (&self[left].coefficients, &self[right].coefficients);
                let length = principal.min(left.len()).min(right.len());
                vector::sum_pairs(&left[..length], &right[..length], |a, b| (a - b) * (a - b))
            };
            let start = (turn + self.len()) * (CANDIDATES - 1);
            let others = (1..CANDIDATES).map(|step| members[(start + step) % members.len()]);
            let pairs = others.chain(members.last().copied()).flat_map(|candidate| {
                let partners = members.iter().filter(move |&&partner| partner != candidate);
                partners.map(move |&partner| (distance(candidate, partner), candidate.max(partner)))
            });
            let closest = pairs.min_by(|left, right| left.0.total_cmp(&right.0));
            self.0.remove(closest.expect("the budget allows one exemplar a class").1);
        }
    }

    pub fn forget(&mut self, class: usize) {
        self.0.retain(|exemplar| exemplar.class != class);
        self.0.iter_mut().filter(|one| one.class > class).for_each(|one| one.class -= 1);
    }
}
