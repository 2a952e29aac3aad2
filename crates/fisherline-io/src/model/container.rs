//! The bytes of a model file: a safetensors file whose metadata holds a version and a checksum.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Read, Write};

use bytemuck::Pod;
use crc32fast::Hasher;
use fisherline::preprocess::Frame;
use fisherline::state::{State, Tensor, Values};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};
use serde::{Deserialize, Serialize};

use super::{Model, ModelFile};
use crate::error::refuse;
use crate::{Cause, ColumnPlaces, Result, limits};

#[cfg(target_endian = "big")]
compile_error!("tensors are read and written in the machine's byte order, which must be little");

/// The version of the format that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 2;

/// The only metadata key, since several would be written in no fixed order.
const KEY: &str = "fisherline";
/// How the header of every version begins. The version number follows.
const OPENING: &[u8] = br#"{"__metadata__":{"fisherline":"{\"format\":"#;
/// What stands between the version number and the checksum.
const BEFORE_CHECKSUM: &[u8] = br#",\"checksum\":\""#;
/// What stands for the checksum while it is computed.
const BLANK_CHECKSUM: &str = "00000000";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Description {
    format: u32,
    checksum: String,
    kind: String,
    columns: Option<Vec<String>>,
    target: Option<String>,
    /// Since format 2.
    places: Option<ColumnPlaces>,
    frame: Option<Frame>,
    model: serde_json::Value,
}

fn raw(values: &Values) -> (Dtype, &[u8]) {
    match values {
        Values::U8(values) => (Dtype::U8, values),
        Values::U32(values) => (Dtype::U32, bytemuck::cast_slice(values)),
        Values::F32(values) => (Dtype::F32, bytemuck::cast_slice(values)),
        Values::F64(values) => (Dtype::F64, bytemuck::cast_slice(values)),
    }
}

pub(super) fn write(file: &ModelFile, output: &mut dyn Write) -> io::Result<()> {
    let ModelFile { model, columns, target, places, frame } = file;
    let State { description: own, tensors } = model.to_state();
    let description = Description {
        format: FORMAT_VERSION,
        checksum: BLANK_CHECKSUM.to_owned(),
        kind: model.kind().to_owned(),
        columns: columns.clone(),
        target: target.clone(),
        places: places.clone(),
        frame: frame.clone(),
        model: own,
    };

    // The widest types come first, so that every tensor is aligned.
    let mut tensors: Vec<_> = tensors.iter().collect();
    tensors.sort_by_key(|(_, tensor)| std::cmp::Reverse(raw(&tensor.values).0.bitsize()));
    let (mut index, mut data, mut end) = (Vec::new(), Vec::new(), 0);
    for (name, Tensor { shape, values }) in tensors {
        let (dtype, bytes) = raw(values);
        let data_offsets = (end, end + bytes.len());
        index.push((name.clone(), TensorInfo { dtype, shape: shape.clone(), data_offsets }));
        data.push(bytes);
        end = data_offsets.1;
    }

    let metadata = HashMap::from([(KEY.to_owned(), serde_json::to_string(&description)?)]);
    let metadata = Metadata::new(Some(metadata), index).map_err(io::Error::other)?;
    let mut header = serde_json::to_vec(&metadata)?;
    header.resize(header.len().next_multiple_of(8), b' ');
    if header.len() as u64 > limits::MODEL_HEADER_BYTES {
        return Err(io::Error::other("the labels and column names take more than 100 MB"));
    }

    let mut hasher = Hasher::new();
    hasher.update(&header);
    data.iter().for_each(|bytes| hasher.update(bytes));
    let field = checksum_field(&mut header).expect("the header was written just above");
    field.copy_from_slice(format!("{:08x}", hasher.finalize()).as_bytes());

    output.write_all(&(header.len() as u64).to_le_bytes())?;
    output.write_all(&header)?;
    data.iter().try_for_each(|bytes| output.write_all(bytes))
}

fn checksum_field(header: &mut [u8]) -> Option<&mut [u8]> {
    let start = memchr::memmem::find(header, BEFORE_CHECKSUM)? + BEFORE_CHECKSUM.len();
    header.get_mut(start..start + BLANK_CHECKSUM.len())
}

fn damaged(fault: impl ToString) -> Cause {
    fisherline::Error::Damaged(fault.to_string()).into()
}

