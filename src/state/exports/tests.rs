use super::csv::csv_text;
use super::*;
use crate::state::mock::{figure, settle as send};
use crate::state::{Intent, Source};
use crate::words;
use offsetlab_sim::link;
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::time::SECOND;
use offsetlab_sim::view::{Event, Tone};
use serde_json::json;

/// Every name has `qq` in it, and those in the pictures are as wide as their replacements.
const SECRET: &str = r#"
    version = 1
    title = "qq title"
    view.caption = "qq caption"
    cluster.brokers = 3
    topics = [{ name = "qqtic-1", partitions = 4, replication_factor = 3 }]
    producers = [{ name = "qq-till", topic = "qqtic-1", rate = 9, keys = { qq-ann = 3, qq-bob = 2, qq-cy = 1 } }]
    timeline = [
        { at = "9s", produce = { producer = "qq-till", key = "qq-dee" } },
        { at = "12s", add_consumer = { group = "qqrup-1", name = "qqnsumer-3" } },
        { at = "30s", add_group = { name = "qqrup-2", topics = ["qqtic-1"], consumers = 1 } },
    ]
    [[groups]]
    name = "qqrup-1"
    topics = ["qqtic-1"]
    consumers = [{ name = "qqnsumer-1" }, { name = "qqnsumer-2" }]
    process_time = "400ms"
    config.partition.assignment.strategy = "sticky"
"#;

fn showing(text: &str) -> State {
    let mut state = figure(Ok(Source::Scenario(Scenario::parse(text).unwrap())));
    send(&mut state, Intent::SetPlaying(false));
    state
}

/// At 20 s, having been to 40 s.
fn secret() -> State {
    let mut state = showing(SECRET);
    send(&mut state, Intent::PauseAt(40 * SECOND));
    send(&mut state, Intent::PauseAt(20 * SECOND));
    state
}

fn saved(state: &mut State, export: Export, hides_names: bool) -> Option<String> {
    send(state, Intent::Switch(Switch::HideNames, hides_names));
    send(state, Intent::Export(export)).into_iter().find_map(|effect| match effect {
        Effect::Save { text, .. } | Effect::SavePng { svg: text } => Some(text),
        _ => None,
    })
}

/// The words of a table, or of a picture without its markup.
fn wording(file: &str) -> Vec<&str> {
    file.split('<').map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text)).collect()
}

#[test]
fn with_the_names_replaced_each_file_differs_only_in_them() {
    let mut state = secret();
    let pictures = Scene::NAMES.iter().flat_map(|&(_, scene)| [(scene, Export::Svg), (scene, Export::Png)]);
    for (scene, export) in pictures.chain([Export::LagCsv, Export::EventsCsv].map(|table| (Scene::Offsets, table))) {
        send(&mut state, Intent::ShowScene(scene));
        let [real, hidden] = [false, true].map(|hides| saved(&mut state, export, hides).unwrap());
        assert!(real.contains("qq") && !hidden.contains("qq"), "{export:?} of {scene:?}");
        let names = [
            ("qqtic-1", "topic-1"),
            ("qqrup-1", "group-1"),
            ("qqrup-2", "group-2"),
            ("qqnsumer", "consumer"),
            ("qq-till", "producer-1"),
            ("qq-dee", "key_4"),
        ];
        let initials = [("q1", "c1"), ("q2", "c2"), ("q3", "c3")];
        let expected = names.iter().chain(&initials).fold(real, |text, (old, new)| text.replace(old, new));
        let hidden = wording(&hidden);
        let expected = wording(&expected);
        assert_eq!(hidden.iter().zip(&expected).find(|(a, b)| a != b), None, "{export:?} of {scene:?}");
        assert_eq!(hidden.len(), expected.len());
        assert_eq!(state.screen.reply, None);
    }
}

#[test]
fn whoever_opens_the_link_or_the_scenario_sees_the_same_lag() {
    let mut state = secret();
    let file = Scenario::parse(&saved(&mut state, Export::Scenario, true).unwrap()).unwrap();
    let link = link::decode(&state.shared_link()).unwrap();
    assert_eq!((link.at, link.group.as_deref().unwrap_or("group-1")), (20 * SECOND, "group-1"));
    for scenario in [file, link.scenario] {
        assert!(!scenario.text().contains("qq"));
        let mut run = Run::new(scenario);
        run.seek(link.at);
        let ours = &state.run.report().groups["qqrup-1"];
        let theirs = &run.report().groups["group-1"];
        assert!(ours.lag > 0);
        assert_eq!((theirs.lag, theirs.processed, theirs.coordinator), (ours.lag, ours.processed, ours.coordinator));
    }
}

#[test]
fn the_sentence_about_a_step_of_a_rebalance_loses_its_names_too() {
    let mut state = secret();
    let names_someone = |event: &&Event| event.tone == Tone::Phase && words::text(&event.message).contains("qq");
    let at = state.run.events().rfind(names_someone).unwrap().at;
    send(&mut state, Intent::PauseAt(at + 1));
    let sentence = words::text(&state.phase().unwrap().message).replace("qqnsumer", "consumer");
    let svg = saved(&mut state, Export::Svg, true).unwrap();
    assert!(svg.contains(&format!("<title>{sentence}</title>")) && !svg.contains("qq"), "{sentence}");
}

