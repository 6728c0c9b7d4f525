//! The languages that the drawings can be written in.

use offsetlab_sim::message::{Catalogue, ENGLISH};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Language {
    En,
    Ru,
}

impl Language {
    /// A browser knows every language's plural forms. Here they are written out.
    pub fn catalogue(self) -> Catalogue {
        let (translation, plural_form): (_, fn(u64) -> usize) = match self {
            Self::En => ("", |count| usize::from(count != 1)),
            Self::Ru => (include_str!("../locales/ru.toml"), |count| match (count % 10, count % 100) {
                (_, 11..=14) | (0 | 5.., _) => 2,
                (1, _) => 0,
                _ => 1,
            }),
        };
        Catalogue::new(&[ENGLISH, offsetlab_scene::ENGLISH, translation], Box::new(plural_form))
    }
}
