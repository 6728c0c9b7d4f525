//! The selected group: its state, its settings at a glance, its consumers and its totals.

use super::forms::{edit, labelled, options, select};
use super::{Button, Dialog, acts, button, dialogs, div, memo, on, opens, tag, text, topics, when, with};
use crate::draw::{Shape, hue};
use crate::state::{Controls, State};
use crate::{t, words};
use offsetlab_sim::compare::{ASSIGNORS, settings_for};
use offsetlab_sim::config::CommitStyle;
use offsetlab_sim::time::parse_duration;
use offsetlab_sim::view::{ConsumerView, GroupState, GroupView, Health, Mishap, Picture, Subject};
use serde_json::json;
use yew::prelude::*;

/// Beyond this many consumers the cards are slim, and beyond the next only some are shown.
const ROOMY: usize = 4;
const MOST_SHOWN: usize = 14;
const PROCESS_TIMES: [&str; 9] = ["1ms", "10ms", "50ms", "100ms", "250ms", "500ms", "1s", "2s", "10s"];

pub fn panel(state: &State, picture: &Picture) -> Html {
    let Some(group) = &picture.group else {
        let add = when(state.is_full(), || button("add.group", opens(Dialog::Add)));
        return when(state.lesson.is_none(), || div("panel group", [text("p", "hint", t!("now.no_group")), add]));
    };
    let parts = [
        heading(state, picture, group),
        assignors(state, group),
        quick_settings(state, group),
        cards(state, group),
        totals(state, picture, group),
    ];
    with(div("panel group", parts), &[("data-point", "group")])
}

fn heading(state: &State, picture: &Picture, group: &GroupView) -> Html {
    let tab = |(id, name): &(usize, String)| {
        let chosen = name.clone();
        let choose = on(move |state| (state.screen.group, state.screen.dialog) = (Some(chosen.clone()), None));
        Button::new(name.clone(), "name tab").pressed(*id == group.id).point(&format!("group:{name}")).does(choose)
    };
    let names = match picture.groups.len() {
        1 => text("strong", "name", group.name.clone()),
        _ => div("row tabs", picture.groups.iter().map(tab)),
    };
    let generation = group.totals.generation.max(0) as u64;
    let round =
        t!(if group.modern { "group.epoch" } else { "group.generation" }, state = group.state.name(), n = generation);
    let tone = match group.state {
        GroupState::Stable => "pill good",
        GroupState::Empty | GroupState::Dead => "pill",
        _ => "pill busy",
    };
    let add = when(state.has_control("add"), || {
        Button::new(t!("group.add_consumer"), "primary")
            .point("add")
            .does(acts(json!({ "add_consumer": { "group": group.name } })))
    });
    let pill = with(text("span", tone, round), &[("data-point", "state")]);
    div(
        "heading",
        [
            div("title", [text("span", "kind", t!("kind.group")), names]),
            add,
            div("state", [pill, group_buttons(state, group)]),
        ],
    )
}

fn group_buttons(state: &State, group: &GroupView) -> Html {
    let rebalance = when(state.has_control("rebalance"), || {
        Button::new(t!("group.rebalance"), "small")
            .point("rebalance")
            .does(acts(json!({ "rebalance": { "group": group.name } })))
    });
    let settings = when(state.has_control("settings"), || {
        Button::new(t!("group.settings"), "small").does(opens(Dialog::Settings(Subject::Group(group.id))))
    });
    div("row", [rebalance, settings])
}

fn assignors(state: &State, group: &GroupView) -> Html {
    let choice = |name: &str| {
        let mut settings = settings_for("assignor", name);
        settings["group"] = group.name.as_str().into();
        let change = if name == group.choice { on(|_| {}) } else { acts(json!({ "configure_group": settings })) };
        Button::new(words::label("assignor", name), "")
            .pressed(name == group.choice)
            .point(&format!("assignor:{name}"))
            .does(change)
    };
    when(state.has_control("assignor"), || {
        with(
            div("segments", ASSIGNORS.map(choice)),
            &[("role", "group"), ("aria-label", &t!("group.assignor")), ("data-point", "assignor")],
        )
    })
}

fn quick_settings(state: &State, group: &GroupView) -> Html {
    if !state.has_control("commit") {
        return Html::default();
    }
    let subject = Subject::Group(group.id);
    let sets =
        |field: &'static str| Some(edit(move |state, value| dialogs::set_field(state, subject, field, &value, "")));
    let mut styles = options("commit", CommitStyle::NAMES.map(|(name, _)| name));
    if let Some(interval) = group.auto_commit_interval {
        styles[0].1 = t!("group.auto_every", time = words::duration(interval));
    }
    let current = state.run.settings(subject)["process_time"].as_str().unwrap_or_default().to_owned();
    let times = PROCESS_TIMES.into_iter().chain((!PROCESS_TIMES.contains(&&*current)).then_some(&*current));
    let times = times.map(|time| (time.into(), words::duration(parse_duration(time).unwrap_or(0)))).collect();
    let commit = with(
        labelled(t!("group.commits"), select("commit", group.commit, styles, sets("commit"))),
        &[("data-point", "commit")],
    );
    let pace = when(state.lesson.is_none(), || {
        labelled(t!("group.per_record"), select("process_time", &current, times, sets("process_time")))
    });
    div("quick", [commit, pace])
}

