//! The Compare page: its question, and the runs that answer it.

mod opened;
#[cfg(test)]
mod tests;
mod variants;

pub use opened::OPENED;
pub use variants::VariantEdit;

use super::documents::Key;
use super::player::{BATCH, SLICE};
use super::{Effect, Place, State};
use crate::{t, words};
use offsetlab_sim::compare::{Alternatives, Answer, Column, Comparison, Question, USUAL_SEEDS, Variant, Work};
use offsetlab_sim::config::GroupType;
use offsetlab_sim::message::Message;
use offsetlab_sim::scenario::limits;
use offsetlab_sim::time::{Micros, parse_moment};
use offsetlab_sim::{link, msg};

const MOST_COLUMNS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum CompareIntent {
    Group(String),
    /// A setting, or what [`Alternatives::setting`] calls the scenario's variants.
    Vary(String),
    Values(String),
    Seeds(usize),
    /// Blank for what follows from the scenario.
    From(String),
    Until(String),
    ShowEditor(bool),
    Edit(VariantEdit),
    Stop,
    Resume,
    Open(usize),
    CopyMarkdown,
    CopyLink,
    /// From a worker. None if its run has failed.
    Answered(Option<Answer>),
    WorkersUnavailable,
}

#[derive(Default)]
enum Activity {
    #[default]
    Idle,
    /// It begins once the run has got to its moment.
    Due,
    InWorkers,
    /// In slices of the page's own time.
    InPage(Option<Work>),
}

pub struct Comparing {
    pub question: Question,
    /// The run that the user has put the question to. Any other is asked its usual one.
    asked_of: Option<Key>,
    /// Or why there is none.
    pub comparison: Option<Result<Comparison, Message>>,
    pub shows_editor: bool,
    /// To be copied by hand, if the browser refuses.
    pub copied: String,
    activity: Activity,
}

impl Default for Comparing {
    fn default() -> Self {
        let question = Question::of(Alternatives::Named, USUAL_SEEDS);
        Self {
            question,
            asked_of: None,
            comparison: None,
            shows_editor: false,
            copied: String::new(),
            activity: Activity::Idle,
        }
    }
}

impl Comparing {
    pub fn current(&self) -> Option<&Comparison> {
        self.comparison.as_ref()?.as_ref().ok()
    }

    fn current_mut(&mut self) -> Option<&mut Comparison> {
        self.comparison.as_mut()?.as_mut().ok()
    }

    pub fn is_running(&self) -> bool {
        !matches!(self.activity, Activity::Idle)
    }

    pub(super) fn wants_slice(&self) -> bool {
        matches!(self.activity, Activity::Due | Activity::InPage(_))
    }

    pub fn title(&self, column: &Column) -> String {
        match &self.question.alternatives {
            Alternatives::Values { setting, .. } => words::label(setting, &column.variant.name),
            Alternatives::Named if column.variant.is_nameless() => by_settings(&column.variant),
            Alternatives::Named => column.variant.name.clone(),
        }
    }
}

/// What tells a variant from the others once its name has been replaced.
fn by_settings(variant: &Variant) -> String {
    let said = |(setting, value): (String, String)| match setting.as_str() {
        "assignor" => words::label(&setting, &value),
        _ => format!("{setting} = {value}"),
    };
    match Vec::from_iter(variant.settings().into_iter().map(said)) {
        settings if settings.is_empty() => t!("comparing.as_it_is"),
        settings => settings.join(" + "),
    }
}

impl State {
    pub(super) fn apply_to_comparison(&mut self, intent: CompareIntent) {
        let question = self.comparing.question.clone();
        let varying = |alternatives| Question { alternatives, ..question.clone() };
        if !matches!(intent, CompareIntent::Answered(_) | CompareIntent::WorkersUnavailable) {
            self.screen.reply = None;
        }
        match intent {
            CompareIntent::Group(name) => {
                self.screen.group = Some(name);
                self.ask(question);
            }
            CompareIntent::Vary(setting) if setting == Alternatives::Named.setting() => self.compare_variants(),
            CompareIntent::Vary(setting) => {
                self.ask(varying(self.usual_alternatives(&setting)));
            }
            CompareIntent::Values(text) => {
                self.ask(varying(Alternatives::values(question.alternatives.setting(), text.split(','))));
            }
            CompareIntent::Seeds(seeds) => self.ask(Question { seeds, ..question }),
            CompareIntent::From(text) => self.ask_with_time(&text, |from| Question { from, ..question }),
            CompareIntent::Until(text) => self.ask_with_time(&text, |until| Question { until, ..question }),
            CompareIntent::ShowEditor(shows) => self.comparing.shows_editor = shows,
            CompareIntent::Edit(edit) => self.edit_variants(edit),
            CompareIntent::Stop => self.stop_comparing(),
            CompareIntent::Resume => self.hand_out_jobs(),
            CompareIntent::Open(column) => _ = self.open_column(column),
            CompareIntent::CopyMarkdown => self.copy_markdown(),
            CompareIntent::CopyLink => match self.comparison_link() {
                Ok(link) => self.copy(link),
                Err(refusal) => self.screen.reply = Some((Place::Comparison, refusal)),
            },
            CompareIntent::Answered(answer) => self.take_answer(answer),
            CompareIntent::WorkersUnavailable => {
                self.surroundings.has_workers = false;
                self.stop_comparing();
                self.hand_out_jobs();
            }
        }
    }

