//! Fitting text without a font to measure. The widths are Inter's, rounded up, and most interface fonts are narrower.

/// Bold text takes this much more room, so give its size multiplied by it.
pub const BOLD: f64 = 1.06;

pub fn width(text: &str, size: f64) -> f64 {
    let advance = |c: char| match c {
        'i' | 'j' | 'l' | 'I' | ' ' | '\u{a0}' | '.' | ',' | ':' | ';' | '·' | '\'' => 0.29,
        'f' | 'r' | 't' | '(' | ')' | '/' => 0.39,
        'm' | 'w' | 'ж' | 'м' | 'ф' | 'ш' | 'щ' | 'ы' | 'ю' => 0.85,
        'M' | 'W' | 'Ж' | 'М' | 'Ш' | 'Щ' | 'Ю' => 0.98,
        'a'..='z' | 'а'..='я' | 'ё' => 0.6,
        'A'..='Z' | 'А'..='Я' => 0.72,
        _ if c.is_ascii() => 0.65,
        _ => 1.0,
    };
    text.chars().map(advance).sum::<f64>() * size
}

/// For a name that a user chose, which may be of any length.
pub(crate) fn shortened(text: &str, size: f64, room: f64) -> String {
    if width(text, size) <= room {
        return text.into();
    }
    let mut used = size;
    let fits = |c: &char| {
        used += width(c.encode_utf8(&mut [0; 4]), size);
        used <= room
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// The same, cut in the middle: a family of names tends to differ at the end, and a partition's ends in its number.
pub(crate) fn abridged(text: &str, size: f64, room: f64) -> String {
    if width(text, size) <= room {
        return text.into();
    }
    let backwards: String = text.chars().rev().collect();
    let ending: String = shortened(&backwards, size, room * 0.7).chars().rev().skip(1).collect();
    shortened(text, size, room - width(&ending, size)) + &ending
}

pub(crate) fn wrapped(text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ').filter(|word| !word.is_empty()) {
        match lines.last_mut() {
            Some(line) if width(line, size) + width(" ", size) + width(word, size) <= room => {
                *line += &format!(" {word}")
            }
            _ => lines.push(shortened(word, size, room)),
        }
    }
    lines
}

/// The first wording that there is room for.
pub(crate) fn first_fitting(choices: impl IntoIterator<Item = String>, size: f64, room: f64) -> Option<String> {
    choices.into_iter().find(|text| width(text, size) <= room)
}
