//! Text made small for an address or the browser's storage: zlib in unpadded URL-safe Base64.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

pub(crate) enum Unpacking {
    Damaged,
    TooLarge,
}

pub(crate) fn pack(text: &str) -> String {
    URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(text.as_bytes(), 6))
}

pub(crate) fn unpack(packed: &str, most_bytes: usize) -> Result<String, Unpacking> {
    let data = URL_SAFE_NO_PAD.decode(packed).map_err(|_| Unpacking::Damaged)?;
    let bytes = decompress_to_vec_zlib_with_limit(&data, most_bytes).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput => Unpacking::TooLarge,
        _ => Unpacking::Damaged,
    })?;
    String::from_utf8(bytes).map_err(|_| Unpacking::Damaged)
}
