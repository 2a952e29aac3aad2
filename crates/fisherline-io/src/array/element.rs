//! The types of an array's elements, and their conversion.

use fisherline::Label;
use half::f16;
use npyz::{DType, Endianness, TypeChar};

use crate::Cause;
use crate::error::refuse;

/// How an element is stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Element {
    pub kind: TypeChar,
    pub bytes: usize,
    is_big_endian: bool,
}

impl Element {
    pub fn of(dtype: &DType) -> Result<Self, Cause> {
        let DType::Plain(plain) = dtype else {
            refuse!("arrays of records cannot be read; save a plain array of numbers");
        };
        let (kind, bytes) = (plain.type_char(), plain.num_bytes().unwrap_or(0));
        match (kind, bytes) {
            (TypeChar::Bool | TypeChar::Int | TypeChar::Uint, 1 | 2 | 4 | 8)
            | (TypeChar::Float, 2 | 4 | 8)
            | (TypeChar::UnicodeStr | TypeChar::ByteStr, 1..) => {
                Ok(Self { kind, bytes, is_big_endian: plain.endianness() == Endianness::Big })
            }
            (TypeChar::Object, _) => refuse!(
                "it holds pickled Python objects, which are never loaded; save labels with \
                 .astype(str) and features with .astype(float)"
            ),
            _ => refuse!("arrays of type {plain} cannot be read"),
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self.kind, TypeChar::UnicodeStr | TypeChar::ByteStr)
    }

    fn each<const BYTES: usize, T>(self, data: &[u8], read: impl Fn([u8; BYTES]) -> T) -> Vec<T> {
        let elements = data.as_chunks::<BYTES>().0.iter();
        match self.is_big_endian {
            false => elements.map(|&bytes| read(bytes)).collect(),
            true => elements
                .map(|bytes| read(std::array::from_fn(|at| bytes[BYTES - 1 - at])))
                .collect(),
        }
    }

    /// The elements in `data`, each passed through `convert`. They must not be text.
    pub fn numbers<T>(self, data: &[u8], convert: impl Fn(f64) -> T) -> Vec<T> {
        macro_rules! as_type {
            ($stored:ty) => {
                self.each(data, |bytes| convert(<$stored>::from_le_bytes(bytes) as f64))
            };
        }
        match (self.kind, self.bytes) {
            (TypeChar::Float, 2) => {
                self.each(data, |bytes| convert(f16::from_le_bytes(bytes).to_f64()))
            }
            (TypeChar::Float, 4) => as_type!(f32),
            (TypeChar::Float, _) => as_type!(f64),
            (TypeChar::Int, 1) => as_type!(i8),
            (TypeChar::Int, 2) => as_type!(i16),
            (TypeChar::Int, 4) => as_type!(i32),
            (TypeChar::Int, _) => as_type!(i64),
            (_, 1) => as_type!(u8),
            (_, 2) => as_type!(u16),
            (_, 4) => as_type!(u32),
            _ => as_type!(u64),
        }
    }

    /// The label in the bytes of one element.
    pub fn label(self, data: &[u8]) -> Result<Label, String> {
        let text = |text: &str| match text.trim_end_matches('\0') {
            "" => Err("the label is empty".to_owned()),
            text => Ok(Label::from(text)),
        };
        match (self.kind, self.bytes) {
            (TypeChar::ByteStr, _) => text(&String::from_utf8_lossy(data)),
            (TypeChar::UnicodeStr, _) => {
                let letter =
                    |bytes| char::from_u32(u32::from_le_bytes(bytes)).unwrap_or('\u{fffd}');
                text(&String::from_iter(self.each(data, letter)))
            }
            (TypeChar::Bool, _) => Ok(Label::Bool(data[0] != 0)),
            // Not by way of a float, which would merge large identifiers.
            (TypeChar::Int, 8) => Ok(Label::Integer(self.each(data, i64::from_le_bytes)[0])),
            (TypeChar::Uint, 8) => {
                let number = self.each(data, u64::from_le_bytes)[0];
                Ok(i64::try_from(number).map_or_else(|_| number.to_string().into(), Label::Integer))
            }
            _ => label_of_number(self.numbers(data, |number| number)[0]),
        }
    }
}

pub(super) fn label_of_number(number: f64) -> Result<Label, String> {
    if number.fract() == 0.0 && number.abs() < 1e15 {
        Ok(Label::Integer(number as i64))
    } else {
        Err(format!("{number} is no label, which must be a whole number or text"))
    }
}
