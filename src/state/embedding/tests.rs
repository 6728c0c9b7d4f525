use super::{EmbedIntent, End};
use crate::state::mock::Window;
use crate::state::{Call, Controls, Dialog, Effect, Intent, Panel, Snippet, Switch};
use offsetlab_sim::link::{self, Link};
use offsetlab_sim::scenario::presentation::{Control, Part, Scene};
use offsetlab_sim::time::SECOND;
use serde_json::json;
use std::ops::Range;
use std::rc::Rc;

const SEATED: &str = r#"version = 1
# The author's comment.
topics = [{ name = "orders", partitions = 2 }]
groups = [{ name = "billing", topics = ["orders"], consumers = [{ name = "c1", owns.orders = [0, 1] }] }]
"#;

fn dialog(before: impl IntoIterator<Item = Intent>) -> Window {
    let mut window = Window::open(&Rc::default(), "");
    before.into_iter().chain([Intent::Open(Dialog::Embed)]).for_each(|intent| window.send(intent));
    window
}

fn choose(window: &mut Window, choices: impl IntoIterator<Item = EmbedIntent>) -> Link {
    choices.into_iter().for_each(|choice| window.send(Intent::Embed(choice)));
    link::decode(&window.state.screen.link).unwrap()
}

fn load(text: &str) -> Intent {
    Intent::Call(Call::Load(text.into()))
}

fn assert_snippets_have(window: &Window, attributes: &str, query: &str) {
    let [element, frame] = [Snippet::Element, Snippet::Frame].map(|snippet| window.state.snippet(snippet));
    let link = &window.state.screen.link;
    assert!(element.contains(&format!("<offset-lab {attributes} link=\"{link}\">")), "{element}");
    assert!(frame.contains(&format!("embed.html?{query}{link}\"")), "{frame}");
}

