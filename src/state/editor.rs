//! The scenario's text, as the user edits it.

use super::runs::Origin;
use super::{Dialog, Page, Place, State};
use offsetlab_sim::Scenario;
use offsetlab_sim::message::Message;

#[derive(Default)]
pub struct Editor {
    /// Edits that have not been run. They are kept with the run.
    pub(super) draft: Option<String>,
    /// A file that could not be run. It may be anything, so it is not stored unless the user edits it.
    pub(super) refused: Option<String>,
}

impl Editor {
    pub fn shows_draft(&self) -> bool {
        self.draft.is_some() && self.refused.is_none()
    }
}

impl State {
    pub fn editor_text(&self) -> &str {
        self.editor.refused.as_deref().or(self.editor.draft.as_deref()).unwrap_or(self.run.scenario().text())
    }

    pub(super) fn edit_draft(&mut self, text: String) {
        let draft = Some(text).filter(|text| text != self.run.scenario().text());
        self.editor = Editor { draft, refused: None };
    }

    pub(super) fn discard_draft(&mut self) {
        self.editor = Editor::default();
        self.screen.reply = None;
    }

    pub(super) fn run_draft(&mut self) {
        match Scenario::parse(self.editor_text()) {
            Ok(scenario) => self.rewrite(scenario),
            Err(error) => self.screen.reply = Some((Place::Editor, error.message())),
        }
    }

    /// Starts another run if the text is a good scenario.
    pub(super) fn open_text(&mut self, text: String, origin: Origin) {
        match Scenario::parse(&text) {
            // A figure has no list of runs, so only undo can bring the present one back.
            Ok(scenario) if !self.is_page() => self.rewrite(scenario),
            Ok(scenario) => {
                self.begin_run(scenario, None, origin);
                self.show_playground();
            }
            Err(error) => self.refuse_text(text, error.message()),
        }
    }

    /// Whether the text in the editor has been refused as something that Import reads.
    pub fn offers_import(&self) -> bool {
        self.is_page() && self.screen.reply_at(&Place::Editor).is_some_and(|reason| reason.key == "error.for_import")
    }

    /// It may hold secrets, so it does not stay behind as a draft.
    pub(super) fn move_to_import(&mut self) {
        self.paste(self.editor_text().into());
        if self.editor.refused.is_none() {
            self.discard_draft();
        }
        self.show_page(Page::Import);
    }

    pub(super) fn refuse_text(&mut self, text: String, reason: Message) {
        self.screen.dialog = Some(Dialog::Editor);
        self.editor.refused = Some(text);
        self.screen.reply = Some((Place::Editor, reason));
    }
}
