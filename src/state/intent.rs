//! Everything that can happen to the page, and the one function that says what comes of it.

use super::embedding::EmbedIntent;
use super::exports::FigureExport;
use super::runs::{RecentIntent, SetAsideIntent};
use super::{Areas, Bookmark, Destination, Dialog, Effect, Export, Host, ImportIntent, LessonIntent, Panel, Place};
use super::{
    Call, CodeIntent, CompareIntent, ProtocolIntent, Resource, Setting, Snippet, State, Switch, WorkingIntent,
};
use offsetlab_scene::offsets::Colouring;
use offsetlab_sim::message::Message;
use offsetlab_sim::scenario::Entry;
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::time::Micros;
use offsetlab_sim::view::Subject;

#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    // From the element and the browser.
    Configure(Host),
    Call(Call),
    /// The address has changed.
    Depart,
    Arrive(Destination, Bookmark),
    Fetched(Resource, Result<String, Message>),
    FileOpened(Result<String, Message>),
    Measure(Areas),
    /// An animation frame, at this time on the page's clock.
    Frame(f64),
    /// A turn for long work.
    Slice,
    /// The page is about to be closed. Like every intent that is not the clock's, it has the run kept.
    Leave,

    // The run.
    Act(Entry),
    /// An action, and what was typed into each field of its form.
    Submit(Place, Entry, Vec<(Setting, String)>),
    Set {
        subject: Subject,
        setting: Setting,
        value: String,
        place: Place,
    },
    ChooseAssignor(String),
    Undo,
    Redo,
    Reset,

    // Its clock.
    SetPlaying(bool),
    SetSpeed(f64),
    StepBack,
    StepForward,
    PauseAt(Micros),
    SkipTo(Micros),
    CancelSeek,

    // What is on show.
    ShowGroup(String),
    ShowScene(Scene),
    ShowPanel(Panel),
    Code(CodeIntent),
    Colour(Colouring),
    Search(String),
    Switch(Switch, bool),
    Open(Dialog),
    Close,
    Notify(Option<Message>),
    ChooseLanguage(&'static str),
    Working(WorkingIntent),
    Protocol(ProtocolIntent),

    // The run as text, a link or a file.
    EditDraft(String),
    DiscardDraft,
    RunDraft,
    ImportDraft,
    OpenExample(String),
    Export(Export),
    ExportFigure(FigureExport),
    CopySnippet(Snippet),
    Embed(EmbedIntent),
    Copied(Message),
    RefreshLink,
    ReturnToOwn,
    /// Declines that.
    Stay,
    Recent(RecentIntent),
    SetAside(SetAsideIntent),
    DismissRefusal,

    // The other pages.
    SearchCourse(String),
    Lesson(LessonIntent),
    Import(ImportIntent),
    Compare(CompareIntent),
}

impl State {
    pub fn reduce(&mut self, intent: Intent) -> Vec<Effect> {
        // These come many times a second, and say for themselves when there is something new to draw.
        if !matches!(intent, Intent::Frame(_) | Intent::Slice) {
            self.effects.push(Effect::Redraw);
        }
        let was_seeking = self.player.seeking.is_some();
        let time = self.now();
        let is_deliberate = !matches!(intent, Intent::Frame(_) | Intent::Slice | Intent::Measure(_));
        self.apply(intent);
        if is_deliberate {
            self.refresh_figure();
        }
        let has_news = is_deliberate || (was_seeking && self.player.seeking.is_none());
        if has_news {
            self.refresh_link();
        }
        if has_news || self.player.is_keeping_due(time) {
            self.keep();
            self.stamp();
        }
        if self.effects.contains(&Effect::Redraw) {
            self.is_drawn |=
                self.started && self.language.wanted == self.language.current && !self.is_seeking_briefly();
            self.greet_importer();
            self.refresh_working();
            self.refresh_protocol();
        }
        std::mem::take(&mut self.effects)
    }

    fn apply(&mut self, intent: Intent) {
        match intent {
            Intent::Configure(host) => self.configure(host),
            Intent::Call(call) => self.answer(call),
            Intent::Depart => self.depart(),
            Intent::Arrive(destination, bookmark) => self.arrive(destination, bookmark),
            Intent::Fetched(resource, text) => self.receive(resource, text),
            Intent::FileOpened(text) => self.open_file(text),
            Intent::Measure(areas) => self.screen.areas = areas,
            Intent::Frame(time) => self.on_frame(time),
            Intent::Slice => self.on_slice(),
            Intent::Leave => {}

            Intent::Act(entry) => _ = self.act_from(Place::Notice, &entry),
            Intent::Submit(place, entry, answers) => self.submit(place, entry, answers),
            Intent::Set { subject, setting, value, place } => self.set(subject, setting, &value, place),
            Intent::ChooseAssignor(name) => self.choose_assignor(&name),
            Intent::Undo => self.undo(),
            Intent::Redo => self.redo(),
            Intent::Reset => {
                self.reset();
                self.open_loop();
            }

            Intent::SetPlaying(playing) => self.set_playing(playing),
            Intent::SetSpeed(speed) => self.player.speed = speed,
            Intent::StepBack => self.step_back(),
            Intent::StepForward => self.step_forward(),
            Intent::PauseAt(time) => self.pause_at(time),
            Intent::SkipTo(time) => self.skip_to(time),
            Intent::CancelSeek => self.cancel_seek(),

            Intent::ShowGroup(name) => self.show_group(name),
            Intent::ShowScene(scene) => self.screen.scene = Some(scene),
            Intent::ShowPanel(panel) => self.screen.show_panel(panel),
            Intent::Code(intent) => self.apply_to_code(intent),
            Intent::Colour(colouring) => self.screen.colouring = colouring,
            Intent::Search(text) => self.screen.search = text,
            Intent::Switch(switch, on) => self.switch(switch, on),
            Intent::Open(dialog) => self.open_dialog(dialog),
            Intent::Close => self.close_dialog(),
            Intent::Notify(notice) => self.screen.notice = notice,
            Intent::ChooseLanguage(language) => self.choose_language(language),
            Intent::Working(intent) => self.apply_to_working(intent),
            Intent::Protocol(intent) => self.apply_to_protocol(intent),

            Intent::EditDraft(text) => self.edit_draft(text),
            Intent::DiscardDraft => self.discard_draft(),
            Intent::RunDraft => self.run_draft(),
            Intent::ImportDraft => self.move_to_import(),
            Intent::OpenExample(name) => self.effects.push(Effect::Fetch(Resource::Example(name))),
            Intent::Export(export) => self.export(export),
            Intent::ExportFigure(export) => self.export_figure(export),
            Intent::CopySnippet(snippet) => self.copy_snippet(snippet),
            Intent::Embed(intent) => {
                self.screen.reply = None;
                self.embedding.apply(intent);
            }
            Intent::Copied(outcome) => self.screen.reply = Some((Place::Clipboard, outcome)),
            Intent::RefreshLink => self.screen.link = self.link_to_scene(),
            Intent::ReturnToOwn => self.return_to_own_run(),
            Intent::Stay => self.tab.home = None,
            Intent::Recent(intent) => self.apply_to_recent(intent),
            Intent::SetAside(intent) => self.apply_to_set_aside(intent),
            Intent::DismissRefusal => self.tab.dismiss_refusal(&*self.surroundings.session),

            Intent::SearchCourse(query) => self.course.query = query,
            Intent::Lesson(intent) => self.apply_to_lesson(intent),
            Intent::Import(intent) => self.apply_to_import(intent),
            Intent::Compare(intent) => self.apply_to_comparison(intent),
        }
    }
}