fn cards(state: &State, group: &GroupView) -> Html {
    let mut shown: Vec<&ConsumerView> = group.consumers.iter().collect();
    if shown.len() > MOST_SHOWN {
        let search = words::folded(state.screen.search.trim());
        let rank = |consumer: &ConsumerView| {
            let name = words::folded(&consumer.name);
            (name != search, !name.contains(&search), !matches!(consumer.health, Health::Crashed | Health::Unwell))
        };
        let mut ranked: Vec<_> = shown.iter().map(|&consumer| (rank(consumer), consumer)).collect();
        ranked.sort_by_key(|entry| entry.0);
        shown = ranked.iter().take(MOST_SHOWN / 2).map(|entry| entry.1).collect();
    }
    let controls = ["stop", "crash", "settings"].map(|control| state.has_control(control));
    let list = shown
        .iter()
        .map(|&consumer| memo(Card { consumer: consumer.clone(), group: group.name.clone(), controls }, card));
    let rest = when(shown.len() < group.consumers.len(), || roster(group));
    let none = when(shown.is_empty(), || text("p", "hint nobody-here", t!("group.no_consumers")));
    div(if shown.len() > ROOMY { "cards slim" } else { "cards" }, list.chain([rest, none]))
}

/// Every member of a large group as one small square.
fn roster(group: &GroupView) -> Html {
    let squares = |members: &Vec<(usize, String, Health)>| {
        let square = |(id, name, health): &(usize, String, Health)| {
            let class = match health {
                Health::Crashed | Health::Unwell => "bad",
                Health::Idle | Health::Stopped => "idle",
                _ => "",
            };
            let square = Button::new(String::new(), class)
                .named(name.clone())
                .does(opens(Dialog::Settings(Subject::Consumer(*id))));
            // The keyboard's way to a member is the search field, not hundreds of tab stops.
            with(square, &[("tabindex", "-1")])
        };
        with(div("roster", members.iter().map(square)), &[("aria-hidden", "true")])
    };
    let calm = |health| if health == Health::Rebalancing { Health::Active } else { health };
    let members: Vec<_> = group
        .consumers
        .iter()
        .map(|consumer| (consumer.seat.id, consumer.name.clone(), calm(consumer.health)))
        .collect();
    let summary = t!("group.roster", count = group.consumers.len(), idle = group.totals.idle);
    div("", [text("p", "hint", summary), memo(members, squares)])
}

#[derive(PartialEq)]
struct Card {
    consumer: ConsumerView,
    group: String,
    /// Stop, crash and settings.
    controls: [bool; 3],
}

fn card(Card { consumer, group, controls: [may_stop, may_crash, may_set] }: &Card) -> Html {
    let name = &consumer.name;
    let action = |label: &'static str, kind: &str| {
        let action = json!({ format!("{kind}_consumer"): { "group": group, "name": name } });
        Button::new(t!(label), "small")
            .named(format!("{} {name}", t!(label)))
            .point(&format!("{kind}:{name}"))
            .does(acts(action))
    };
    // Restart takes the place of Crash, so that the keyboard's focus stays where it was.
    let buttons = [
        when(consumer.running && *may_stop, || action("consumer.stop", "stop")),
        match consumer.running {
            true => when(*may_crash, || action("consumer.crash", "crash")),
            false => when(*may_stop || *may_crash, || action("consumer.restart", "start")),
        },
        when(*may_set, || {
            Button::new("⋯".into(), "small icon")
                .named(t!("settings.of", name = name))
                .does(opens(Dialog::Settings(Subject::Consumer(consumer.seat.id))))
        }),
    ];
    let held = match consumer.partitions.len() {
        0 => t!("consumer.no_partitions"),
        1..=6 if consumer.partitions.iter().map(String::len).sum::<usize>() <= 22 => consumer.partitions.join(" "),
        count => t!("topic.partitions", count = count),
    };
    let notes = [
        (name.chars().count() > 4).then(|| name.clone()),
        consumer.leads.then(|| t!("consumer.leader")),
        consumer.is_static.then(|| t!("consumer.static")),
        consumer.epoch.map(|epoch| t!("consumer.epoch", n = epoch.max(0) as u64)),
    ];
    let notes: String = notes.into_iter().flatten().map(|note| format!(" · {note}")).collect();
    let status = words::text(&consumer.status);
    let summary = [
        with(
            tag("p", "held", [text("strong", "", &held), text("span", "hint", &notes)]),
            &[("title", &(held + &notes))],
        ),
        with(text("p", "status", status.clone()), &[("title", &status)]),
    ];
    let health = match consumer.health {
        Health::Active => "",
        Health::Idle | Health::Rebalancing => "waiting",
        Health::Unwell => "unwell",
        Health::Crashed => "crashed",
        Health::Stopped => "stopped",
    };
    let card = div(
        &format!("card {} {health}", hue(consumer.seat)),
        [rings(consumer), div("summary", summary), div("row", buttons)],
    );
    with(card, &[("data-consumer", &consumer.seat.id.to_string()), ("data-point", &format!("consumer:{name}"))])
}

