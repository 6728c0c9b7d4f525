//! What has happened, newest first.

use super::sentence::tone_class;
use crate::state::{Intent, Switch};
use crate::ui::Snapshot;
use crate::ui::controls::Button;
use crate::{t, words};
use offsetlab_sim::time::format_clock;
use offsetlab_sim::view::{Event, Tone};
use yew::prelude::*;
use yew_autoprops::autoprops;

const MOST_LINES: usize = 40;

#[autoprops]
#[component]
pub fn Log(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let group = state.group();
    let shows_callbacks = state.is_on(Switch::Callbacks);
    let is_relevant = |event: &&Event| {
        event.group.is_none_or(|theirs| Some(theirs) == group) && (event.tone != Tone::Detail || shows_callbacks)
    };
    let mut lines: Vec<(Event, u64)> = Vec::new();
    for event in state.run.events().rev().filter(is_relevant).take(MOST_LINES * 10) {
        let is_full = lines.len() == MOST_LINES;
        match lines.last_mut() {
            Some((later, times)) if later.message == event.message => *times += 1,
            _ if is_full => break,
            _ => lines.push((event.clone(), 1)),
        }
    }
    html! {
        <div class="panel log" data-point="log">
            <span class="kind">{t!("log.title")}</span>
            if lines.is_empty() {
                <p class="hint">{t!("log.empty")}</p>
            } else {
                <Lines {lines} can_seek={state.has_playback()} />
            }
        </div>
    }
}

/// Each event comes with how many times it happened in a row.
#[autoprops]
#[component]
fn Lines(lines: &Vec<(Event, u64)>, can_seek: bool) -> Html {
    let line = |(event, times): &(Event, u64)| {
        let content = html! {
            <>
                <span class="hint time">{format_clock(event.at)}</span>
                <strong>{words::text(&event.message)}{(*times > 1).then(|| format!(" ×{times}"))}</strong>
                <span class="hint">{words::detail(&event.message)}</span>
            </>
        };
        html! {
            <li class={tone_class(event.tone)}>
                if can_seek {
                    <Button intent={Intent::PauseAt(event.at + 1)}>{content}</Button>
                } else {
                    <div>{content}</div>
                }
            </li>
        }
    };
    html! { <ol tabindex="0" aria-label={t!("log.title")}>{for lines.iter().map(line)}</ol> }
}
