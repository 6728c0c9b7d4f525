//! The few things that components do to elements directly.

use super::Dispatch;
use crate::blob::read_text;
use crate::state::{Intent, Page};
use offsetlab_sim::scenario::limits;
use wasm_bindgen::JsCast;
use web_sys::{Element, FileList, FocusOptions, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::{Event, Html, TargetCast};

pub fn find_all(root: &Element, selector: &str) -> Vec<Element> {
    let Ok(nodes) = root.query_selector_all(selector) else { return Vec::new() };
    (0..nodes.length()).filter_map(|index| nodes.get(index)).map(JsCast::unchecked_into).collect()
}

/// What a component shows when it has nothing to show. Yew draws a new component before it updates the old ones, so
/// one without a node would send a newcomer beside it to a neighbour that has just been removed.
pub fn nothing() -> Html {
    "".into()
}

pub fn is_on(event: &Event, selector: &str) -> bool {
    event.target_dyn_into::<Element>().is_some_and(|target| target.matches(selector) == Ok(true))
}

/// The number in an attribute of the nearest element that has it, from the event's target outwards.
pub fn number_at<T: std::str::FromStr>(event: &Event, attribute: &str) -> Option<T> {
    let element = event.target_dyn_into::<Element>()?.closest(&format!("[{attribute}]")).ok()??;
    element.get_attribute(attribute)?.parse().ok()
}

/// Scrolls no further than is needed to show it.
pub fn reveal(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

pub fn focus(element: &HtmlElement) {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    _ = element.focus_with_options(&options);
}

pub fn open_files(files: &FileList, page: Page, dispatch: Dispatch) {
    let files: Vec<_> = (0..files.length()).filter_map(|index| files.get(index)).collect();
    let most_bytes = if page == Page::Import { limits::PASTE_BYTES } else { limits::FILE_BYTES };
    wasm_bindgen_futures::spawn_local(async move {
        for file in files {
            dispatch.emit(Intent::FileOpened(read_text(&file, most_bytes).await));
        }
    });
}
