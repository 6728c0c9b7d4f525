//! How Kafka names topics, partitions and members.

/// A topic and one of its partitions.
pub(crate) type Place = (String, u32);

/// A partition as Kafka writes it: `orders-3`.
pub(crate) fn label(topic: &str, number: impl std::fmt::Display) -> String {
    format!("{topic}-{number}")
}

pub(crate) fn is_topic_name(name: &str) -> bool {
    let is_legal = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    (1..=249).contains(&name.len()) && name.chars().all(is_legal) && !["-", ".", ".."].contains(&name)
}

/// Kafka allows any text as a group's name. This leaves out what could be another setting run into it, or an address.
pub(crate) fn is_plain_name(name: &str) -> bool {
    (1..=249).contains(&name.len())
        && name.trim() == name
        && !name.contains(['=', '"', '$', ';', '{'])
        && !name.contains(char::is_control)
        && !name.contains("://")
        && !name.contains(": ")
}

/// A classic member id is the client's id, a dash and a UUID.
pub(crate) fn without_uuid(id: &str) -> Option<&str> {
    let (name, uuid) = id.split_at_checked(id.len().checked_sub(37)?)?;
    let fits = |(at, c): (usize, char)| if [0, 9, 14, 19, 24].contains(&at) { c == '-' } else { c.is_ascii_hexdigit() };
    uuid.char_indices().all(fits).then_some(name)
}

pub(crate) struct Identity {
    pub id: String,
    pub client: Option<String>,
    pub is_static: bool,
    /// Its id has its host's name in it.
    pub names_host: bool,
}
