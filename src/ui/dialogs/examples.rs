//! The bundled scenarios.

use crate::state::Intent;
use crate::ui::controls::Button;
use crate::words;
use yew::prelude::*;

const EXAMPLES: &str = include_str!("../../../assets/scenarios/index.txt");

#[component]
pub fn Examples() -> Html {
    html! {
        <ul class="examples">
            for name in EXAMPLES.lines() {
                <li><Button label={words::label("example", name)} intent={Intent::OpenExample(name.into())} /></li>
            }
        </ul>
    }
}
