//! The web build, which is part of the binary.

use std::borrow::Cow;

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

#[derive(rust_embed::Embed)]
#[folder = "$OUT_DIR/page"]
struct Build;

/// Each file's path and bytes.
pub fn files() -> impl Iterator<Item = (Cow<'static, str>, Cow<'static, [u8]>)> {
    Build::iter().filter_map(|path| Build::get(&path).map(|file| (path, file.data)))
}

pub(crate) fn file(path: &str) -> Response {
    match Build::get(path) {
        Some(file) => ([(header::CONTENT_TYPE, file.metadata.mimetype().to_owned())], file.data).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

pub(crate) async fn asset(uri: Uri) -> Response {
    file(uri.path().trim_start_matches('/'))
}
