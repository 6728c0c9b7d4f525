//! The text of a file that was opened or fetched.

use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use web_sys::Blob;

/// Reads UTF-8, or UTF-16 after a byte order mark.
pub async fn read_text(file: &Blob, most_bytes: usize) -> Result<String, Message> {
    if file.size() > most_bytes as f64 {
        return Err(msg!("error.too_large", megabytes = most_bytes >> 20));
    }
    // A slice has no media type, so a server's default charset cannot overrule UTF-8.
    let bytes = gloo_file::Blob::from(file.clone()).slice(0, file.size() as u64);
    gloo_file::futures::read_as_text(&bytes).await.map_err(|_| msg!("notice.unreadable"))
}
