//! A file's bytes as text.

use super::ScenarioError;
use crate::msg;

/// Reads UTF-8, or the UTF-16 that PowerShell and Notepad write, without its byte order mark.
pub fn decode(bytes: &[u8]) -> Result<String, ScenarioError> {
    let utf16 = |body: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = body.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16(&units).map_err(|_| ScenarioError::new(None, msg!("error.encoding")))
    };
    match bytes {
        [0xff, 0xfe, body @ ..] => utf16(body, u16::from_le_bytes),
        [0xfe, 0xff, body @ ..] => utf16(body, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, body @ ..] | body => str::from_utf8(body).map(String::from).map_err(|error| {
            let line = 1 + body[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
            ScenarioError::new(Some(line), msg!("error.encoding"))
        }),
    }
}
