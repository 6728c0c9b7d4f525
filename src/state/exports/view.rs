//! What is on show, in terms that hold for the same run under other names too.

use crate::state::{State, Switch};
use crate::words;
use offsetlab_scene::offsets::Colouring;
use offsetlab_scene::poster::{Image, Poster, Shown};
use offsetlab_scene::protocol::{MERMAID_LANES, Script, mermaid};
use offsetlab_sim::Run;
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::time::Micros;
use offsetlab_sim::view::protocol::{Folding, Sequence};
use offsetlab_sim::view::{Event, GroupId, Owners};
use std::ops::Range;

/// For a Protocol scene whose own lines are still being worked out.
const USUAL_LANES: usize = 6;
const USUAL_ENTRIES: usize = 1500;

pub(super) struct View {
    group: Option<GroupId>,
    scene: Scene,
    is_dark: bool,
    phase: Option<Event>,
    colouring: Colouring,
    /// Which rebalance, how far its working has got, and who owns what now.
    working: (usize, Option<usize>, Option<Owners>),
    /// The time that the messages on show are from, and how many lanes they have.
    stretch: Option<(Range<Micros>, usize)>,
    /// The part of that time which has lines.
    span: Range<Micros>,
    folding: Folding,
}

impl State {
    pub(super) fn view(&self) -> View {
        let script = self.protocol.script.as_ref().filter(|script| script.span.contains(&self.run.now()));
        let owners = self.working.current_owners(&self.run.picture(self.group()));
        View {
            group: self.group(),
            scene: self.scene(),
            is_dark: self.is_dark(),
            phase: self.phase().cloned(),
            colouring: self.screen.colouring,
            working: (self.working.index, self.working.step, owners),
            stretch: script.map(|script| (script.sequence.from..script.sequence.until, script.lanes.len())),
            span: script.map_or(0..Micros::MAX, |script| script.span.clone()),
            folding: if self.is_on(Switch::Routine) { Folding::Nothing } else { Folding::Routine },
        }
    }
}

impl View {
    /// The same view of the renamed run. Only the phase holds names.
    pub fn moved_to(self, run: &Run) -> Self {
        let mark = |event: &Event| (event.at, event.group, event.message.key);
        let phase = self.phase.and_then(|phase| run.events().rfind(|event| mark(event) == mark(&phase)).cloned());
        Self { phase, ..self }
    }

    pub fn draw(&self, run: &Run) -> Image {
        let group = self.group;
        let (index, step, owners) = &self.working;
        let (rebalance, script);
        let scene = match self.scene {
            Scene::Offsets => Shown::Offsets(self.colouring),
            Scene::Assignment => {
                rebalance = group.and_then(|group| run.rebalance(group, *index));
                Shown::Assignment(
                    rebalance.as_ref().map(|shown| (shown, *step, owners.as_ref().filter(|_| shown.has_target()))),
                )
            }
            Scene::Protocol => {
                script = group.map(|group| self.script(run, group));
                Shown::Protocol(script.as_ref())
            }
            Scene::Brokers => Shown::Brokers,
        };
        let situation =
            self.phase.as_ref().map_or_else(|| run.situation(group), |phase| run.situation_at(group, phase));
        Poster { run, group, sentence: &situation.message, scene, is_dark: self.is_dark }.draw(&words::catalogue())
    }

    pub fn mermaid(&self, run: &Run) -> String {
        self.group.map(|group| as_mermaid(self.script(run, group).sequence, &self.span)).unwrap_or_default()
    }

    fn script(&self, run: &Run, group: GroupId) -> Script {
        let (span, lanes) = self.stretch.clone().unwrap_or_else(|| (run.span_of(group, USUAL_ENTRIES), USUAL_LANES));
        let stretch = match span.start >= run.trace_kept_from() {
            true => run.kept_stretch(group, span.start, span.end),
            false => run.replay(group, span.start, span.end).finish(),
        };
        Script::whole(run.sequence(&stretch, self.folding), lanes)
    }
}

pub(in crate::state) fn as_mermaid(mut sequence: Sequence, span: &Range<Micros>) -> String {
    sequence.entries.retain(|entry| span.contains(&entry.at));
    mermaid(&Script::whole(sequence, MERMAID_LANES), &words::catalogue())
}