    pub(super) fn usual_alternatives(&self, setting: &str) -> Alternatives {
        let usual = Alternatives::usual_of(setting, self.run.scenario(), self.compared_group());
        usual.unwrap_or_else(|| Alternatives::values(setting, [""]))
    }

    pub(super) fn ask(&mut self, question: Question) {
        self.comparing.question = question;
        self.comparing.asked_of = self.tab.current;
        self.start_comparing();
        self.refresh_address();
    }

    fn ask_with_time(&mut self, text: &str, question: impl FnOnce(Option<Micros>) -> Question) {
        match parse_moment(text).filter(|&time| time <= limits::DURATION) {
            None if !text.trim().is_empty() => {
                self.screen.reply = Some((Place::Comparison, msg!("comparing.bad_time", text = text)));
            }
            time => self.ask(question(time)),
        }
    }

    pub(super) fn start_comparing(&mut self) {
        self.stop_comparing();
        if self.comparing.asked_of != self.tab.current {
            let question = Question::of(Alternatives::usual_for(self.run.scenario()), USUAL_SEEDS);
            self.comparing = Comparing { question, ..Comparing::default() };
        }
        self.comparing.comparison = None;
        self.comparing.activity = Activity::Due;
    }

    pub(super) fn stop_comparing(&mut self) {
        if matches!(std::mem::take(&mut self.comparing.activity), Activity::InWorkers) {
            self.effects.push(Effect::StopJobs);
        }
    }

    /// It goes by the scenario, since the run may have been rewound to before the group was added.
    pub fn compared_group(&self) -> Option<&str> {
        let names = self.run.scenario().group_names();
        let shown = self.group().map(|id| self.run.group_name(id));
        let chosen = names.iter().find(|name| Some(**name) == self.screen.group.as_deref());
        chosen.copied().or(shown).or(names.first().copied())
    }

    pub fn compared_type(&self) -> GroupType {
        self.compared_group().map(|group| self.run.scenario().group_type(group)).unwrap_or_default()
    }

    fn hand_out_jobs(&mut self) {
        match self.comparing.current().filter(|comparison| !comparison.is_complete()) {
            None => self.stop_comparing(),
            Some(comparison) if self.surroundings.has_workers => {
                self.effects.push(Effect::RunJobs(comparison.jobs()));
                self.comparing.activity = Activity::InWorkers;
            }
            Some(_) => self.comparing.activity = Activity::InPage(None),
        }
    }

    fn take_answer(&mut self, answer: Option<Answer>) {
        let Some((comparison, answer)) = self.comparing.current_mut().zip(answer) else {
            self.screen.reply = Some((Place::Comparison, msg!("comparing.failed")));
            return self.stop_comparing();
        };
        let window = comparison.window();
        comparison.accept(answer);
        if comparison.window() != window || comparison.is_complete() {
            self.hand_out_jobs();
        }
    }

    pub(super) fn work_on_comparison(&mut self) {
        let began = self.now();
        while self.now() - began < SLICE {
            match &mut self.comparing.activity {
                Activity::Idle | Activity::InWorkers => return,
                Activity::Due => {
                    let scenario = self.run.scenario();
                    let question = &self.comparing.question;
                    let group = self.compared_group();
                    self.comparing.comparison =
                        group.map(|group| Comparison::new(scenario, group, question, MOST_COLUMNS));
                    self.hand_out_jobs();
                }
                Activity::InPage(None) => {
                    let next = self.comparing.current().and_then(|comparison| comparison.jobs().first()?.begin().ok());
                    match next {
                        Some(work) => self.comparing.activity = Activity::InPage(Some(work)),
                        None => self.take_answer(None),
                    }
                }
                Activity::InPage(Some(work)) => {
                    if let Some(answer) = work.advance(BATCH) {
                        self.comparing.activity = Activity::InPage(None);
                        self.take_answer(Some(answer));
                    }
                }
            }
        }
    }

    /// Its names are replaced where Share would replace them.
    fn comparison_link(&self) -> Result<String, Message> {
        let shared = self.shared_with(self.compared_group());
        let Some((scenario, Some(group))) = shared else { return Err(msg!("error.cannot_rename")) };
        match link::encode_comparison(&scenario, &group, &self.comparing.question) {
            link if link.len() > link::MOST_CHARACTERS => Err(msg!("share.too_long")),
            link => Ok(format!("{}index.html{link}", self.surroundings.base)),
        }
    }

    fn copy_markdown(&mut self) {
        if let Some(comparison) = self.comparing.current().filter(|comparison| comparison.is_complete()) {
            let link = self.comparison_link().unwrap_or_default();
            self.copy(comparison.markdown(&words::catalogue(), &link));
        }
    }

    fn copy(&mut self, text: String) {
        self.comparing.copied = text.clone();
        self.effects.push(Effect::Copy(text));
    }
}
