//! Reset: the run without the actions taken in the page, and a figure as its author left it.

use super::State;
use offsetlab_sim::time::Micros;

/// The moment and the group that a figure opens on.
#[derive(Clone)]
pub(super) struct Outset {
    pub at: Micros,
    pub group: Option<String>,
}

impl State {
    pub(super) fn reset(&mut self) {
        if self.lesson.is_some() {
            return self.go_to_step(0);
        }
        self.run.reset();
        let start = if self.is_page() { self.run.scenario().presentation().start } else { self.restore_figure() };
        self.rewrite_to(start);
        self.player.is_hushed = true;
    }

    /// Forgets what the reader has chosen to look at, and returns the author's moment.
    fn restore_figure(&mut self) -> Micros {
        let shown = self.run.scenario().presentation();
        let outset = self.linked.clone().unwrap_or_else(|| Outset { at: shown.start, group: shown.group.clone() });
        self.screen.begin(shown);
        self.screen.group = outset.group;
        self.screen.notice = None;
        self.screen.colouring = Default::default();
        self.player.speed = shown.speed.unwrap_or(1.0);
        outset.at
    }
}

#[cfg(test)]
mod tests {
    use crate::state::mock::{asset, figure, settle};
    use crate::state::{Call, Effect, Intent, Panel, Source, State};
    use offsetlab_sim::scenario::presentation::Scene;
    use offsetlab_sim::time::SECOND;
    use offsetlab_sim::{Scenario, link};
    use serde_json::json;

    const VIEW: &str = r#"[view]
start = "20s"
speed = 2
scene = "protocol"
group = "b"
panels = ["timeline", "describe"]
"#;

    fn text() -> String {
        asset("scenarios/independent-groups").unwrap().replace("[view]\n", VIEW)
    }

    fn add(state: &mut State, group: &str) {
        settle(state, Intent::Call(Call::Act(json!({ "add_consumer": { "group": group } }))));
    }

    fn on_show(state: &State) -> impl PartialEq + std::fmt::Debug + use<> {
        let run = (state.run.now(), state.run.scenario().text().to_owned(), state.player.speed);
        (run, state.group(), state.scene(), state.panel())
    }

    /// The reader goes back to before the author's moment, so that all of the past has to be played again.
    fn assert_reset_undoes_a_reader(mut state: State) {
        let authors = on_show(&state);
        let looks = [Intent::ShowScene(Scene::Brokers), Intent::ShowPanel(Panel::Describe), Intent::SetSpeed(20.0)];
        for intent in looks.into_iter().chain([Intent::ShowGroup("a".into()), Intent::PauseAt(0)]) {
            settle(&mut state, intent);
        }
        add(&mut state, "a");
        let mut effects = settle(&mut state, Intent::Reset);
        assert_eq!(on_show(&state), authors);
        let stay = Intent::PauseAt(state.run.now());
        effects.extend(settle(&mut state, stay));
        assert!(effects.iter().all(|effect| *effect == Effect::Redraw), "{effects:?}");

        add(&mut state, "a");
        let later = Intent::PauseAt(state.run.now() + 20 * SECOND);
        assert!(settle(&mut state, later).iter().any(|effect| matches!(effect, Effect::Emit("rebalance", _))));
    }

    fn of_text() -> State {
        figure(Ok(Source::Scenario(Scenario::parse(&text()).unwrap())))
    }

    fn of_link(group: Option<&str>) -> State {
        let mut author = of_text();
        add(&mut author, "b");
        let link = link::encode(author.run.scenario(), 40 * SECOND, group);
        figure(Ok(Source::Link(link::decode(&link).unwrap())))
    }

    #[test]
    fn a_figure_returns_to_its_scenarios_view() {
        assert_reset_undoes_a_reader(of_text());
    }

    #[test]
    fn a_figure_returns_to_its_links_moment_group_and_actions() {
        assert_reset_undoes_a_reader(of_link(Some("a")));
        let state = of_link(None);
        assert_eq!((state.run.now(), state.screen.group.as_deref()), (40 * SECOND, Some("b")));
        assert_reset_undoes_a_reader(state);
    }

    #[test]
    fn all_that_a_host_loads_is_the_authors() {
        let mut state = of_link(Some("a"));
        add(&mut state, "a");
        let with_actions = state.run.scenario().text().to_owned();
        settle(&mut state, Intent::Call(Call::Load(with_actions)));
        assert_eq!(state.run.now(), 20 * SECOND);
        assert_reset_undoes_a_reader(state);
    }
}
