//! The run as a figure for another page: what it is to show, its markup, and how it will look.

use super::share::{Copyable, LinkOptions};
use crate::state::embedding::{EmbedIntent, Theme, scene_name};
use crate::state::{Controls, End, Intent, Snippet};
use crate::ui::controls::{Refusal, Section};
use crate::ui::fields::{Checkbox, Labelled, Select, TextField};
use crate::ui::{ReformSome, Snapshot, use_dispatch};
use crate::words::scene_title;
use crate::{t, words};
use offsetlab_sim::scenario::presentation::{Control, Part, Scene};
use yew::prelude::*;
use yew::virtual_dom::VTag;
use yew_autoprops::autoprops;

/// The value of the choice that leaves an attribute out.
const HOSTS: &str = "host";

#[autoprops]
#[component]
pub fn Embed(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    if let Some(reason) = state.why_no_link() {
        return html! { <><p class="refusal">{words::text(&reason)}</p><LinkOptions snapshot={snapshot.clone()} /></> };
    }
    let snapshot = || snapshot.clone();
    let chosen = &state.embedding;
    // By hand, since the macro takes `controls` for a video's flag.
    let mut preview = VTag::new("offset-lab");
    // A figure never shrinks back, so one with other parts is another element.
    preview.key = Some(format!("{:?}", (chosen.scene, chosen.controls, &chosen.panels, chosen.is_side_by_side)).into());
    preview.add_attribute("class", "preview");
    preview.add_attribute("link", state.screen.link.clone());
    for (name, value) in chosen.attributes() {
        preview.add_attribute(name, value.unwrap_or_default());
    }
    html! {
        <div class="embed">
            <div class="stack">
                <Looks snapshot={snapshot()} />
                <Loop snapshot={snapshot()} />
                if chosen.controls == Controls::Simple {
                    <Parts snapshot={snapshot()} />
                } else if chosen.controls == Controls::None && state.control_suits_group(Control::Assignor) {
                    <Tick name="assignors" label={t!("embed.side_by_side")} checked={chosen.is_side_by_side}
                        intent={EmbedIntent::SideBySide(!chosen.is_side_by_side)} />
                }
            </div>
            <div class="shown">
                <p class="hint">{t!("embed.about")}</p>
                {Html::from(preview)}
            </div>
            <div class="stack">
                <fieldset class="snippets" disabled={chosen.is_refused()}>
                    <Copyable snapshot={snapshot()} label={t!("embed.element")} snippet={Snippet::Element} />
                    <Copyable snapshot={snapshot()} label={t!("embed.iframe")} snippet={Snippet::Frame} />
                </fieldset>
                <LinkOptions snapshot={snapshot()} />
                <p class="hint">{t!("embed.other_origin", site = &state.surroundings.base)}</p>
            </div>
        </div>
    }
}

