//! A key and its value, as they stand in the text.

/// For the places where a short text could make very many.
pub(super) const MOST_ENTRIES: usize = 200_000;

#[derive(Clone, Default)]
pub(super) struct Entry {
    pub key: String,
    /// None where a program computes it.
    pub value: Option<String>,
    pub line: usize,
    /// Which of a file's `---` documents it is in.
    pub document: usize,
    /// The path of the JSON object that holds it, or a name for the part of a program that it is in.
    pub section: String,
    pub standing: Standing,
}

impl Entry {
    pub fn new(key: &str, value: Option<&str>, line: usize) -> Self {
        Self { key: key.into(), value: value.map(String::from), line, ..Self::default() }
    }

    /// Its name inside its JSON object.
    pub fn own_name(&self) -> Option<&str> {
        self.key.strip_prefix(&self.section)?.strip_prefix('.')
    }

    /// The section and the name, if it is spelt as .NET spells them: `Kafka:GroupId` or `KAFKA__GROUPID`.
    pub fn dotnet_name(&self) -> Option<(&str, &str)> {
        let (section, name) = match self.key.rsplit_once("__") {
            Some(parts) => return Some(parts),
            None => self.key.rsplit_once(['.', ':']).unwrap_or((&self.section, &self.key)),
        };
        // In JSON the first letter is often small.
        let has_humps = name.starts_with(char::is_uppercase)
            || (self.own_name() == Some(name) && name.contains(char::is_uppercase));
        (has_humps && name.contains(char::is_lowercase)).then_some((section, name))
    }
}

/// Within a layer, each overrides those before it.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum Standing {
    #[default]
    Plain,
    Profile,
    Variable,
    SystemProperty,
    /// In `SPRING_APPLICATION_JSON`.
    InlineJson,
    Argument,
}
