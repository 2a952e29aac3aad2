//! Finding the arrays in an `.npz` archive, or the one in an `.npy` file.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use npyz::TypeChar;
use zip::{CompressionMethod, ZipArchive};

use super::npy::{Array, Header, damaged};
use crate::error::{listed, quoted, refuse};
use crate::signature::Signature;
use crate::{Cause, InputKind, limits};

type Archive = ZipArchive<BufReader<File>>;

/// Whether `path` is an `.npy` file or a zip archive of them. A pipe is left unread.
pub(crate) fn is_array_file(path: &Path) -> io::Result<bool> {
    let signature = path.is_file().then(|| Signature::of_file(path)).transpose()?;
    Ok(match signature {
        Some(Signature::Npy) => true,
        Some(Signature::Zip) => Archive::new(BufReader::new(File::open(path)?))
            .is_ok_and(|archive| !array_names(&archive).is_empty()),
        _ => false,
    })
}

fn array_names(archive: &Archive) -> Vec<String> {
    archive
        .file_names()
        .filter_map(|name| Some(name.ok()?.strip_suffix(".npy")?.to_owned()))
        .collect()
}

pub(crate) struct Arrays {
    path: PathBuf,
    /// `None` for an `.npy` file.
    archive: Option<Archive>,
    names: Vec<String>,
}

impl Arrays {
    pub fn open(path: &Path) -> Result<Self, Cause> {
        let archive = match Signature::of_file(path)? {
            Signature::Npy => None,
            _ => Some(Archive::new(BufReader::new(File::open(path)?)).map_err(damaged)?),
        };
        let names = archive.as_ref().map(array_names).unwrap_or_default();
        Ok(Self { path: path.to_owned(), archive, names })
    }

    /// Whether the samples look like pictures, from their header alone.
    pub fn kind(mut self) -> Result<InputKind, Cause> {
        let name = self.samples_name()?;
        let header = match &mut self.archive {
            None => self.file_header()?.0,
            Some(archive) => {
                let mut part = archive.by_name(&format!("{name}.npy")).map_err(damaged)?;
                let length = part.size();
                Header::read(&mut part, length)?
            }
        };
        Ok(match (&header.shape[..], header.element.kind) {
            ([_, _, _] | [_, _, _, 1 | 3], TypeChar::Float) => InputKind::FloatImageArray,
            ([_, _, _] | [_, _, _, 1 | 3], _) => InputKind::ImageArray,
            _ => InputKind::Table,
        })
    }

    /// Whether there are no arrays besides the samples.
    pub(super) fn is_single(&self) -> bool {
        self.names.len() <= 1
    }

    fn find(&self, wanted: &str) -> Result<String, Cause> {
        let exact = self.names.iter().find(|&name| name == wanted);
        match exact.or_else(|| self.names.iter().find(|name| name.eq_ignore_ascii_case(wanted))) {
            Some(name) => Ok(name.clone()),
            None if self.archive.is_none() => refuse!(
                "an .npy file has no array {}; save an .npz archive with `X` and that array",
                quoted(wanted)
            ),
            None => refuse!(
                "there is no array {}; the archive has {}",
                quoted(wanted),
                listed(self.names.iter().map(|name| quoted(name)))
            ),
        }
    }

    fn samples_name(&self) -> Result<String, Cause> {
        if self.is_single() { Ok(self.names.concat()) } else { self.find("X") }
    }

    /// The array `X`, or the only one.
    pub(super) fn samples(&mut self) -> Result<Array, Cause> {
        let samples = self.read(&self.samples_name()?)?;
        if samples.header.element.is_text() {
            refuse!("the samples are text, and only numbers can be learnt from");
        }
        Ok(samples)
    }

    /// An array with one element for each of `count` samples.
    pub(super) fn vector(&mut self, name: &str, count: usize) -> Result<Array, Cause> {
        let vector = self.read(&self.find(name)?)?;
        if vector.len() != count || vector.header.row_length() != 1 {
            let shape = vector.header.describe();
            refuse!(
                "{} has shape {shape}, but needs one value for each of {count} samples",
                quoted(name)
            );
        }
        Ok(vector)
    }

    fn file_header(&self) -> Result<(Header, File), Cause> {
        let mut file = File::open(&self.path)?;
        let length = file.metadata()?.len();
        Ok((Header::read(&mut file, length)?, file))
    }

    fn read(&mut self, name: &str) -> Result<Array, Cause> {
        let Some(archive) = &mut self.archive else {
            let (header, file) = self.file_header()?;
            let offset = header.bytes;
            return Array::in_file(header, file, offset);
        };
        let mut part = archive.by_name(&format!("{name}.npy")).map_err(damaged)?;
        let stored_at =
            part.data_start().filter(|_| part.compression() == CompressionMethod::Stored);
        let length = part.size();
        if stored_at.is_none() && length > limits::UNPACKED_ARRAY_BYTES {
            refuse!(
                "{} unpacks to more than the limit of {} GiB; save it with numpy.savez, uncompressed",
                quoted(name),
                limits::UNPACKED_ARRAY_BYTES >> 30
            );
        }
        let header = Header::read(&mut part, length)
            .map_err(|cause| format!("{}: {cause}", quoted(name)))?;
        let (start, rest) = (header.bytes, length - header.bytes);
        let (array, unread) = match stored_at {
            Some(at) => (Array::in_file(header, File::open(&self.path)?, at + start)?, rest),
            None => {
                let unread = rest - header.data_bytes() as u64;
                (Array::in_memory(header, &mut part)?, unread)
            }
        };
        // The archive's checksum is compared when a part is read to its end.
        let mut remainder = BufReader::with_capacity(1 << 18, part.take(unread + 1));
        if io::copy(&mut remainder, &mut io::sink()).map_err(damaged)? != unread {
            return Err(damaged("it has another size than the archive states"));
        }
        Ok(array)
    }
}