#[test]
fn it_starts_from_what_is_on_screen() {
    let looks = [Intent::ShowScene(Scene::Brokers), Intent::ShowPanel(Panel::Describe), Intent::SetSpeed(0.5)];
    let mut window = dialog(looks.into_iter().chain([Intent::Switch(Switch::Dark, true)]));
    assert_snippets_have(&window, r#"scene="brokers" lang="en""#, "scene=brokers&lang=en");
    let link = choose(&mut window, []);
    let shown = link.scenario.presentation();
    assert_eq!((link.at, shown.speed), (12 * SECOND, Some(0.5)));
    assert_eq!(shown.panels, Some(vec![Part::Totals, Part::Describe]));
}

#[test]
fn choices_go_into_the_figure_and_not_into_the_run() {
    let mut window = dialog([]);
    let own = window.text();
    let parts =
        [EmbedIntent::Panel(Part::Totals, false), EmbedIntent::Control(Control::Crash, false), EmbedIntent::Loop(true)];
    let times = [EmbedIntent::Time(End::From, "30s".into()), EmbedIntent::Time(End::To, "1:00.0".into())];
    let hosts = [EmbedIntent::Theme(None), EmbedIntent::Language(None)];
    let link = choose(&mut window, parts.into_iter().chain(times).chain(hosts));
    let shown = link.scenario.presentation();
    assert_eq!(
        (&shown.panels, &shown.controls),
        (&Some(vec![]), &Some(vec![Control::Add, Control::Stop, Control::Playback]))
    );
    assert_eq!((link.at, shown.repeat.clone()), (30 * SECOND, Some(30 * SECOND..60 * SECOND)));
    assert_snippets_have(&window, r#"scene="offsets" controls="simple" loop"#, "scene=offsets&controls=simple&loop");

    let link = choose(&mut window, [EmbedIntent::Controls(Controls::None), EmbedIntent::SideBySide(true)]);
    assert_eq!(link.scenario.presentation().assignors, ["range", "roundrobin", "sticky"]);
    assert_eq!((window.text(), window.state.run.can_undo()), (own.clone(), false));
    window.send(Intent::Open(Dialog::Share));
    assert_eq!(choose(&mut window, []).scenario.text(), own);
}

#[test]
fn a_scenario_keeps_its_text_until_a_choice_differs_from_its_view() {
    let text = format!("{SEATED}view = {{ loop.to = \"2500ms\", assignors = [\"range\", \"kip-848\"] }}");
    let mut window = dialog([load(&text)]);
    assert_eq!(choose(&mut window, []).scenario.text(), text);
    let link = choose(&mut window, [EmbedIntent::Controls(Controls::Simple)]);
    assert_eq!(link.scenario.presentation().assignors, [""; 0]);

    let mut window = dialog([load(&format!("{SEATED}view.panels = [\"log\"]"))]);
    assert_eq!(choose(&mut window, [EmbedIntent::Controls(Controls::None)]).scenario.presentation().panels, None);
}

#[test]
fn hidden_names_stay_hidden() {
    let mut window = dialog([Intent::Switch(Switch::HideNames, true)]);
    let link = choose(&mut window, [EmbedIntent::Loop(true)]);
    assert!(link.scenario.presentation().repeat.is_some() && !link.scenario.text().contains("billing"));
}

#[test]
fn the_loop_is_the_latest_rebalance_or_else_the_last_seconds() {
    let seconds = |window: Window| -> Range<u64> {
        let times = window.state.embedding.stretch.times;
        times.start / SECOND..times.end / SECOND
    };
    let at = |seconds| Intent::PauseAt(seconds * SECOND);
    let add = || Intent::Call(Call::Act(json!({ "add_consumer": { "group": "billing" } })));
    assert_eq!(seconds(dialog([load(SEATED)])), 0..10);
    assert_eq!(seconds(dialog([load(SEATED), at(50)])), 40..50);
    assert_eq!(seconds(dialog([at(30), add()])), 28..38, "it has only just begun");
    for assignor in ["range", "cooperative-sticky", "kip-848"] {
        let window = dialog([Intent::ChooseAssignor(assignor.into()), at(100), add(), at(200)]);
        let settled = window.state.run.events().rfind(|event| event.kind == offsetlab_sim::view::EventKind::Rebalanced);
        let end = settled.unwrap().at.div_ceil(SECOND) + 2;
        assert_eq!(seconds(window), 98..end, "{assignor}");
    }
}

#[test]
fn a_bad_stretch_is_refused_at_its_field_and_is_not_copied() {
    let mut window = dialog([load(SEATED)]);
    choose(&mut window, [EmbedIntent::Loop(true)]);
    for (end, text, refusal) in [
        (End::To, "soon", Some((End::To, "share.bad_time"))),
        (End::From, "20s", Some((End::To, "share.bad_time"))),
        (End::To, "400d", Some((End::To, "share.bad_time"))),
        (End::To, "20s", Some((End::To, "share.backwards"))),
        (End::From, "5s", None),
    ] {
        choose(&mut window, [EmbedIntent::Time(end, text.into())]);
        let stretch = &window.state.embedding.stretch;
        assert_eq!((stretch.typed(end), stretch.refusal.as_ref().map(|(end, why)| (*end, why.key))), (text, refusal));
        let effects = window.state.reduce(Intent::CopySnippet(Snippet::Element));
        assert_eq!(effects.iter().any(|effect| matches!(effect, Effect::Copy(_))), refusal.is_none());
    }
}

#[test]
fn a_run_with_a_rebalance_is_embedded_as_a_loop_of_it() {
    let add = Intent::Call(Call::Act(json!({ "add_consumer": { "group": "billing" } })));
    let mut window = dialog([Intent::PauseAt(30 * SECOND), add, Intent::PauseAt(50 * SECOND)]);
    let link = choose(&mut window, []);
    assert_eq!((link.at, link.scenario.presentation().repeat.clone().unwrap().start), (28 * SECOND, 28 * SECOND));
    assert_snippets_have(
        &window,
        r#"scene="offsets" controls="simple" lang="en" loop"#,
        "scene=offsets&controls=simple&lang=en&loop",
    );
}
