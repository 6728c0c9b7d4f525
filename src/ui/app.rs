//! The root: the theme, the size, the header and the page on show.

use super::dialogs::Drawer;
use super::header::Header;
use super::notices::Notices;
use super::pages::{ComparePage, CoursePage, ImportPage};
use super::playground::{PictureFigure, Playground};
use super::{Dispatch, Snapshot, dom, keys};
use crate::state::{Answer, Page, Size};
use crate::words;
use web_sys::Element;
use yew::prelude::*;

#[derive(Clone, PartialEq, Properties)]
pub struct AppProps {
    pub snapshot: Snapshot,
    pub dispatch: Dispatch,
}

/// Scrolls to what the user has asked for. It is here, since its own component may be mounted again unasked.
#[hook]
fn use_answer_in_view(answer: Option<(Answer, usize)>) -> NodeRef {
    let root = use_node_ref();
    use_effect_with((root.clone(), answer), |(root, answer)| {
        let selector = answer.map(|(answer, _)| match answer {
            Answer::Notice => ".notice",
            Answer::Dialog => ".drawer",
            Answer::Panel => ".player .area",
            Answer::Code => ".code",
            Answer::Page => ".top",
        });
        if let Some((root, selector)) = root.cast::<Element>().zip(selector) {
            dom::find_all(&root, selector).first().inspect(|shown| dom::reveal(shown));
        }
    });
    root
}

#[component]
pub fn App(AppProps { snapshot, dispatch }: &AppProps) -> Html {
    let onkeydown = keys::use_shortcuts(snapshot, dispatch);
    let state = snapshot.read();
    let root = use_answer_in_view(state.screen.answer);
    if !state.is_drawn {
        return Html::default();
    }
    let snapshot = || snapshot.clone();
    let size = match state.size() {
        Size::Narrow => "narrow",
        Size::Medium => "medium",
        Size::Wide => "wide",
    };
    let class = classes!(
        "lab",
        size,
        state.is_dark().then_some("dark"),
        if state.host.app { "app" } else { "figure" },
        state.host.framed.then_some("framed"),
        state.is_teaching().then_some("teaching"),
        state.is_returning().then_some("returning")
    );
    let content = match (&state.fault, state.screen.page) {
        (Some(fault), _) => html! { <p class="refusal fault-text" role="alert">{words::text(fault)}</p> },
        (None, Page::Playground) if state.is_picture() => html! { <PictureFigure snapshot={snapshot()} /> },
        (None, Page::Playground) => html! { <Playground snapshot={snapshot()} /> },
        (None, Page::Lessons) => html! { <CoursePage snapshot={snapshot()} /> },
        (None, Page::Compare) => html! { <ComparePage snapshot={snapshot()} /> },
        (None, Page::Import) => html! { <ImportPage snapshot={snapshot()} /> },
    };
    let ondragover = state.is_full().then(|| Callback::from(|event: DragEvent| event.prevent_default()));
    let ondrop = state.is_full().then(|| {
        let dispatch = dispatch.clone();
        let page = state.screen.page;
        Callback::from(move |event: DragEvent| {
            if let Some(files) = event.data_transfer().and_then(|data| data.files()).filter(|files| files.length() > 0)
            {
                event.prevent_default();
                dom::open_files(&files, page, dispatch.clone());
            }
        })
    });
    let language = state.language.current;
    html! {
        <ContextProvider<Dispatch> context={dispatch.clone()}>
            <div ref={root} {class} lang={language} {onkeydown} {ondragover} {ondrop}>
                if state.is_full() || state.host.app {
                    <Header snapshot={snapshot()} />
                }
                // Keyed, since a component whose props are unchanged would keep its old words.
                <@{if state.host.app { "main" } else { "div" }} key={language} class="content">
                    if state.screen.page != Page::Playground {
                        <Notices snapshot={snapshot()} />
                    }
                    {content}
                    if let Some(dialog) = state.screen.dialog.filter(|_| state.docked_dialog().is_none()) {
                        <div class={if state.has_sheets() { "overlay sheets" } else { "overlay" }}>
                            <Drawer snapshot={snapshot()} {dialog} />
                        </div>
                    }
                </@>
            </div>
        </ContextProvider<Dispatch>>
    }
}
