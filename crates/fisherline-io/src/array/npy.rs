//! One array: its header, and its rows on request.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use fisherline::Targets;
use fisherline::linalg::MatRef;
use npyz::{NpyHeader, Order, WriterBuilder};

use super::element::Element;
use crate::error::refuse;
use crate::{Cause, Result, output};

/// Writes a matrix as a `.npy` file of 64-bit floats, replacing any file only once it is whole.
pub fn write_npy(path: impl AsRef<Path>, matrix: MatRef<f64>) -> Result<()> {
    output::write_with(path.as_ref(), |output| {
        let shape = [matrix.nrows() as u64, matrix.ncols() as u64];
        let mut writer = npyz::WriteOptions::<f64>::new()
            .default_dtype()
            .shape(&shape)
            .writer(output)
            .begin_nd()?;
        writer.extend(matrix.row_iter().flat_map(|row| row.iter().copied()))?;
        writer.finish()
    })
}

pub(super) fn damaged(fault: impl std::fmt::Display) -> Cause {
    format!("the array is damaged ({fault})").into()
}

#[derive(Debug)]
pub(super) struct Header {
    pub element: Element,
    /// At least one dimension, and none of length 0.
    pub shape: Vec<usize>,
    is_fortran: bool,
    /// The length of the header itself.
    pub bytes: u64,
}

impl Header {
    /// Reads the header of an array that has `length` bytes in all, and checks that they suffice.
    pub fn read(input: &mut impl Read, length: u64) -> Result<Self, Cause> {
        // npyz believes the stated length and parses any Python literal, so both are bounded first.
        let mut text = vec![0; 12];
        input.read_exact(&mut text).map_err(|_| damaged("it is cut short"))?;
        let bytes = match text[6..] {
            [1, _, low, high, ..] => 10 + usize::from(u16::from_le_bytes([low, high])),
            [_, _, low, high, 0, 0] => 12 + usize::from(u16::from_le_bytes([low, high])),
            _ => return Err(damaged("its header is too long")),
        };
        text.resize(bytes.max(12), 0);
        input.read_exact(&mut text[12..]).map_err(|_| damaged("it is cut short"))?;
        if text[10..].iter().filter(|byte| b"([{".contains(byte)).count() > 4 {
            refuse!("arrays of records cannot be read; save a plain array of numbers");
        }
        let numbers = text[10..].split(|byte| !byte.is_ascii_digit());
        if numbers.map(|digits| digits.len().saturating_sub(1)).sum::<usize>() > 15 {
            return Err(damaged("its shape is impossible"));
        }
        let header =
            NpyHeader::from_reader(&text[..]).map_err(|_| damaged("its header is unreadable"))?;

        let element = Element::of(&header.dtype())?;
        let needed = header
            .shape()
            .iter()
            .try_fold(element.bytes as u64, |all, &side| all.checked_mul(side));
        if needed == Some(0) || header.shape().is_empty() {
            refuse!("the array is empty");
        } else if needed.is_none_or(|needed| needed > length.saturating_sub(bytes as u64)) {
            return Err(damaged("it is cut short"));
        }
        let shape = header.shape().iter().map(|&side| side as usize).collect();
        Ok(Self {
            element,
            shape,
            is_fortran: header.order() == Order::Fortran,
            bytes: bytes as u64,
        })
    }

    /// The number of elements in a row, which is all that has one first index.
    pub fn row_length(&self) -> usize {
        self.shape[1..].iter().product()
    }

    pub fn data_bytes(&self) -> usize {
        self.shape[0] * self.row_length() * self.element.bytes
    }

    /// The shape as Python prints it.
    pub fn describe(&self) -> String {
        format!("({})", self.shape.iter().map(usize::to_string).collect::<Vec<_>>().join(", "))
    }
}

#[derive(Debug)]
enum Data {
    Memory(Vec<u8>),
    /// From this offset on.
    File(Mutex<File>, u64),
}

#[derive(Debug)]
pub(super) struct Array {
    pub header: Header,
    data: Data,
}

impl Array {
    /// An array whose data starts at `offset` and is read when it is needed.
    pub fn in_file(header: Header, mut file: File, offset: u64) -> Result<Self, Cause> {
        if header.is_fortran {
            file.seek(SeekFrom::Start(offset))?;
            return Self::in_memory(header, file);
        }
        Ok(Self { header, data: Data::File(file.into(), offset) })
    }

    /// Reads all the data now.
    pub fn in_memory(header: Header, input: impl Read) -> Result<Self, Cause> {
        let mut data = Vec::new();
        data.try_reserve_exact(header.data_bytes()).map_err(io::Error::from)?;
        input.take(header.data_bytes() as u64).read_to_end(&mut data).map_err(damaged)?;
        if data.len() < header.data_bytes() {
            return Err(damaged("it is cut short"));
        }
        Ok(Self { header, data: Data::Memory(data) })
    }

    pub fn len(&self) -> usize {
        self.header.shape[0]
    }

    /// The bytes of some rows, with the last index running fastest.
    pub fn rows(&self, rows: Range<usize>) -> io::Result<Cow<'_, [u8]>> {
        let row_bytes = self.header.row_length() * self.header.element.bytes;
        let bytes = rows.start * row_bytes..rows.end * row_bytes;
        Ok(match &self.data {
            Data::Memory(data) if self.header.is_fortran => self.gather(data, rows).into(),
            Data::Memory(data) => data[bytes].into(),
            Data::File(file, offset) => {
                let mut data = vec![0; bytes.len()];
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(offset + bytes.start as u64))?;
                file.read_exact(&mut data)?;
                data.into()
            }
        })
    }

    /// Rows of an array whose first index runs fastest.
    fn gather(&self, data: &[u8], rows: Range<usize>) -> Vec<u8> {
        let Header { shape, element: Element { bytes, .. }, .. } = &self.header;
        let (mut offsets, mut stride) = (vec![0], shape[0]);
        for &side in &shape[1..] {
            let along = |&offset: &usize| (0..side).map(move |index| offset + index * stride);
            offsets = offsets.iter().flat_map(along).collect();
            stride *= side;
        }
        let mut gathered = Vec::with_capacity(rows.len() * offsets.len() * bytes);
        for row in rows {
            for offset in &offsets {
                match (&data[(row + offset) * bytes..], bytes) {
                    // Copies of a constant length need no call.
                    (from, 4) => gathered.extend_from_slice(&from[..4]),
                    (from, 8) => gathered.extend_from_slice(&from[..8]),
                    (from, _) => gathered.extend_from_slice(&from[..*bytes]),
                }
            }
        }
        gathered
    }

    /// The elements of some rows of a vector called `name`, as labels.
    pub fn labels(&self, name: &str, rows: Range<usize>) -> Result<Targets, Cause> {
        let data = self.rows(rows.clone())?;
        let (mut targets, mut code_of_element) = (Targets::default(), HashMap::new());
        for (row, element) in rows.zip(data.chunks_exact(self.header.element.bytes)) {
            if let Some(&code) = code_of_element.get(element) {
                targets.codes.push(code);
                continue;
            }
            let label = self.header.element.label(element);
            targets.push(&label.map_err(|fault| format!("{name}[{row}]: {fault}"))?);
            code_of_element.insert(element, targets.codes[targets.codes.len() - 1]);
        }
        Ok(targets)
    }
}