#[test]
fn names_that_cannot_be_replaced_stop_every_export() {
    let group = |name, consumer| json!({ "name": name, "topics": ["t"], "consumers": [{ "name": consumer }] });
    let groups = [group("a/b", "c"), group("a", "b/c")];
    let mut state =
        showing(&json!({ "version": 1, "topics": [{ "name": "t", "partitions": 1 }], "groups": groups }).to_string());
    for export in [Export::Scenario, Export::Svg, Export::Png, Export::LagCsv, Export::EventsCsv] {
        assert_eq!(saved(&mut state, export, true), None);
        assert_eq!(state.screen.reply_at(&Place::Clipboard), Some(msg!("error.cannot_rename")));
    }
    assert_eq!(state.shared_link(), "");
}

#[test]
fn the_picture_follows_the_scene() {
    let mut state = secret();
    let marks = ["class=\"lag\"", "class=\"before\"", "JoinGroup", "Broker 3"];
    for (index, (_, scene)) in Scene::NAMES.into_iter().enumerate() {
        send(&mut state, Intent::ShowScene(scene));
        let svg = saved(&mut state, Export::Svg, false).unwrap();
        assert_eq!(marks.map(|mark| svg.contains(mark)), [0, 1, 2, 3].map(|own| own == index), "{scene:?}");
    }
}

#[test]
fn the_lag_table_has_the_charts_points_even_after_a_step_back() {
    let mut state = secret();
    let chart = state.run.timeline(state.group().unwrap(), 600, 1).lag;
    let csv = saved(&mut state, Export::LagCsv, false).unwrap();
    let rows: Vec<&str> =
        csv.lines().filter(|row| row.contains("qqrup-1")).filter_map(|row| row.rsplitn(4, ',').last()).collect();
    let points: Vec<String> = chart.iter().map(|(at, lag)| format!("{},\"qqrup-1\",{lag}", at / 1000)).collect();
    assert_eq!(rows, points);
    assert!(csv.lines().last().unwrap().starts_with("40000,\"qqrup-2\","), "a group that is yet to be added");
}

#[test]
fn the_lag_table_has_latencies_only_where_something_was_finished() {
    let scenario = "version = 1\ntopics = [{ name = 't', partitions = 1, records = 1 }]\n[[groups]]\nname = 'g'\n\
        topics = ['t']\nconsumers = [{ owns.t = [0] }]\ncommitted.t = [0]\nprocess_time = '500ms'";
    let mut run = Run::new(Scenario::parse(scenario).unwrap());
    run.seek(offsetlab_sim::time::SECOND);
    let csv = lag_csv(&run);
    let only = run.report().groups["g"].latency_ms.unwrap().p50;
    let rows: Vec<&str> = csv.lines().collect();
    assert_eq!(rows[0], "time_ms,group,lag,latency_p50_ms,latency_p99_ms,latency_max_ms");
    assert_eq!(rows[3..6], ["400,\"g\",1,,,", &format!("600,\"g\",1,{only},{only},{only}"), "800,\"g\",1,,,"]);
}

#[test]
fn names_stay_text() {
    assert_eq!(csv_text("=SUM(A1)"), "\"'=SUM(A1)\"");
    assert_eq!(csv_text(" @x, \"y\""), "\"' @x, \"\"y\"\"\"");
}

#[test]
fn mermaid_text_has_the_same_lines_without_the_names() {
    let mut state = secret();
    send(&mut state, Intent::ShowScene(Scene::Protocol));
    let [real, replaced] = [false, true].map(|hides_names| {
        send(&mut state, Intent::Switch(Switch::HideNames, hides_names));
        let effects = send(&mut state, Intent::Protocol(crate::state::ProtocolIntent::Copy));
        effects.into_iter().find_map(|effect| if let Effect::Copy(text) = effect { Some(text) } else { None }).unwrap()
    });
    assert!(real.contains("qq") && !replaced.contains("qq"), "{replaced}");
    assert_eq!(replaced.lines().count(), real.lines().count());
}

fn figure_file(state: &mut State, export: FigureExport) -> Option<String> {
    send(state, Intent::ExportFigure(export)).into_iter().find_map(|effect| match effect {
        Effect::Save { text, .. } => Some(text),
        _ => None,
    })
}

fn animated(from: &str, until: &str) -> FigureExport {
    FigureExport::Animated([from.into(), until.into()])
}

#[test]
fn a_figure_has_no_real_name_once_they_are_replaced_and_leaves_the_run_where_it_was() {
    let mut state = secret();
    for (_, scene) in Scene::NAMES {
        send(&mut state, Intent::ShowScene(scene));
        for export in [FigureExport::Still, animated("11s", " 14s ")] {
            for hides in [false, true] {
                send(&mut state, Intent::Switch(Switch::HideNames, hides));
                let svg = figure_file(&mut state, export.clone()).unwrap();
                assert_eq!(svg.contains("qq"), !hides, "{export:?} of {scene:?}");
            }
        }
    }
    assert_eq!(state.run.now(), 20 * SECOND);
}

#[test]
fn a_stretch_that_is_none_is_refused_and_a_long_one_can_be_cancelled() {
    let mut state = secret();
    for (from, until, key) in
        [("5", "9s", "share.bad_time"), ("0s", "400d", "share.bad_time"), ("9s", "9s", "share.backwards")]
    {
        assert_eq!(figure_file(&mut state, animated(from, until)), None);
        assert_eq!(state.screen.reply_at(&FigureFile::PLACE).unwrap().key, key);
    }
    state.reduce(Intent::ExportFigure(animated("0s", "300d")));
    assert_eq!((state.figure_file.percent(), state.wants_slice()), (Some(0), true));
    assert_eq!(figure_file(&mut state, FigureExport::Cancel), None);
}