/// The outer ring drains between heartbeats, and the inner one between polls.
fn rings(consumer: &ConsumerView) -> Html {
    let circle = |class: &str, radius: f64| Shape::new("circle", class, &[("cx", 24.0), ("cy", 24.0), ("r", radius)]);
    let arc = |class: &str, radius: f64, left: Option<u8>| {
        circle(class, radius)
            .with("pathLength", "100".into())
            .with("stroke-dasharray", format!("{} 100", left.unwrap_or(0)))
    };
    let left =
        |timeout| consumer.countdown.filter(|c| c.timeout == timeout).map(|c| (c.left * 100 / c.of.max(1)) as u8);
    let percent = |left: Option<u8>| left.map_or("–".into(), |left| format!("{left}%"));
    let label = t!(
        "consumer.rings",
        name = &consumer.name,
        session = percent(left(offsetlab_sim::view::Timeout::Session)),
        poll = percent(left(offsetlab_sim::view::Timeout::Poll))
    );
    let initials = topics::initials(&consumer.name);
    let shapes = vec![
        Shape::title(label),
        circle("track", 22.0),
        arc("session", 22.0, left(offsetlab_sim::view::Timeout::Session)),
        arc("poll", 17.8, left(offsetlab_sim::view::Timeout::Poll)),
        circle("face", 15.0),
        Shape::text(if initials.chars().count() > 3 { "long" } else { "" }, 24.0, 28.5, initials),
    ];
    Shape::svg("rings", 48.0, 48.0, shapes).with("viewBox", "0 0 48 48".into()).with("role", "img".into()).into_html()
}

fn totals(state: &State, picture: &Picture, group: &GroupView) -> Html {
    if !state.has_panel("totals") {
        return Html::default();
    }
    let (totals, lag) = (&group.totals, state.run.lag_view(group.id));
    let figure = |key: &'static str, point: &str, count: u64, is_bad: bool, mishap: Option<Mishap>| {
        let shown = if count < 1_000_000 {
            words::count(count)
        } else {
            t!("group.millions", n = crate::draw::number(count as f64 / 1e6))
        };
        let parts = [text("strong", if is_bad { "bad" } else { "" }, shown), text("span", "hint", t!(key))];
        match mishap.filter(|_| state.setting.controls != Controls::None) {
            Some(mishap) => html! {
                <button type="button" class="figure-of" data-point={point.to_owned()} onclick={super::clicked(opens(Dialog::Incidents(mishap)))}>{for parts}</button>
            },
            None => with(div("figure-of", parts), &[("data-point", point)]),
        }
    };
    let mishap = |key, point, count: u64, mishap| figure(key, point, count, count > 0, Some(mishap));
    let vanished: u64 = picture.feeding_producers().map(|producer| producer.totals.acked_lost).sum();
    // Without commits there is no lag to grow, even while the backlog does.
    let growing = lag.growing && totals.lag > 0;
    let figures = [
        figure(if growing { "total.lag_growing" } else { "total.lag" }, "lag", totals.lag, growing, None),
        figure("total.processed", "processed", totals.processed, false, None),
        mishap("total.duplicates", "duplicates", totals.duplicates, Mishap::Duplicated),
        mishap("total.lost", "lost", totals.lost, Mishap::Lost),
        when(vanished > 0, || mishap("total.vanished", "vanished", vanished, Mishap::Lost)),
        when(totals.skipped > 0, || mishap("total.skipped", "skipped", totals.skipped, Mishap::Skipped)),
        when(totals.dead_lettered > 0, || {
            mishap("total.dead_lettered", "dead_lettered", totals.dead_lettered, Mishap::DeadLettered)
        }),
        figure("total.moved", "moved", totals.partitions_moved, false, None),
    ];
    with(div("totals", figures), &[("data-point", "totals")])
}
