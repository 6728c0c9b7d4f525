//! The Protocol scene: who said what to whom, and who was reading meanwhile.

use super::layout::Layout;
use crate::state::{Controls, Intent, Place, ProtocolIntent, Switch};
use crate::ui::area::{Area, AreaKind};
use crate::ui::controls::Button;
use crate::ui::dom::nothing;
use crate::ui::drawing::{Layer, Picture};
use crate::ui::fields::Toggle;
use crate::ui::{Snapshot, dom, use_dispatch};
use crate::{t, words};
use offsetlab_scene::number;
use offsetlab_scene::protocol::{Band, Columns, Life, LineKey, Row, Script, swatch};
use offsetlab_sim::protocol::Api;
use offsetlab_sim::time::Micros;
use std::collections::BTreeMap;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;
use yew_autoprops::autoprops;

/// Where the window's height does not decide.
const HEIGHT: f64 = 340.0;
const LEAST_HEIGHT: f64 = 240.0;
/// How near the edge of the view a row may be without the view moving.
const MARGIN: i32 = 30;

#[autoprops]
#[component]
pub fn ProtocolScene(snapshot: &Snapshot, layout: &Rc<Layout>) -> Html {
    let state = snapshot.read();
    let script = state.protocol.script.as_ref();
    let width = layout.options.room.width;
    let (lives, has_cut) = script.map(|script| script.looks()).unwrap_or_default();
    let looks = lives.into_iter().map(Some).chain(has_cut.then_some(None));
    let routine = if state.shows_share_group() { "protocol.share_routine" } else { "protocol.routine" };
    let is_current = |script: &&Rc<Script>| !state.protocol.is_replaying() || script.span.contains(&state.run.now());
    html! {
        <>
            <Area kind={AreaKind::Scene} least_height={layout.need(HEIGHT, LEAST_HEIGHT)}>
                if script.filter(is_current).is_some_and(|script| !script.lines.is_empty()) && width > 0.0 {
                    <Diagram snapshot={snapshot.clone()} {width} />
                } else if state.protocol.is_replaying() {
                    <p class="hint empty">{t!("protocol.replaying")}</p>
                } else if script.is_some_and(|script| script.lines.is_empty()) {
                    <p class="hint empty">{t!("protocol.none")}</p>
                }
            </Area>
            <div class="protocol-foot">
                <div class="legend">
                    for look in looks {
                        <span>
                            <Picture shapes={swatch(look)} width=10.0 height=12.0 />
                            {t!(look.map_or("life.cut", Life::label))}
                        </span>
                    }
                </div>
                if state.controls() != Controls::None && state.lesson.is_none() {
                    <div class="protocol-tools">
                        <span class="hint" role="status">
                            {state.screen.reply_at(&Place::Clipboard).as_ref().map(words::text)}
                        </span>
                        <Toggle snapshot={snapshot.clone()} switch={Switch::Routine} label={t!(routine)} />
                        <Button class="small" label={t!("protocol.copy")}
                            intent={Intent::Protocol(ProtocolIntent::Copy)} />
                    </div>
                }
            </div>
        </>
    }
}

/// Scrolls the list, and never the page around it, to the row that the playhead is on.
fn follow(list: &HtmlElement) {
    let Some(row) = [".step:has([aria-current])", ".step.latest"].iter().find_map(|row| dom::find_all(list, row).pop())
    else {
        return list.set_scroll_top(0);
    };
    let row: HtmlElement = row.unchecked_into();
    let phase = row.offset_parent().map_or(0, |phase| phase.unchecked_into::<HtmlElement>().offset_top());
    let top = phase + row.offset_top();
    let lowest = top + row.offset_height() + MARGIN - list.client_height();
    list.set_scroll_top(list.scroll_top().min(top - MARGIN).max(lowest));
}

/// The arrow keys go from row to row, so that the whole diagram is one stop for the Tab key.
fn on_key(event: KeyboardEvent) {
    let Some(row) = event.target_dyn_into::<Element>() else { return };
    let Ok(Some(list)) = row.closest(".exchange") else { return };
    let rows = dom::find_all(&list, ".step > button");
    let Some(index) = rows.iter().position(|other| *other == row) else { return };
    let next = match &*event.key() {
        "ArrowUp" => index.saturating_sub(1),
        "ArrowDown" => (index + 1).min(rows.len() - 1),
        "Home" => 0,
        "End" => rows.len() - 1,
        _ => return,
    };
    event.prevent_default();
    event.stop_propagation();
    _ = rows[next].unchecked_ref::<HtmlElement>().focus();
}

