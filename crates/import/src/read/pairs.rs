//! Keys and values on a line of a properties file or a log.

/// The key and value of a line in a properties or `.env` file.
pub(super) fn property(text: &str) -> Option<(&str, &str)> {
    let text = text.trim();
    let text = ["export ", "ENV ", "set ", "$env:", "- ", "• "]
        .iter()
        .find_map(|word| text.strip_prefix(word))
        .unwrap_or(text);
    // Quarkus writes `%dev,test.` before a key, and quotes a channel's name if it has dots.
    let has_profile = text.starts_with('%');
    let is_channel = text.contains("incoming.\"");
    let is_key = |c: char| {
        c.is_ascii_alphanumeric()
            || "._-[]".contains(c)
            || (has_profile && "%,".contains(c))
            || (is_channel && c == '"')
    };
    let (key, rest) = text.split_at(text.find(|c| !is_key(c)).unwrap_or(text.len()));
    if !key.trim_start_matches('%').starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    match rest.trim_start().strip_prefix(['=', ':']) {
        Some(value) if key.contains(['.', '_', '-']) || rest.trim_start().starts_with('=') => Some((key, value.trim())),
        // A space alone parts them too, but so it does the words of a sentence.
        None if key.trim_end_matches('.').contains('.') && rest.starts_with([' ', '\t']) => {
            let value = rest.trim();
            (!value.split(" #").next()?.trim().replace(", ", ",").contains(' ')).then_some((key, value))
        }
        _ => None,
    }
}

/// A line of a properties file with its escapes undone. Java writes a character as one or two UTF-16 units.
pub(super) fn unescaped(text: &str) -> String {
    let mut units = Vec::new();
    let mut rest = text;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let unit = escaped.strip_prefix('u').and_then(|hex| u16::from_str_radix(hex.get(..4)?, 16).ok());
        let length = if unit.is_some() { 5 } else { escaped.chars().next().map_or(0, char::len_utf8) };
        units.extend(unit.map_or_else(|| escaped[..length].encode_utf16().collect(), |unit| vec![unit]));
        rest = &escaped[length..];
    }
    String::from_utf16_lossy(&units) + rest
}

/// The key and value of a line that a Java client logs at start-up, after whatever the logger put before it.
pub(super) fn logged(text: &str) -> Option<(&str, &str)> {
    let (head, value) = text.split_once(" = ").or_else(|| Some((text.trim_end().strip_suffix(" =")?, "")))?;
    let key = head.split_whitespace().last()?;
    key.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '.').then_some((key, value.trim()))
}

/// The pairs of a logged block whose line breaks were lost.
pub(super) fn logged_in_one_line(text: &str) -> Vec<(&str, &str)> {
    let parts: Vec<&str> = text.split(" =").collect();
    let pair = |index: usize| {
        let is_last = index + 2 == parts.len();
        let value =
            if is_last { parts[index + 1].split(" (").next()? } else { parts[index + 1].rsplit_once([' ', '\t'])?.0 };
        Some((parts[index].split_whitespace().last()?, value.trim()))
    };
    (0..parts.len() - 1).filter_map(pair).collect()
}
