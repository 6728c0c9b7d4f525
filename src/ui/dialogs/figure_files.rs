//! The part of Share that saves the scene on show as a small SVG.

use crate::state::{FigureExport, FigureFile, Intent};
use crate::t;
use crate::ui::controls::{Button, Refusal};
use crate::ui::fields::{Labelled, answers};
use crate::ui::{Snapshot, use_dispatch};
use offsetlab_scene::film::Highlight;
use offsetlab_sim::time::format_duration;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn FigureFiles(snapshot: &Snapshot) -> Html {
    let onsubmit = use_dispatch().reform(|event: SubmitEvent| {
        let mut typed = answers(&event);
        Intent::ExportFigure(FigureExport::Animated(std::array::from_fn(|_| typed.next().unwrap_or_default())))
    });
    let state = snapshot.read();
    let (highlight, stretch) = &state.figure_file.offer;
    let offer = match highlight {
        Highlight::Loop => t!("share.loop"),
        Highlight::Rebalance => t!("share.rebalance"),
        Highlight::Lately => t!("share.lately"),
    };
    // The buttons themselves tell of the work, since on a phone nothing below them need be in view.
    let (animated, other, export) = match state.figure_file.percent() {
        Some(percent) => (t!("share.drawing", percent = percent), t!("play.cancel"), FigureExport::Cancel),
        None => (t!("share.animated"), t!("share.still"), FigureExport::Still),
    };
    let ends = [("from", t!("share.from"), stretch.start), ("until", t!("share.until"), stretch.end)];
    html! {
        <>
            <h3>{t!("share.figure")}</h3>
            <form class="action" {onsubmit}>
                <p class="hint">{t!("share.figure_about")}{" "}{offer}</p>
                <div class="row">
                    for (name, label, time) in ends {
                        <Labelled {label}>
                            <input {name} ~defaultValue={format_duration(time)} autocomplete="off" autocapitalize="off"
                                spellcheck="false" />
                        </Labelled>
                    }
                    <div class="row">
                        <button type="submit">{animated}</button>
                        <Button label={other} intent={Intent::ExportFigure(export)} single_click=true />
                    </div>
                </div>
                <Refusal message={state.screen.reply_at(&FigureFile::PLACE)} />
            </form>
        </>
    }
}