#[autoprops]
#[component]
fn Diagram(snapshot: &Snapshot, width: f64) -> Html {
    let state = snapshot.read();
    let list = use_node_ref();
    let now = state.run.now();
    let chosen = state.protocol.chosen_key();
    let script = state.protocol.script.clone();
    let latest = script.as_ref().and_then(|script| script.lines[..script.present(now)].last()).map(|line| line.key);
    use_effect_with((list.clone(), latest, chosen, width), |(list, ..)| {
        if let Some(list) = list.cast() {
            follow(&list);
        }
    });
    let Some(script) = script else { return nothing() };

    let words = words::catalogue();
    let columns = Columns::new(&script, width);
    let tab_stop = chosen.or(latest).or(script.lines.first().map(|line| line.key));
    let has_future = script.lines.last().map(|line| line.key) != latest;
    // A lesson points at the latest message of a kind. Within an instant that is the first, which is the leader's.
    let mut latest_of: BTreeMap<Api, LineKey> = BTreeMap::new();
    for (api, key) in script.lines[..script.present(now)].iter().filter_map(|line| Some((line.api()?, line.key))) {
        if latest_of.get(&api).is_none_or(|known| known.at < key.at) {
            latest_of.insert(api, key);
        }
    }
    let step = |index: usize| {
        let line = &script.lines[index];
        let standing = match Some(line.key) {
            key if key > latest => Standing::ToCome,
            key if key < latest => Standing::Past,
            _ if has_future => Standing::Present,
            _ => Standing::Last,
        };
        let api = line.api().filter(|api| latest_of.get(api) == Some(&line.key));
        html! {
            <Step key={format!("{:?}", line.key)} line={line.key} row={script.row(index, &columns, now, &words)}
                {api} {standing} is_chosen={chosen == Some(line.key)} is_tab_stop={tab_stop == Some(line.key)}
                is_interactive={state.controls() != Controls::None} />
        }
    };
    let [left, band_width] = [columns.band.start, columns.band.end - columns.band.start].map(number);
    let phase = |Band { lines, class, name }: Band| {
        html! {
            <div key={format!("{:?}", script.lines[lines.start].key)} class="phase" ~style={format!("width:{width}px")}>
                <div class={classes!("band", class)} aria-hidden="true"
                    ~style={format!("left:{left}px;width:{band_width}px")}>
                    <span>{name}</span>
                </div>
                <>{for lines.map(step)}</>
            </div>
        }
    };
    let turn = |label: &'static str, intent, is_offered: bool| {
        html! {
            if is_offered && state.has_playback() {
                <Button class="small" label={t!(label)} intent={Intent::Protocol(intent)} />
            }
        }
    };
    let end: Micros = state.run.frontier();
    html! {
        <div class="protocol" ~style={format!("--band-left:{left}px;--band-width:{band_width}px")}>
            <Picture shapes={script.head(&columns, &words)} {width} height={Columns::HEAD_HEIGHT} />
            <div ref={list} class="exchange" role="group" onkeydown={on_key}
                tabindex={(state.controls() == Controls::None).then_some("0")}
                aria-label={t!("protocol.label", group = &script.sequence.names.group)}>
                {turn("protocol.earlier", ProtocolIntent::Earlier, script.span.start > 0)}
                <div role="list">{for script.bands(&columns, &words).into_iter().map(phase)}</div>
                {turn("protocol.later", ProtocolIntent::Later, script.span.end <= end)}
            </div>
        </div>
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Past,
    /// The latest that has happened, with more below it.
    Present,
    Last,
    ToCome,
}

#[autoprops]
#[component]
fn Step(
    line: &LineKey,
    row: &Row,
    api: &Option<Api>,
    standing: &Standing,
    is_chosen: bool,
    is_tab_stop: bool,
    is_interactive: bool,
) -> Html {
    let line = *line;
    let onclick = use_dispatch().reform(move |_| Intent::Protocol(ProtocolIntent::Choose(line)));
    let (class, text) = match standing {
        Standing::Past => ("", row.text.clone()),
        Standing::Present => ("latest present", row.text.clone()),
        Standing::Last => ("latest", row.text.clone()),
        Standing::ToCome => ("to-come", t!("protocol.to_come", text = &row.text)),
    };
    html! {
        <div class={classes!("step", class, (row.height == 0.0).then_some("in-band"))} role="listitem"
            data-point={api.map(|api| format!("message:{}", api.name()))}
            ~style={format!("height:{}px", number(row.height))}>
            if is_interactive {
                <button type="button" class="over" aria-label={text} aria-current={is_chosen.then_some("true")}
                    tabindex={if is_tab_stop { "0" } else { "-1" }} {onclick} />
            } else {
                <span class="unseen">{text}</span>
            }
            <Layer shapes={row.shapes.clone()} />
        </div>
    }
}
