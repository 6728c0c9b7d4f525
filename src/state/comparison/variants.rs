//! Building named variants by clicking. They are kept in the run's scenario.

use crate::state::{Place, State};
use crate::t;
use offsetlab_sim::compare::{Alternatives, Question, Variant, usual_values};

/// Variants go by their places in the scenario's list.
#[derive(Clone, Debug, PartialEq)]
pub enum VariantEdit {
    Add,
    Remove(usize),
    Rename(usize, String),
    /// With the last of its usual values.
    AddSetting(usize, String),
    Set {
        variant: usize,
        setting: String,
        value: String,
    },
    Unset(usize, String),
}

impl VariantEdit {
    /// Where a refusal is shown.
    fn place(&self) -> Place {
        match *self {
            Self::Add | Self::Remove(_) => Place::Comparison,
            Self::Rename(variant, _)
            | Self::AddSetting(variant, _)
            | Self::Set { variant, .. }
            | Self::Unset(variant, _) => Place::Variant(variant),
        }
    }
}

impl State {
    /// A scenario without variants gets the columns on show as its first ones.
    pub(super) fn compare_variants(&mut self) {
        if self.run.scenario().variants().is_empty() {
            let columns = self.comparing.current().into_iter().flat_map(|comparison| comparison.runnable());
            let mut variants = Vec::<Variant>::new();
            for column in columns {
                let mut variant = column.variant.clone();
                variant.name = self.comparing.title(column);
                if variants.iter().all(|known| known.name != variant.name) {
                    variants.push(variant);
                }
            }
            self.comparing.shows_editor = true;
            self.store_variants(&variants, Place::Comparison);
        }
        self.ask(Question { alternatives: Alternatives::Named, ..self.comparing.question.clone() });
    }

    pub(super) fn edit_variants(&mut self, edit: VariantEdit) {
        let mut variants = Alternatives::Named.variants(self.run.scenario());
        let place = edit.place();
        if apply(edit, &mut variants).is_some() && self.store_variants(&variants, place) {
            self.ask(self.comparing.question.clone());
        }
    }

    /// Says whether the scenario took them, and otherwise shows why not.
    fn store_variants(&mut self, variants: &[Variant], place: Place) -> bool {
        let stored = self.run.set_variants(&Vec::from_iter(variants.iter().map(Variant::to_table)));
        match &stored {
            Ok(()) => self.note_change(),
            Err(error) => self.screen.reply = Some((place, error.message())),
        }
        stored.is_ok()
    }
}

/// None if the variant is no longer there.
fn apply(edit: VariantEdit, variants: &mut Vec<Variant>) -> Option<()> {
    match edit {
        VariantEdit::Add => {
            let mut names = (variants.len() + 1..).map(|number| t!("comparing.new_variant", number = number));
            let name = names.find(|name| variants.iter().all(|known| known.name != *name))?;
            variants.push(Variant::new(&name, &serde_json::Value::Null));
        }
        VariantEdit::Remove(index) => _ = (index < variants.len()).then(|| variants.remove(index))?,
        VariantEdit::Rename(index, name) => variants.get_mut(index)?.name = name,
        VariantEdit::AddSetting(index, setting) => {
            variants.get_mut(index)?.set(&setting, usual_values(&setting)?.last()?)
        }
        VariantEdit::Set { variant, setting, value } => variants.get_mut(variant)?.set(&setting, value.trim()),
        VariantEdit::Unset(index, setting) => variants.get_mut(index)?.unset(&setting),
    }
    Some(())
}
