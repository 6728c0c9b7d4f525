//! The bar along the top.

use super::Snapshot;
use super::controls::{Button, Menu, Resolution};
use crate::state::{Dialog, Intent, Page, Size, Switch};
use crate::{t, words};
use offsetlab_sim::view::Mishap;
use yew::prelude::*;
use yew_autoprops::autoprops;

fn title(page: Page) -> String {
    t!(match page {
        Page::Playground => "nav.playground",
        Page::Lessons => "nav.lessons",
        Page::Compare => "nav.compare",
        Page::Import => "nav.import",
    })
}

#[autoprops]
#[component]
pub fn Header(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let is_app = state.host.app;
    let is_narrow = state.size() == Size::Narrow;
    let current = if state.lesson.is_some() { Page::Lessons } else { state.screen.page };
    let links = html! {
        for (page, address) in Page::ADDRESSES {
            <a href={address} aria-current={(page == current).then_some("page")}>{title(page)}</a>
        }
    };
    // A newcomer arrives on the playground, where a phone has no room for a link to the lessons.
    let pages = if current == Page::Playground { t!("nav.pages") } else { title(current) };
    let mut others =
        words::languages().skip_while(|(code, _)| *code != state.language.current).chain(words::languages());
    let (language, language_name) = others.nth(1).unwrap_or_default();
    let code = language.to_ascii_uppercase();

    let opens = |label: &'static str, dialog| html! { <Button label={t!(label)} intent={Intent::Open(dialog)} /> };
    let switches = |label: &'static str, switch| {
        let is_on = state.is_on(switch);
        html! { <Button label={t!(label)} pressed={is_on} intent={Intent::Switch(switch, !is_on)} /> }
    };
    let resolution =
        state.run.scenario().resolution().filter(|_| current == Page::Playground && state.size() == Size::Wide);
    let files = html! { <>{opens("nav.examples", Dialog::Examples)}{opens("nav.share", Dialog::Share)}</> };
    html! {
        <@{if is_app { "header" } else { "div" }} class="top">
            <@{if is_app { "h1" } else { "strong" }} class="brand">{"Offset Lab"}</@>
            if is_app && is_narrow {
                <nav><Menu class="pages" label={pages.clone()} name={pages}>{links}</Menu></nav>
            } else if is_app {
                <nav>{links}</nav>
            }
            <div class="row tools">
                if let Some(step) = resolution {
                    <Resolution {step} />
                }
                if current == Page::Playground && !is_narrow {
                    {files.clone()}
                }
                if is_app {
                    <Button label={code.clone()} name={format!("{code}: {language_name}")}
                        intent={Intent::ChooseLanguage(language)} />
                }
                <Menu class="icon" label="⋯" name={t!("nav.more")}>
                    if state.is_page() {
                        {opens("recent.title", Dialog::Recent)}
                    }
                    if current == Page::Playground {
                        if is_narrow {
                            {files}
                        }
                        {opens("nav.scenario", Dialog::Editor)}
                        {opens("nav.embed", Dialog::Embed)}
                        {opens("add.open", Dialog::Add)}
                        if state.group().is_some() {
                            {opens("inspect.incidents", Dialog::Incidents(Mishap::Duplicated))}
                        }
                        <hr />
                        {switches("nav.callbacks", Switch::Callbacks)}
                    }
                    if is_app {
                        {switches("nav.dark", Switch::Dark)}
                    }
                    {opens("help.title", Dialog::Help)}
                </Menu>
            </div>
        </@>
    }
}
