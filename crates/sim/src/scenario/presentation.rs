//! How a scenario asks to be shown: the `view` table, and a lesson's `steps`.

use super::expect::Expectation;
use super::fields::{Fields, Node, Parsed};
use super::{Entry, format};
use crate::msg;
use crate::time::Micros;
use std::ops::Range;

pub const ASSIGNORS: [&str; 5] = ["range", "roundrobin", "sticky", "cooperative-sticky", "kip-848"];
pub const COUNTERS: &[&str] =
    &["lag", "processed", "duplicates", "lost", "skipped", "dead_lettered", "moved", "redelivered", "out_of_order"];

/// An entry of `view.controls`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum Control {
    Add,
    Stop,
    Crash,
    Assignor,
    Commit,
    Rebalance,
    Rate,
    Key,
    Partition,
    Settings,
    Playback,
}

impl Control {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What a lesson's step can show: a part of the stage, or a panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Part {
    Scene,
    Group,
    Neighbours,
    Queue,
    Sentence,
    Producers,
    Totals,
    Timeline,
    Latency,
    Log,
    Brokers,
    Offsets,
    Describe,
    Code,
}

impl Part {
    pub const STAGE: &[Self] = &[Self::Scene, Self::Group, Self::Neighbours, Self::Queue, Self::Sentence];
    /// The entries of `view.panels`.
    pub const PANELS: &[Self] = &[
        Self::Producers,
        Self::Totals,
        Self::Timeline,
        Self::Latency,
        Self::Log,
        Self::Brokers,
        Self::Offsets,
        Self::Describe,
        Self::Code,
    ];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What the panel beside the group shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scene {
    #[default]
    Offsets,
    Assignment,
    Protocol,
    Brokers,
}

impl Scene {
    pub const NAMES: [(&str, Self); 4] = [
        ("offsets", Self::Offsets),
        ("assignment", Self::Assignment),
        ("protocol", Self::Protocol),
        ("brokers", Self::Brokers),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|known| known.0 == name).map(|known| known.1)
    }
}

/// One text, or one for each language.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Words(Vec<(String, String)>);

impl Words {
    fn read(node: &Node) -> Parsed<Self> {
        if !node.value.is_object() {
            return Ok(Self(vec![(String::new(), node.text()?.into())]));
        }
        node.entries()?
            .iter()
            .map(|(language, text)| Ok(((*language).into(), text.text()?.into())))
            .collect::<Parsed<_>>()
            .map(Self)
    }

    pub fn has(&self, language: &str) -> bool {
        self.0.iter().any(|(known, _)| known == language || known.is_empty())
    }

