//! The small wasm module that carries the page's own in a custom section. `offset-lab.js` copies that section to
//! [`reserve`] and calls [`unpack`].

use lzma_rust2::LzmaReader;
#[cfg(target_family = "wasm")]
use lzma_rust2::Read;
use std::cell::RefCell;
#[cfg(not(target_family = "wasm"))]
use std::io::Read;

thread_local! {
    static BYTES: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    BYTES.set(vec![0; length]);
    address()
}

/// Replaces the bytes with what they unpack to, and returns its length, or 0 if they are damaged.
#[unsafe(no_mangle)]
pub extern "C" fn unpack() -> usize {
    BYTES.set(decompress(&BYTES.take()).unwrap_or_default());
    BYTES.with_borrow(Vec::len)
}

fn decompress(packed: &[u8]) -> Option<Vec<u8>> {
    // In the header, the length follows the coder's properties and the dictionary's size.
    let mut module = vec![0; u32::from_le_bytes(*packed.get(5..)?.first_chunk()?) as usize];
    LzmaReader::new_mem_limit(packed, u32::MAX, None).ok()?.read_exact(&mut module).ok()?;
    Some(module)
}

#[unsafe(no_mangle)]
pub extern "C" fn address() -> *mut u8 {
    BYTES.with_borrow_mut(|bytes| bytes.as_mut_ptr())
}
