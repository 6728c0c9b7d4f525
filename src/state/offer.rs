//! Which controls, panels and counters are on offer, by the element's attributes, the scenario's view and the group.

use super::lesson::Lesson;
use super::{Controls, Panel, State};
use offsetlab_sim::config::GroupType;
use offsetlab_sim::scenario::presentation::{Control, Part};

/// What a figure has unless its scenario's `view` says otherwise.
pub(super) const USUAL_CONTROLS: &[Control] = &[Control::Add, Control::Stop, Control::Crash, Control::Playback];
pub(super) const USUAL_PANELS: &[Part] = &[Part::Totals];

impl State {
    pub fn has_control(&self, control: Control) -> bool {
        let chosen = self.run.scenario().presentation().controls.as_deref().unwrap_or(USUAL_CONTROLS);
        self.control_suits_group(control)
            && (self.is_full() || (self.controls() != Controls::None && chosen.contains(&control)))
    }

    pub fn shows_share_group(&self) -> bool {
        self.group().is_some_and(|group| self.run.group_type(group) == GroupType::Share)
    }

    /// Whether it means anything for the group on show.
    pub fn control_suits_group(&self, control: Control) -> bool {
        !(matches!(control, Control::Assignor | Control::Rebalance) && self.shows_share_group())
    }

    pub fn panel_suits_group(&self, part: Part) -> bool {
        !(part == Part::Offsets && self.shows_share_group())
    }

    pub fn has_panel(&self, part: Part) -> bool {
        let usual = if self.is_picture() { &[] } else { USUAL_PANELS };
        let chosen = self.run.scenario().presentation().panels.as_deref().unwrap_or(usual);
        let shown = self.lesson.as_ref().and_then(Lesson::show).unwrap_or(chosen);
        self.panel_suits_group(part) && (self.is_full() || shown.contains(&part))
    }

    /// By its name in a scenario's `view.counters`.
    pub fn has_counter(&self, name: &str) -> bool {
        self.run.scenario().presentation().counters.as_ref().is_none_or(|chosen| chosen.contains(&name))
    }

    pub fn has_playback(&self) -> bool {
        self.has_control(Control::Playback) && self.lesson.is_none()
    }

    /// The dock's tabs. With all the controls, the brokers are a scene instead.
    pub fn panels(&self) -> Vec<(&'static str, Panel)> {
        let is_offered = |&panel: &Panel| match panel {
            Panel::Brokers if self.is_full() => false,
            // It stays off the first screen until there is a reason to look at it.
            Panel::Latency if self.is_full() => {
                self.chosen_panel() == Some(panel)
                    || self.lists_panel(panel.part())
                    || self.group().is_some_and(|group| self.run.has_workload(group))
            }
            _ => self.has_panel(panel.part()),
        };
        Panel::ALL.into_iter().filter(is_offered).map(|panel| (panel.part().name(), panel)).collect()
    }

    pub fn panel(&self) -> Option<(&'static str, Panel)> {
        let panels = self.panels();
        panels.iter().find(|offered| Some(offered.1) == self.chosen_panel()).or(panels.first()).copied()
    }

    /// A scenario that lists the latency and not the timeline opens on it in the playground too.
    fn chosen_panel(&self) -> Option<Panel> {
        let is_about_latency = self.is_full() && self.lists_panel(Part::Latency) && !self.lists_panel(Part::Timeline);
        self.screen.panel.or(is_about_latency.then_some(Panel::Latency))
    }

    fn lists_panel(&self, part: Part) -> bool {
        self.run.scenario().presentation().panels.as_ref().is_some_and(|listed| listed.contains(&part))
    }
}