    /// Falls back on the first one written.
    pub fn get(&self, language: &str) -> &str {
        self.0.iter().find(|(known, _)| known == language).or(self.0.first()).map_or("", |(_, text)| text)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Presentation {
    pub title: Words,
    pub caption: Words,
    pub start: Micros,
    pub speed: Option<f64>,
    pub group: Option<String>,
    pub scene: Scene,
    pub controls: Option<Vec<Control>>,
    pub panels: Option<Vec<Part>>,
    /// The only totals to show.
    pub counters: Option<Vec<&'static str>>,
    /// The stretch that a figure repeats: `view.loop`.
    pub repeat: Option<Range<Micros>>,
    /// The assignors that a figure shows side by side.
    pub assignors: Vec<&'static str>,
    /// Whether the Offsets scene compares a partition with a queue.
    pub queue: bool,
    /// Its names are a real system's, so sharing replaces them unless told not to.
    pub private: bool,
    pub steps: Vec<LessonStep>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LessonStep {
    pub say: Words,
    /// The part of the diagram to point at.
    pub point: Option<String>,
    /// What to point at instead, once the action has been taken.
    pub watch: Option<String>,
    /// The run plays up to here and waits.
    pub until: Option<Micros>,
    pub choices: Vec<Words>,
    /// An index into `choices`.
    pub answer: usize,
    /// What the learner must do to go on.
    pub action: Option<Entry>,
    pub group: Option<String>,
    pub panel: Option<Part>,
    pub scene: Option<Scene>,
    /// The parts and panels that it needs.
    pub show: Option<Vec<Part>>,
    /// Those whose working the Assignment scene shows, besides the one in use.
    pub assignors: Option<Vec<&'static str>>,
    pub(crate) expect: Option<Expectation>,
}

fn one_of<T: Copy + Into<&'static str>>(node: &Node, choices: &[T]) -> Parsed<T> {
    let names: Vec<&str> = choices.iter().map(|&choice| choice.into()).collect();
    Ok(choices[node.position_in(&names)?])
}

fn any_of<T: Copy + Into<&'static str>>(list: &Node, choices: &[T]) -> Parsed<Vec<T>> {
    list.each(|name| one_of(name, choices))
}

impl Presentation {
    pub(super) fn read(top: &Fields) -> Parsed<Self> {
        let mut shown =
            Self { steps: top.read("steps", |list| list.each(read_step))?.unwrap_or_default(), ..Self::default() };
        top.update("title", &mut shown.title, Words::read)?;
        if let Some(view) = top.read("view", |view| view.fields_among(&[format::VIEW]))? {
            view.update("caption", &mut shown.caption, Words::read)?;
            view.update("private", &mut shown.private, Node::flag)?;
            view.update("queue", &mut shown.queue, Node::flag)?;
            view.update("scene", &mut shown.scene, |scene| scene.choice(&Scene::NAMES))?;
            view.update("start", &mut shown.start, Node::duration)?;
            shown.speed =
                view.read("speed", |speed| speed.thousandths(1000))?.filter(|&n| n > 0).map(|n| n as f64 / 1000.0);
            shown.group = view.read("group", Node::name)?.map(String::from);
            shown.controls = view.read("controls", |list| any_of(list, Control::ALL))?;
            shown.panels = view.read("panels", |list| any_of(list, Part::PANELS))?;
            shown.counters = view.read("counters", |list| any_of(list, COUNTERS))?;
            shown.repeat = view.read("loop", read_loop)?;
            view.update("assignors", &mut shown.assignors, |list| any_of(list, &ASSIGNORS))?;
        }
        Ok(shown)
    }
}

impl LessonStep {
    /// How many claims its `expect` makes.
    pub fn claims(&self) -> usize {
        self.expect.as_ref().map_or(0, Expectation::len)
    }
}

fn read_loop(node: &Node) -> Parsed<Range<Micros>> {
    let fields = node.fields_among(&[format::LOOP])?;
    let from = fields.read("from", Node::duration)?.unwrap_or(0);
    let to = fields.required("to")?;
    Some(from..to.duration()?).filter(|stretch| !stretch.is_empty()).ok_or_else(|| to.problem(msg!("error.empty_loop")))
}

fn read_step(node: &Node) -> Parsed<LessonStep> {
    let fields = node.fields_among(&[format::STEP])?;
    let choices = fields.read("choices", |list| list.each(Words::read))?.unwrap_or_default();
    let action = fields.read("do", Entry::read)?;
    Ok(LessonStep {
        say: Words::read(&fields.required("say")?)?,
        point: fields.read("point", Node::text)?.map(String::from),
        watch: fields.read("watch", Node::text)?.map(String::from),
        until: fields.read("until", Node::duration)?,
        answer: if choices.is_empty() {
            0
        } else {
            fields.required("answer")?.number(1..=choices.len() as u64)? as usize - 1
        },
        choices,
        action,
        group: fields.read("group", Node::name)?.map(String::from),
        panel: fields.read("panel", |panel| one_of(panel, Part::PANELS))?,
        scene: fields.read("scene", |scene| scene.choice(&Scene::NAMES))?,
        show: fields.read("show", |list| any_of(list, &[Part::STAGE, Part::PANELS].concat()))?,
        assignors: fields.read("assignors", |list| any_of(list, &ASSIGNORS))?,
        expect: fields.read("expect", Expectation::read)?,
    })
}
