//! What the page has to tell the user, apart from the run.

use super::Snapshot;
use super::controls::Button;
use crate::state::Intent;
use crate::state::comparison::OPENED;
use crate::state::documents::Warning;
use crate::state::files::EXAMPLE;
use crate::state::import::CAPTION;
use crate::state::runs::SetAsideIntent;
use crate::ui::dom::nothing;
use crate::{t, words};
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn Notices(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let is_quiet = state.notice().is_some_and(|notice| [CAPTION, EXAMPLE, OPENED].contains(&notice.key));
    html! {
        <>
            if let Some(notice) = state.notice() {
                <div class={classes!("notice", is_quiet.then_some("quiet"))}
                    role={if is_quiet { "status" } else { "alert" }}>
                    <p>{words::text(notice)}</p>
                    <Button class="icon" label="✕" name={t!("dialog.close")} intent={Intent::Notify(None)} />
                </div>
            }
            if state.tab.refusal == Warning::OnShow {
                <div class="notice" role="alert">
                    <p>{t!("notice.storage_refused")}</p>
                    <Button class="icon" label="✕" name={t!("dialog.close")} intent={Intent::DismissRefusal} />
                </div>
            }
            if state.offers_set_aside() {
                <div class="notice asking" role="alert">
                    <p>{t!("notice.set_aside")}</p>
                    <div class="row">
                        <Button label={t!("notice.open_anyway")} intent={Intent::SetAside(SetAsideIntent::Open)} />
                        <Button label={t!("notice.save_it")} intent={Intent::SetAside(SetAsideIntent::Save)} />
                        <Button label={t!("notice.discard")} intent={Intent::SetAside(SetAsideIntent::Discard)} />
                    </div>
                </div>
            }
            if state.offers_return() {
                <div class="notice quiet">
                    <p>{t!("nav.visiting")}</p>
                    <div class="row">
                        <Button label={t!("nav.own_run")} intent={Intent::ReturnToOwn} />
                        <Button class="icon" label="✕" name={t!("dialog.close")} intent={Intent::Stay} />
                    </div>
                </div>
            }
            {nothing()}
        </>
    }
}
