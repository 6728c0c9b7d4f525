//! What the user has opened, chosen or begun, none of which changes the run.

use super::{Setting, State, Stored};
use offsetlab_scene::Rect;
use offsetlab_scene::offsets::Colouring;
use offsetlab_sim::message::Message;
use offsetlab_sim::protocol::SenderId;
use offsetlab_sim::scenario::presentation::{Part, Presentation, Scene};
use offsetlab_sim::view::{ConsumerId, Mishap, Offset, PartId, Subject};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Page {
    #[default]
    Playground,
    Lessons,
    Compare,
    Import,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dialog {
    Settings(Subject),
    Partition(PartId),
    Record(PartId, Offset),
    Incidents(Mishap),
    /// The chosen line of the Protocol scene.
    Message,
    SendKey(SenderId),
    Add,
    Share,
    Embed,
    Editor,
    Examples,
    Recent,
    Help,
}

/// What the dock shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Panel {
    Timeline,
    Latency,
    Brokers,
    Offsets,
    Describe,
}

/// Where an answer to the user is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Notice,
    /// By the message that names it.
    Form(&'static str),
    Setting(Setting),
    Editor,
    Comparison,
    /// By its place among the scenario's.
    Variant(usize),
    Clipboard,
    Playback,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Switch {
    Dark,
    Callbacks,
    Acknowledgements,
    Compacted,
    /// Heartbeats and commits in the Protocol scene.
    Routine,
    HideNames,
    Linger,
}

/// What has appeared because the user asked for it, and so has to be brought into view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    Notice,
    Dialog,
    Panel,
    Code,
    /// Another page, which is to be read from its top.
    Page,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    Narrow,
    Medium,
    Wide,
}

/// The room that the browser has given each drawing. The first two are measured from the stage's corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Areas {
    pub scene: Option<Rect>,
    pub group: Option<Rect>,
    pub chart: Option<Rect>,
}

/// The code panel.
#[derive(Clone, Copy, Default)]
pub struct Code {
    /// None while the scenario decides.
    pub(super) is_open: Option<bool>,
    pub(super) followed: Option<ConsumerId>,
}

#[derive(Default)]
pub struct Screen {
    pub page: Page,
    pub group: Option<String>,
    pub scene: Option<Scene>,
    pub panel: Option<Panel>,
    pub(super) code: Code,
    pub dialog: Option<Dialog>,
    pub reply: Option<(Place, Message)>,
    /// A warning about a setting that was changed all the same.
    pub caution: Option<(Place, Message)>,
    pub notice: Option<Message>,
    /// The latest, and how many came before it. Nothing else may scroll the page.
    pub answer: Option<(Answer, usize)>,
    pub search: String,
    pub colouring: Colouring,
    /// The link that the Share and Embed dialogs show, or a figure's foot.
    pub link: String,
    pub areas: Areas,
    pub(super) is_dark: Option<bool>,
    shows_callbacks: bool,
    shows_acknowledgements: bool,
    shows_compacted: bool,
    shows_routine: bool,
    hides_names: bool,
}

impl Page {
    pub const ADDRESSES: [(Self, &str); 4] = [
        (Self::Playground, "#playground"),
        (Self::Lessons, "#lessons"),
        (Self::Compare, "#compare"),
        (Self::Import, "#import"),
    ];

    pub fn address(self) -> &'static str {
        Self::ADDRESSES.iter().find(|known| known.0 == self).map_or("", |known| known.1)
    }

    pub fn at(address: &str) -> Self {
        Self::ADDRESSES.iter().find(|known| known.1 == address).map_or(Self::Playground, |known| known.0)
    }
}

impl Dialog {
    /// Whether it is about something in the diagram, which must then stay in view.
    pub fn is_docked(self) -> bool {
        !matches!(self, Self::Share | Self::Embed | Self::Editor | Self::Examples | Self::Recent | Self::Help)
    }
}

impl Panel {
    pub const ALL: [Self; 5] = [Self::Timeline, Self::Latency, Self::Brokers, Self::Offsets, Self::Describe];

    /// As a scenario has it.
    pub fn part(self) -> Part {
        match self {
            Self::Timeline => Part::Timeline,
            Self::Latency => Part::Latency,
            Self::Brokers => Part::Brokers,
            Self::Offsets => Part::Offsets,
            Self::Describe => Part::Describe,
        }
    }

