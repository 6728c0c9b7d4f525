//! The bar along the top, and a figure's line along the bottom.

use super::{Button, button, div, on, opens, tag, text, when, with};
use crate::state::{Controls, Dialog, Page, State};
use crate::{browser, t, words};
use yew::prelude::*;

pub fn header(state: &State) -> Html {
    let current = if state.lesson.is_some() { Page::Lessons } else { state.screen.page };
    let pages = [
        (Page::Playground, "#playground", "nav.playground"),
        (Page::Lessons, "#lessons", "nav.lessons"),
        (Page::Compare, "#compare", "nav.compare"),
        (Page::Import, "#import", "nav.import"),
    ];
    let link = |(page, href, label): (Page, &str, &'static str)| {
        with(
            text("a", "", t!(label)),
            &[("href", href), ("aria-current", if page == current { "page" } else { "false" })],
        )
    };
    let (next, name) = words::languages()
        .skip_while(|(code, _)| *code != state.language)
        .chain(words::languages())
        .nth(1)
        .unwrap_or_default();
    let dark = state.is_dark();
    let in_playground = current == Page::Playground;
    let tools = [
        when(in_playground, || button("nav.scenario", opens(Dialog::Editor))),
        when(in_playground, || button("nav.share", opens(Dialog::Share))),
        when(in_playground, || button("nav.embed", opens(Dialog::Embed))),
    ];
    let preferences = [
        when(state.setting.app, || {
            Button::new(next.to_ascii_uppercase(), "")
                .named(format!("{}: {name}", next.to_ascii_uppercase()))
                .does(on(move |state| state.choose_language(next)))
        }),
        when(state.setting.app, || {
            let switch = on(move |state| {
                state.chosen_dark = Some(!dark);
                browser::remember("theme", if dark { "light" } else { "dark" });
            });
            button(if dark { "nav.light" } else { "nav.dark" }, switch)
        }),
        Button::new("?".into(), "icon").named(t!("help.title")).does(opens(Dialog::Help)),
    ];
    let nav = when(state.setting.app, || tag("nav", "", pages.map(link)));
    let (frame, title) = if state.setting.app { ("header", "h1") } else { ("div", "strong") };
    tag(
        frame,
        "top",
        [text(title, "brand", "Offset Lab"), nav, div("row tools", tools), div("row preferences", preferences)],
    )
}

pub fn footer(state: &State) -> Html {
    if state.setting.app {
        return Html::default();
    }
    let caption = state.run.scenario().presentation().caption.get(state.language);
    // The link is made when it is about to be used, since it holds the present moment.
    let refresh = || Callback::from(|()| crate::state::update(|state| state.screen.link = state.link()));
    let link = when(state.setting.controls != Controls::None, || {
        html! {
            <a href={format!("{}index.html{}", state.host.base, state.screen.link)} target="_blank" rel="noopener"
                onfocus={refresh().reform(|_| ())} onpointerdown={refresh().reform(|_| ())} onpointerenter={refresh().reform(|_| ())}>
                {t!("nav.open_playground")}
            </a>
        }
    });
    div("foot", [text("span", "caption", caption), link])
}
