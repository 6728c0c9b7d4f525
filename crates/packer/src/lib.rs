//! The small wasm module that carries the page's own in a custom section. `offset-lab.js` copies that section to
//! [`reserve`] and calls [`unpack`].

use lzma_rust2::LzmaReader;
use std::cell::RefCell;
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
    let (packed, mut module) = (BYTES.take(), Vec::new());
    let reader = LzmaReader::new_mem_limit(packed.as_slice(), u32::MAX, None);
    let length = reader.and_then(|mut reader| reader.read_to_end(&mut module)).unwrap_or(0);
    BYTES.set(module);
    length
}

#[unsafe(no_mangle)]
pub extern "C" fn address() -> *mut u8 {
    BYTES.with_borrow_mut(|bytes| bytes.as_mut_ptr())
}