/// Reads a file of `length` bytes. No size in it is believed before it is compared with that.
pub(super) fn read(mut input: impl Read, length: u64) -> Result<ModelFile, Cause> {
    let mut header = read_header(&mut input, length)?;
    let field = checksum_field(&mut header).ok_or_else(|| damaged("it has no checksum"))?;
    let recorded = field.to_vec();
    field.copy_from_slice(BLANK_CHECKSUM.as_bytes());
    let mut hasher = Hasher::new();
    hasher.update(&header);

    let metadata: Metadata = serde_json::from_slice(&header).map_err(damaged)?;
    let (expected, found) = (metadata.data_len() as u64, length - 8 - header.len() as u64);
    if expected > found {
        return Err(damaged(format!("it is cut short by {} bytes", expected - found)));
    } else if expected < found {
        return Err(damaged(format!("it has {} bytes too many", found - expected)));
    }

    let mut index: Vec<_> = metadata.tensors().into_iter().collect();
    index.sort_by_key(|(_, info)| info.data_offsets);
    let mut tensors = BTreeMap::new();
    for (name, info) in index {
        let bytes = info.data_offsets.1 - info.data_offsets.0;
        let values = match info.dtype {
            Dtype::U8 => Values::U8(read_values(&mut input, bytes, &mut hasher)?),
            Dtype::U32 => Values::U32(read_values(&mut input, bytes, &mut hasher)?),
            Dtype::F32 => Values::F32(read_values(&mut input, bytes, &mut hasher)?),
            Dtype::F64 => Values::F64(read_values(&mut input, bytes, &mut hasher)?),
            other => return Err(damaged(format!("it has a tensor of type {other}"))),
        };
        tensors.insert(name, Tensor { shape: info.shape.clone(), values });
    }
    if format!("{:08x}", hasher.finalize()).as_bytes() != recorded {
        return Err(damaged("its checksum does not match its contents"));
    }

    let text = metadata.metadata().as_ref().and_then(|entries| entries.get(KEY));
    let Description { kind, columns, target, places, frame, model, .. } =
        serde_json::from_str(text.map_or("", String::as_str)).map_err(damaged)?;
    let model = Model::from_state(&kind, State { description: model, tensors })?;
    Ok(ModelFile { model, columns, target, places, frame })
}

/// Reads the header, once its opening has shown a version that this release knows.
fn read_header(input: &mut impl Read, length: u64) -> Result<Vec<u8>, Cause> {
    let mut start = Vec::new();
    input.take(8 + OPENING.len() as u64 + 10).read_to_end(&mut start)?;
    let Some((size, opening)) = start.split_first_chunk::<8>() else {
        refuse!("it is not a fisherline model: it has only {length} bytes");
    };
    if OPENING.starts_with(opening) {
        return Err(damaged("it is cut short"));
    }
    let Some(rest) = opening.strip_prefix(OPENING) else {
        refuse!("it is not a fisherline model, or its start is damaged");
    };
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit());
    let version = digits.fold(0, |number, digit| number * 10 + u64::from(digit - b'0'));
    if version > FORMAT_VERSION.into() {
        refuse!(
            "the model has format {version}, which is newer than this fisherline reads \
             (up to {FORMAT_VERSION}); upgrade fisherline"
        );
    }

    let size = u64::from_le_bytes(*size);
    if version == 0 || !(opening.len() as u64..=limits::MODEL_HEADER_BYTES).contains(&size) {
        return Err(damaged("its header is impossible"));
    } else if size + 8 > length {
        return Err(damaged("it is cut short"));
    }
    let mut header = opening.to_vec();
    header.resize(size as usize, 0);
    input.read_exact(&mut header[opening.len()..])?;
    Ok(header)
}

fn read_values<T: Pod>(
    input: &mut impl Read,
    bytes: usize,
    hasher: &mut Hasher,
) -> io::Result<Vec<T>> {
    let mut values = bytemuck::try_zeroed_vec::<T>(bytes / size_of::<T>())
        .map_err(|()| io::ErrorKind::OutOfMemory)?;
    // In pieces, so that each is still in the cache when it is summed.
    for piece in bytemuck::cast_slice_mut::<T, u8>(&mut values).chunks_mut(1 << 18) {
        input.read_exact(piece)?;
        hasher.update(piece);
    }
    Ok(values)
}
