//! The list of recent runs.

use crate::state::Intent;
use crate::state::documents::{Document, Origin, Standing};
use crate::state::runs::{Presence, Recent, RecentIntent};
use crate::ui::Snapshot;
use crate::ui::controls::{Button, Section};
use crate::{t, words};
use js_sys::{Date, JSON};
use offsetlab_sim::time::format_clock;
use yew::prelude::*;
use yew_autoprops::autoprops;

const FIRST_SHOWN: usize = 6;

fn origin(origin: &Origin) -> Option<String> {
    Some(t!(match origin {
        Origin::Opening => "recent.opening",
        Origin::Link => "recent.link",
        Origin::Example => "recent.example",
        Origin::File => "recent.file",
        Origin::Import { group } => return Some(t!("recent.import", group = group)),
        Origin::Comparison { setting, value, .. } =>
            return Some(t!("recent.comparison", setting = setting, value = words::label(setting, value))),
        Origin::Lesson => "recent.lesson",
        Origin::Unknown => return None,
    }))
}

fn date(milliseconds: u64, language: &str) -> String {
    let style = JSON::parse(r#"{"month":"short","day":"numeric","hour":"numeric","minute":"numeric"}"#);
    Date::new(&(milliseconds as f64).into()).to_locale_string(language, &style.unwrap_or_default()).into()
}

/// What tells one run from another of the same title.
fn particulars(document: &Document) -> Html {
    let parts = [
        origin(&document.origin),
        (document.changes > 0).then(|| t!("recent.changes", count = document.changes)),
        document.moment.latest.clone(),
        document.draft.as_ref().map(|_| t!("recent.draft")),
        (document.standing == Standing::SetAside).then(|| t!("recent.set_aside")),
        (document.moment.at > 0).then(|| t!("recent.at", time = format_clock(document.moment.at))),
    ];
    html! { <span class="hint particulars">{for parts.into_iter().flatten().map(|part| html! { <span>{part}</span> })}</span> }
}

fn row(index: usize, run: &Recent, language: &str) -> Html {
    let document = run.document();
    let title = document.title_in(language).map_or_else(|| t!("recent.untitled"), String::from);
    // One button for both, so that the keyboard's focus stays on it.
    let (label, name, intent) = match run.presence {
        Presence::Removed => ("↶", "recent.restore", RecentIntent::Restore(index)),
        _ => ("✕", "recent.remove", RecentIntent::Remove(index)),
    };
    let when = match run.presence {
        Presence::OnShow => t!("recent.on_show"),
        Presence::Kept => date(document.changed, language),
        Presence::Removed => t!("recent.removed"),
    };
    html! {
        <li>
            <Button class={classes!("run", (run.presence == Presence::OnShow).then_some("on-show"))}
                disabled={run.presence == Presence::Removed} intent={Intent::Recent(RecentIntent::Open(index))}>
                <strong>{&title}</strong>
                {particulars(document)}
                <span class="hint">{when}</span>
            </Button>
            if run.presence != Presence::OnShow {
                <Button class="icon" {label} name={t!(name, title = title)} intent={Intent::Recent(intent)}
                    single_click=true />
            }
        </li>
    }
}

#[autoprops]
#[component]
pub fn RecentRuns(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let rows = || state.recent.iter().enumerate().map(|(index, run)| row(index, run, state.language.current));
    html! {
        <>
            <ul class="runs">{for rows().take(FIRST_SHOWN)}</ul>
            if state.recent.len() > FIRST_SHOWN {
                <Section title={t!("recent.older")}><ul class="runs">{for rows().skip(FIRST_SHOWN)}</ul></Section>
            }
            <p class="hint">{t!("recent.about")}</p>
        </>
    }
}
