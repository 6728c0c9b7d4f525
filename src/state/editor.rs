//! The scenario's text, as the user edits it.

use super::documents::{Draft, Origin};
use super::{Answer, Dialog, Page, Place, State};
use offsetlab_sim::Scenario;
use offsetlab_sim::message::Message;

#[derive(Default)]
pub struct Editor {
    /// It is kept with the run.
    pub(super) draft: Option<Draft>,
    /// A file that could not be run, or a paste for Import. It may hold secrets, so it is never stored.
    pub(super) refused: Option<String>,
}

impl Editor {
    pub fn shown_draft(&self) -> Option<&Draft> {
        self.draft.as_ref().filter(|_| self.refused.is_none())
    }
}

impl State {
    pub fn editor_text(&self) -> &str {
        let draft = self.editor.draft.as_ref().map(|draft| &draft.text);
        self.editor.refused.as_ref().or(draft).map(String::as_str).unwrap_or(self.run.scenario().text())
    }

    pub(super) fn edit_draft(&mut self, text: String) {
        if Scenario::parse(&text).is_err_and(|error| error.is_for_import()) {
            self.editor.refused = Some(text);
            return;
        }
        let is_behind = self.editor.shown_draft().is_some_and(|draft| draft.is_behind);
        let draft = (text != self.run.scenario().text()).then_some(Draft { text, is_behind });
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

    pub(super) fn move_to_import(&mut self) {
        self.paste(self.editor_text().into());
        self.show_page(Page::Import);
    }

    pub(super) fn refuse_text(&mut self, text: String, reason: Message) {
        self.screen.dialog = Some(Dialog::Editor);
        self.screen.answer_with(Answer::Dialog);
        self.editor.refused = Some(text);
        self.screen.reply = Some((Place::Editor, reason));
    }
}
