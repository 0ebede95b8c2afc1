//! Lists of numbers out of glTF's buffers.

use std::borrow::Cow;

use super::document::{Document, Location, item};
use crate::import::{MOST_TRIANGLES, MeshError, malformed};

/// Reads one number from the start of some bytes.
type Decode = fn(&[u8]) -> f64;

pub(super) fn read<const N: usize>(
    document: &Document,
    buffers: &[Cow<[u8]>],
    index: usize,
) -> Result<Vec<[f64; N]>, MeshError> {
    let accessor = item(&document.accessors, index, "accessor")?;
    if accessor.count > 3 * MOST_TRIANGLES {
        return Err(MeshError::TooLarge { most: MOST_TRIANGLES as u64, what: "triangles" });
    }
    let read = || {
        let mut elements = match accessor.location.buffer_view {
            Some(_) => elements_at(document, buffers, accessor.location, accessor.count)?,
            None => vec![[0.0; N]; accessor.count],
        };
        if let Some(sparse) = accessor.sparse.as_ref() {
            let Location { buffer_view, byte_offset, .. } = sparse.values;
            let values = Location { buffer_view, byte_offset, ..accessor.location };
            let places = elements_at::<1>(document, buffers, sparse.indices, sparse.count)?;
            for ([place], value) in places.into_iter().zip(elements_at(document, buffers, values, sparse.count)?) {
                *elements.get_mut(place as usize)? = value;
            }
        }
        Some(elements)
    };
    read().ok_or_else(|| malformed(format!("accessor {index} does not fit its buffer; is the file cut off?")))
}

fn elements_at<const N: usize>(
    document: &Document,
    buffers: &[Cow<[u8]>],
    location: Location,
    count: usize,
) -> Option<Vec<[f64; N]>> {
    let view = document.buffer_views.get(location.buffer_view?)?;
    let bytes =
        buffers.get(view.buffer)?.get(view.byte_offset..)?.get(..view.byte_length)?.get(location.byte_offset..)?;
    let (size, full_scale, decode): (usize, f64, Decode) = match location.component_type {
        5120 => (1, 127.0, |b| (b[0] as i8).into()),
        5121 => (1, 255.0, |b| b[0].into()),
        5122 => (2, 32767.0, |b| i16::from_le_bytes([b[0], b[1]]).into()),
        5123 => (2, 65535.0, |b| u16::from_le_bytes([b[0], b[1]]).into()),
        5125 => (4, 1.0, |b| u32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
        5126 => (4, 1.0, |b| f32::from_le_bytes([b[0], b[1], b[2], b[3]]).into()),
        _ => return None,
    };
    let scale = if location.normalized { full_scale } else { 1.0 };
    let stride = view.byte_stride.unwrap_or(0).max(N * size);
    let element = |index: usize| {
        let bytes = bytes.get(index.checked_mul(stride)?..)?.get(..N * size)?;
        Some(std::array::from_fn(|component| decode(&bytes[component * size..]) / scale))
    };
    (0..count).map(element).collect()
}
