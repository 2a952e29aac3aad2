//! NumPy arrays borrowed as tables and images, and results handed back as arrays.

use fisherline::linalg::{MatRef, Real};
use fisherline::{Image, Samples, Shape};
use numpy::ndarray::{Array, IxDyn};
use numpy::{
    Element, IntoPyArray, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArray3,
    PyReadonlyArray4, PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use crate::error::{Raised, Result};

/// A table of either precision, with any strides. [`with_rows!`] opens it.
pub enum Rows<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

// A derived conversion builds an exception for each variant that fails, which takes microseconds.
impl<'py> FromPyObject<'_, 'py> for Rows<'py> {
    type Error = PyErr;

    fn extract(table: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(match table.extract() {
            Ok(array) => Self::Double(array),
            Err(_) => Self::Single(table.extract()?),
        })
    }
}

/// Evaluates `$body` with `$view` as a `MatRef<f64>` or a `MatRef<f32>`.
macro_rules! with_rows {
    ($rows:expr, |$view:ident| $body:expr) => {
        match &$rows {
            $crate::arrays::Rows::Double(array) => {
                let $view = $crate::arrays::view(array)?;
                $body
            }
            $crate::arrays::Rows::Single(array) => {
                let $view = $crate::arrays::view(array)?;
                $body
            }
        }
    };
}
pub(crate) use with_rows;

/// The array's own memory as a matrix.
pub fn view<'a, T: Element + Real>(array: &'a PyReadonlyArray2<T>) -> Result<MatRef<'a, T>> {
    let (shape, size) = (array.shape(), size_of::<T>() as isize);
    let stride = |axis: usize| if shape[axis] > 1 { array.strides()[axis] } else { size };
    if !array.data().is_aligned() || stride(0) % size != 0 || stride(1) % size != 0 {
        return Err(Raised::value("the array is not aligned in memory"));
    }
    // SAFETY: these are the array's own shape and strides, and the borrow keeps it alive.
    Ok(unsafe {
        MatRef::from_raw_parts(array.data(), shape[0], shape[1], stride(0) / size, stride(1) / size)
    })
}

/// Sample weights, if there are any.
pub fn weights<'a>(array: &'a Option<PyReadonlyArray1<f64>>) -> Result<Option<&'a [f64]>> {
    array.as_ref().map(|array| array.as_slice().map_err(Raised::value)).transpose()
}

/// Images of one size: count × height × width × channels, in C order.
#[derive(FromPyObject)]
enum Stack<'py> {
    Bytes(PyReadonlyArray4<'py, u8>),
    Words(PyReadonlyArray4<'py, u16>),
    Floats(PyReadonlyArray4<'py, f32>),
}

/// Stacks of images, and for each its masks or none: what `_inputs.as_pictures` makes.
#[derive(FromPyObject)]
pub struct Pictures<'py>(Vec<Stack<'py>>, Vec<Option<PyReadonlyArray3<'py, bool>>>);

impl Pictures<'_> {
    /// Every image, borrowed.
    pub fn images(&self) -> Result<Vec<Image<'_>>> {
        fn split<'a, T: Element>(stack: &'a PyReadonlyArray4<T>) -> Result<Vec<Image<'a>>>
        where
            &'a [T]: Into<Samples<'a>>,
        {
            let &[_, height, width, channels] = stack.shape() else {
                unreachable!("it has four axes")
            };
            let shape = Shape { width, height, channels };
            let values = in_c_order(stack.is_c_contiguous(), stack.as_slice().ok())?;
            values.chunks(shape.samples().max(1)).map(|one| Ok(Image::new(shape, one)?)).collect()
        }
        let mut all = Vec::new();
        for (stack, masks) in self.0.iter().zip(&self.1) {
            let images = match stack {
                Stack::Bytes(stack) => split(stack),
                Stack::Words(stack) => split(stack),
                Stack::Floats(stack) => split(stack),
            }?;
            let Some(masks) = masks else {
                all.extend(images);
                continue;
            };
            let mut masks = in_c_order(masks.is_c_contiguous(), masks.as_slice().ok())?;
            for image in images {
                let mask = masks.split_off(..image.shape().pixels()).unwrap_or_default();
                all.push(image.with_missing(mask)?);
            }
        }
        Ok(all)
    }
}

fn in_c_order<T>(is_so: bool, values: Option<&[T]>) -> Result<&[T]> {
    values.filter(|_| is_so).ok_or_else(|| Raised::value("the images are not in C order"))
}

/// Hands `values`, with the last index running fastest, to NumPy without a copy.
pub fn to_array<'py, T: Element>(
    py: Python<'py>,
    shape: &[usize],
    values: Vec<T>,
) -> Bound<'py, PyAny> {
    let array = Array::from_shape_vec(IxDyn(shape), values).expect("the values fill the shape");
    array.into_pyarray(py).into_any()
}

/// A copy of a matrix.
pub fn matrix_to_array<'py>(py: Python<'py>, matrix: MatRef<f64>) -> Bound<'py, PyAny> {
    let values = matrix.row_iter().flat_map(|row| row.iter().copied()).collect();
    to_array(py, &[matrix.nrows(), matrix.ncols()], values)
}

/// A copy of an image: height × width × channels.
pub fn image_to_array<'py>(py: Python<'py>, image: &Image) -> Bound<'py, PyAny> {
    let Shape { width, height, channels } = image.shape();
    let shape = [height, width, channels];
    match image.samples() {
        Samples::U8(values) => to_array(py, &shape, values.to_vec()),
        Samples::U16(values) => to_array(py, &shape, values.to_vec()),
        Samples::F32(values) => to_array(py, &shape, values.to_vec()),
    }
}

/// Class numbers, in the type that NumPy indexes with.
pub fn indices_to_array(py: Python, indices: Vec<usize>) -> Bound<PyAny> {
    let indices: Vec<isize> = indices.into_iter().map(|index| index as isize).collect();
    indices.into_pyarray(py).into_any()
}