    pub fn of(part: Part) -> Option<Self> {
        Self::ALL.into_iter().find(|panel| panel.part() == part)
    }
}

impl Screen {
    /// Forgets what was about the previous run.
    pub(super) fn begin(&mut self, shown: &Presentation) {
        self.page = Page::Playground;
        self.group = shown.group.clone();
        self.scene = None;
        self.panel = None;
        self.code = Code::default();
        self.dialog = None;
        self.search.clear();
        self.hides_names = shown.private;
    }

    /// For when undo or redo may have brought another scenario.
    pub(super) fn follow(&mut self, shown: &Presentation) {
        self.forget_replies();
        self.hides_names |= shown.private;
    }

    pub(super) fn answer_with(&mut self, answer: Answer) {
        self.answer = Some((answer, self.answer.map_or(0, |(_, earlier)| earlier + 1)));
    }

    pub(super) fn show_panel(&mut self, panel: Panel) {
        self.panel = Some(panel);
        self.answer_with(Answer::Panel);
    }

    pub(super) fn forget_replies(&mut self) {
        self.reply = None;
        self.caution = None;
    }

    pub fn caution_at(&self, place: &Place) -> Option<Message> {
        self.caution.as_ref().filter(|caution| caution.0 == *place).map(|caution| caution.1.clone())
    }

    pub fn reply_at(&self, place: &Place) -> Option<Message> {
        self.reply.as_ref().filter(|reply| reply.0 == *place).map(|reply| reply.1.clone())
    }
}

impl State {
    pub fn is_on(&self, switch: Switch) -> bool {
        match switch {
            Switch::Dark => self.is_dark(),
            Switch::Callbacks => self.screen.shows_callbacks,
            Switch::Acknowledgements => self.screen.shows_acknowledgements,
            Switch::Compacted => self.screen.shows_compacted,
            Switch::Routine => self.screen.shows_routine,
            Switch::HideNames => self.screen.hides_names,
            Switch::Linger => self.player.lingers,
        }
    }

    pub(super) fn switch(&mut self, switch: Switch, on: bool) {
        match switch {
            Switch::Dark => {
                self.screen.is_dark = Some(on);
                self.remember(Stored::Theme, if on { "dark" } else { "light" });
            }
            Switch::Callbacks => self.screen.shows_callbacks = on,
            Switch::Acknowledgements => self.screen.shows_acknowledgements = on,
            Switch::Compacted => self.screen.shows_compacted = on,
            Switch::Routine => self.screen.shows_routine = on,
            Switch::HideNames => self.screen.hides_names = on,
            Switch::Linger => self.player.lingers = on,
        }
    }

    pub(super) fn show_group(&mut self, name: String) {
        self.screen.group = Some(name);
        self.screen.dialog = None;
        self.player.lingering = None;
        self.working = Default::default();
    }

    pub(super) fn open_dialog(&mut self, dialog: Dialog) {
        if matches!(dialog, Dialog::SendKey(_)) && !self.lesson_lets_send() {
            return;
        }
        self.screen.dialog = Some(dialog);
        self.screen.forget_replies();
        self.screen.answer_with(Answer::Dialog);
        match dialog {
            Dialog::Partition(part) | Dialog::Record(part, _) => self.run.watch(Some(part)),
            Dialog::Editor => self.editor.refused = None,
            Dialog::Embed => self.begin_embedding(),
            Dialog::Recent => self.list_recent(),
            Dialog::Share => self.offer_stretch(),
            _ => {}
        }
    }

    pub(super) fn close_dialog(&mut self) {
        self.screen.dialog = None;
        self.editor.refused = None;
    }

    /// Whether it is a figure too tall for a screen or a frame, so that what opens in it has to come to the reader.
    pub fn has_sheets(&self) -> bool {
        let is_cramped = self.size() == Size::Narrow || (self.size() == Size::Medium && self.host.framed);
        is_cramped && !self.host.app && self.lesson.is_none()
    }

    /// The dialog, if it has a place in the stage.
    pub fn docked_dialog(&self) -> Option<Dialog> {
        self.screen.dialog.filter(|dialog| dialog.is_docked() && !self.has_sheets())
    }
}
