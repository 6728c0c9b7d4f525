//! The sentence that says what is happening, and notices above it.

use super::{Button, button, div, on, tag, text, when, with};
use crate::state::import::CAPTION;
use crate::state::lesson::Lesson;
use crate::state::{Page, State};
use crate::{t, words};
use offsetlab_sim::time::{SECOND, format_clock};
use offsetlab_sim::view::Tone;
use yew::prelude::*;

pub fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Action => "tone-action",
        Tone::Phase => "tone-phase",
        Tone::Trouble => "tone-trouble",
        Tone::Note | Tone::Detail => "tone-note",
    }
}

pub fn sentence(state: &State) -> Html {
    if let Some(seek) = state.player.seeking {
        let done = (state.run.now() * 100 / seek.to.max(1)).to_string();
        let label = t!("play.seeking", time = format_clock(seek.to));
        let progress = with(tag("progress", "", []), &[("max", "100"), ("value", &done), ("aria-label", &label)]);
        return div(
            "sentence tone-note",
            [text("p", "", label), progress, button("play.cancel", on(State::cancel_seek))],
        );
    }
    let situation = state.situation();
    let headline = words::text(&situation.message);
    let wait = situation
        .until
        .filter(|&until| until > state.run.now() + SECOND && state.lesson.is_none() && state.has_control("playback"));
    let skip = wait.map(|until| Button::new(t!("play.skip"), "").does(on(move |state| state.skip_to(until))));
    // Only the headline is announced: the explanation's numbers change all the time.
    let headline =
        with(text("strong", "", format!("{headline}.")), &[("aria-live", "polite"), ("aria-atomic", "true")]);
    // The explanation could give away the answer to a prediction.
    let is_asking = state.lesson.as_ref().is_some_and(Lesson::awaits_choice);
    let detail = when(!is_asking, || Html::from(format!(" {}", words::detail(&situation.message))));
    let words = tag("p", "", [headline, detail]);
    with(
        div(&format!("sentence {}", tone_class(situation.tone)), [words, skip.unwrap_or_default()]),
        &[("data-point", "sentence")],
    )
}

pub fn notice(state: &State) -> Html {
    let notice = state.screen.notice.as_ref().map(|notice| {
        let dismiss =
            Button::new("✕".into(), "icon").named(t!("dialog.close")).does(on(|state| state.screen.notice = None));
        let (class, role) = if notice.key == CAPTION { ("notice quiet", "status") } else { ("notice", "alert") };
        with(div(class, [text("p", "", words::text(notice)), dismiss]), &[("role", role)])
    });
    let visiting = when(
        state.visit.away && state.setting.app && state.lesson.is_none() && state.screen.page == Page::Playground,
        || {
            let choices =
                [button("nav.keep_run", on(State::keep_as_own)), button("nav.own_run", on(State::return_to_own_run))];
            div("notice quiet", [text("p", "", t!("nav.visiting")), div("row", choices)])
        },
    );
    div("notices", [notice.unwrap_or_default(), visiting])
}
