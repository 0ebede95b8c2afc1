//! Files into bytes, and bytes into text.

use std::borrow::Cow;
use std::io;
use std::path::Path;

/// `None` if the file is longer than `most_bytes`.
pub(crate) fn read_at_most(path: &Path, most_bytes: u64) -> io::Result<Option<Vec<u8>>> {
    let metadata = std::fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    (metadata.len() <= most_bytes).then(|| std::fs::read(path)).transpose()
}

pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
