//! The sentence that says what is happening.

use crate::state::lesson::Lesson;
use crate::state::{Intent, Size, WorkingIntent};
use crate::ui::Snapshot;
use crate::ui::controls::Button;
use crate::{t, words};
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::time::{SECOND, format_clock};
use offsetlab_sim::view::EventKind;
use offsetlab_sim::view::Tone;
use yew::prelude::*;
use yew_autoprops::autoprops;

pub fn tone_class(tone: Tone) -> &'static str {
    match tone {
        Tone::Action => "tone-action",
        Tone::Phase => "tone-phase",
        Tone::Trouble => "tone-trouble",
        Tone::Note | Tone::Detail => "tone-note",
    }
}

#[autoprops]
#[component]
pub fn Sentence(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    if let Some(seek) = state.player.seeking {
        let label = t!("play.seeking", time = format_clock(seek.to));
        return html! {
            <div class="sentence tone-note">
                <p>{&label}</p>
                <progress max="100" value={(state.run.now() * 100 / seek.to.max(1)).to_string()} aria-label={label} />
                <Button label={t!("play.cancel")} intent={Intent::CancelSeek} />
            </div>
        };
    }
    let situation = state.situation();
    let wait = situation.until.filter(|&until| until > state.run.now() + SECOND && state.has_playback());
    let is_outcome = situation.kind == EventKind::Rebalanced;
    // The explanation could give away the answer to a prediction.
    let is_asking = state.lesson.as_ref().is_some_and(Lesson::awaits_choice);
    // Between the rounds of a cooperative rebalance, a member without partitions is only waiting for them.
    let is_settled = |group| {
        state.run.picture(Some(group)).partitions().all(|(topic, view)| !topic.subscribed || view.owner.is_some())
    };
    let idle = state
        .group()
        .filter(|_| is_outcome && state.lesson.is_none())
        .and_then(|group| state.run.idleness(group).filter(|_| is_settled(group)));
    let detail = match idle {
        // A phone has no room for the moves too, and the idle card is likely to be off its screen.
        Some(idle) if state.size() == Size::Narrow => format!("{}.", words::text(&idle)),
        Some(idle) => format!("{}. {}", words::text(&idle), words::detail(&situation.message)),
        None => words::detail(&situation.message),
    };
    html! {
        <div class={classes!("sentence", tone_class(situation.tone))} data-point="sentence">
            <p>
                // Only the headline is announced: the explanation's numbers change all the time.
                <strong aria-live="polite" aria-atomic="true">{words::text(&situation.message) + "."}</strong>
                if !is_asking {
                    {format!(" {detail}")}
                }
            </p>
            if let Some(until) = wait {
                <Button label={t!("play.skip")} intent={Intent::SkipTo(until)} />
            } else if is_outcome && state.is_full() && state.scene() != Scene::Assignment {
                <Button label={t!("assignment.why")} intent={Intent::Working(WorkingIntent::Explain)} />
            }
        </div>
    }
}