/// One of a few things, each with its value, its label and what choosing it asks for.
#[autoprops]
#[component]
fn OneOf(
    name: &'static str,
    label: &AttrValue,
    value: &'static str,
    options: &Vec<(&'static str, String, EmbedIntent)>,
) -> Html {
    let choices: Vec<_> = options.iter().map(|(value, label, _)| (value.to_string(), label.clone())).collect();
    let options = options.clone();
    let onchange = use_dispatch().reform_some(move |value: String| {
        options.iter().find(|option| option.0 == value).map(|option| Intent::Embed(option.2.clone()))
    });
    html! { <Labelled {label}><Select {name} {value} {choices} {onchange} /></Labelled> }
}

/// `intent` is what a click on it asks for.
#[autoprops]
#[component]
fn Tick(name: &AttrValue, label: &AttrValue, checked: bool, intent: &EmbedIntent) -> Html {
    let intent = intent.clone();
    let onchange = use_dispatch().reform(move |_| Intent::Embed(intent.clone()));
    html! { <label class="toggle"><Checkbox {name} {checked} {onchange} />{label}</label> }
}

#[autoprops]
#[component]
fn Looks(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let chosen = &state.embedding;
    let scenes = Scene::NAMES.map(|(name, scene)| (name, scene_title(scene), EmbedIntent::Scene(scene)));
    let controls = [(Controls::None, "embed.none"), (Controls::Simple, "embed.simple"), (Controls::Full, "embed.full")]
        .map(|(controls, label)| (controls.name(), t!(label), EmbedIntent::Controls(controls)));
    let themes = [(Some(Theme::Light), "embed.light"), (Some(Theme::Dark), "embed.dark"), (None, "embed.hosts")]
        .map(|(theme, label)| (theme.map_or(HOSTS, Theme::name), t!(label), EmbedIntent::Theme(theme)));
    let languages: Vec<_> = words::languages()
        .map(|(code, name)| (code, name.to_owned(), EmbedIntent::Language(Some(code))))
        .chain([(HOSTS, t!("embed.hosts"), EmbedIntent::Language(None))])
        .collect();
    html! {
        <div class="pairs">
            <OneOf name="scene" label={t!("embed.scene")} value={scene_name(chosen.scene)} options={scenes.to_vec()} />
            <OneOf name="controls" label={t!("embed.controls")} value={chosen.controls.name()}
                options={controls.to_vec()} />
            <OneOf name="theme" label={t!("embed.theme")} value={chosen.theme.map_or(HOSTS, Theme::name)}
                options={themes.to_vec()} />
            <OneOf name="lang" label={t!("embed.language")} value={chosen.language.unwrap_or(HOSTS)}
                options={languages} />
        </div>
    }
}

#[autoprops]
#[component]
fn Loop(snapshot: &Snapshot) -> Html {
    let dispatch = use_dispatch();
    let state = snapshot.read();
    let loops = state.embedding.loops;
    let stretch = &state.embedding.stretch;
    let field = |end, name: &'static str, label| {
        let onchange = dispatch.reform(move |text| Intent::Embed(EmbedIntent::Time(end, text)));
        let message = stretch.refusal.clone().filter(|refusal| refusal.0 == end).map(|refusal| refusal.1);
        html! {
            <div class="action">
                <Labelled label={t!(label)}><TextField {name} value={stretch.typed(end).to_owned()} {onchange} /></Labelled>
                <Refusal {message} />
            </div>
        }
    };
    html! {
        <div>
            <Tick name="loop" label={t!("embed.loop")} checked={loops} intent={EmbedIntent::Loop(!loops)} />
            if loops {
                <div class="pairs">{field(End::From, "from", "share.from")}{field(End::To, "until", "share.until")}</div>
            }
        </div>
    }
}

fn section<T>(title: &'static str, all: Vec<T>, chosen: &[T], intent: fn(T, bool) -> EmbedIntent) -> Html
where
    T: Copy + PartialEq + Into<&'static str>,
{
    let ticked = all.iter().filter(|one| chosen.contains(one)).count();
    let tick = |&one: &T| {
        let name: &str = one.into();
        let checked = chosen.contains(&one);
        html! { <Tick {name} label={words::label("part", name)} {checked} intent={intent(one, !checked)} /> }
    };
    html! {
        <Section title={t!(title, n = ticked, count = all.len())}>
            <div class="pairs">{for all.iter().map(tick)}</div>
        </Section>
    }
}

/// Which panels and controls a simple figure has.
#[autoprops]
#[component]
fn Parts(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let chosen = &state.embedding;
    let panels = Part::PANELS.iter().copied().filter(|&part| state.panel_suits_group(part));
    let controls = Control::ALL.iter().copied().filter(|&control| state.control_suits_group(control));
    html! {
        <div>
            {section("embed.panels", panels.collect(), &chosen.panels, EmbedIntent::Panel)}
            {section("embed.buttons", controls.collect(), &chosen.named_controls, EmbedIntent::Control)}
        </div>
    }
}
