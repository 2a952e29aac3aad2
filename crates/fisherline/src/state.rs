//! A model taken apart into a description and named tensors, ready for a file.

use std::collections::BTreeMap;

use fisherline_linalg::{Mat, MatRef, Real};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Everything that a model needs to predict and to go on learning.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// Settings, labels and counts.
    pub description: serde_json::Value,
    /// The arrays of numbers.
    pub tensors: BTreeMap<String, Tensor>,
}

/// An array of numbers with the last index running fastest.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    /// The length of each dimension.
    pub shape: Vec<usize>,
    /// As many values as the product of `shape`.
    pub values: Values,
}

/// The values of a [`Tensor`].
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Bytes.
    U8(Vec<u8>),
    /// Counts and indices.
    U32(Vec<u32>),
    /// Single precision.
    F32(Vec<f32>),
    /// Double precision.
    F64(Vec<f64>),
}

/// A type that a [`Tensor`] can hold.
pub trait Element: Copy + Into<f64> {
    /// Puts the values in their variant.
    fn wrap(values: Vec<Self>) -> Values;
    /// The values, if they are of this type.
    fn unwrap(values: Values) -> Option<Vec<Self>>;
}

macro_rules! impl_element {
    ($element:ty, $variant:ident) => {
        impl Element for $element {
            fn wrap(values: Vec<Self>) -> Values {
                Values::$variant(values)
            }

            fn unwrap(values: Values) -> Option<Vec<Self>> {
                match values {
                    Values::$variant(values) => Some(values),
                    _ => None,
                }
            }
        }
    };
}

impl_element!(u8, U8);
impl_element!(u32, U32);
impl_element!(f32, F32);
impl_element!(f64, F64);

impl State {
    /// A state with a description and no tensors yet.
    pub fn new(description: &impl Serialize) -> Self {
        Self {
            description: serde_json::to_value(description).expect("descriptions are plain data"),
            tensors: BTreeMap::new(),
        }
    }

    /// Reads the description.
    pub fn describe<D: DeserializeOwned>(&self) -> Result<D> {
        D::deserialize(&self.description).map_err(|error| Error::Damaged(error.to_string()))
    }

    /// Adds a tensor.
    pub fn put<T: Element>(&mut self, name: &str, shape: &[usize], values: Vec<T>) {
        assert_eq!(shape.iter().product::<usize>(), values.len(), "{name}");
        let (shape, values) = (shape.to_vec(), T::wrap(values));
        self.tensors.insert(name.to_owned(), Tensor { shape, values });
    }

    /// Removes a tensor, which must have this type and shape, and finite values.
    pub fn take<T: Element>(&mut self, name: &str, shape: &[usize]) -> Result<Vec<T>> {
        let fault = |fault: &str| Error::Damaged(format!("the tensor `{name}` {fault}"));
        let tensor = self.tensors.remove(name).ok_or_else(|| fault("is missing"))?;
        let values = T::unwrap(tensor.values).ok_or_else(|| fault("has the wrong type"))?;
        let length = (shape.iter()).try_fold(1_usize, |length, &side| length.checked_mul(side));
        if tensor.shape != shape || length != Some(values.len()) {
            return Err(fault("has the wrong shape"));
        }
        let finite = |all: bool, &value: &T| all & value.into().is_finite();
        if !values.iter().fold(true, finite) {
            return Err(fault("is not finite"));
        }
        Ok(values)
    }

    /// Adds a matrix, column after column: a tensor of shape `[columns, rows]`.
    pub fn put_matrix<T: Element + Real>(&mut self, name: &str, matrix: MatRef<T>) {
        let mut values = Vec::with_capacity(matrix.nrows() * matrix.ncols());
        for column in matrix.col_iter() {
            values.extend(column.iter());
        }
        self.put::<T>(name, &[matrix.ncols(), matrix.nrows()], values);
    }

    /// Removes a matrix that [`put_matrix`](Self::put_matrix) added.
    pub fn take_matrix<T: Element + Real>(
        &mut self,
        name: &str,
        rows: usize,
        columns: usize,
    ) -> Result<Mat<T>> {
        let values = self.take::<T>(name, &[columns, rows])?;
        Ok(MatRef::from_column_major_slice(&values, rows, columns).to_owned())
    }
}
