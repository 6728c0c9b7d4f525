//! `offsetlab-packer UNPACKER MODULE` replaces a wasm module with the unpacker, holding that module compressed.

use lzma_rust2::{LzmaOptions, LzmaWriter};
use std::io::{Error, Result, Write};
use std::{env, fs};

const SECTION: &[u8] = b"packed";

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [unpacker, path] = arguments.as_slice() else { return Err(Error::other("expected UNPACKER MODULE")) };
    let content = [&leb128(SECTION.len()), SECTION, &compress(&fs::read(path)?)?].concat();
    let custom_section = [vec![0], leb128(content.len()), content].concat();
    fs::write(path, [fs::read(unpacker)?, custom_section].concat())
}

fn compress(module: &[u8]) -> Result<Vec<u8>> {
    // Nothing in wasm is aligned, so the bits for position are better spent on the byte before.
    let options = LzmaOptions { dict_size: 2 << 20, lc: 4, pb: 0, nice_len: 273, ..LzmaOptions::with_preset(9) };
    let mut writer = LzmaWriter::new_use_header(Vec::new(), &options, Some(module.len() as u64))?;
    writer.write_all(module)?;
    writer.finish()
}

fn leb128(number: usize) -> Vec<u8> {
    match number >> 7 {
        0 => vec![number as u8],
        rest => [vec![number as u8 | 0x80], leb128(rest)].concat(),
    }
}
