//! The fields of the question, and the buttons that copy its answer.

use crate::state::{CompareIntent, Intent, Place};
use crate::ui::controls::Button;
use crate::ui::fields::{Choices, Labelled, Select, TextField, choices};
use crate::ui::{ReformSome, Snapshot, use_dispatch};
use crate::{t, words};
use offsetlab_sim::compare::{Alternatives, Comparison, USUAL_SEEDS, clock, dimensions};
use offsetlab_sim::config::GroupType;
use offsetlab_sim::msg;
use std::collections::BTreeSet;
use yew::prelude::*;
use yew_autoprops::autoprops;

/// For values that are their own labels.
fn plain(values: impl IntoIterator<Item = impl ToString>) -> Choices {
    values.into_iter().map(|value| (value.to_string(), value.to_string())).collect()
}

/// The importer and links may vary a setting that is not on the list.
fn settings(alternatives: &Alternatives, group_type: GroupType) -> Choices {
    let chosen = alternatives.setting();
    let other =
        (*alternatives != Alternatives::Named && dimensions(group_type).all(|name| name != chosen)).then_some(chosen);
    let mut settings = choices("field", dimensions(group_type).collect::<Vec<&str>>().into_iter().chain(other));
    if group_type == GroupType::Share
        && let Some((_, label)) = settings.iter_mut().find(|(name, _)| name == "commit")
    {
        *label = t!("group.acknowledges");
    }
    settings.push((Alternatives::Named.setting().into(), t!("comparing.named")));
    settings
}

#[autoprops]
#[component]
pub fn Chooser(snapshot: &Snapshot) -> Html {
    let send = use_dispatch().reform(Intent::Compare);
    let state = snapshot.read();
    let comparing = &state.comparing;
    let groups = state.run.scenario().group_names();
    let question = &comparing.question;
    let usual = comparing.current().and_then(Comparison::window).map(|window| window.clocks());
    let [usual_from, usual_until] = usual.unwrap_or_default();
    let [from, until] = [question.from, question.until].map(|end| end.map(clock).unwrap_or_default());
    let has_table = comparing.current().is_some_and(|all| all.is_complete() && all.runnable().next().is_some());
    let copied = state.screen.reply_at(&Place::Clipboard).filter(|reply| *reply == msg!("notice.copied"));
    html! {
        <div class="row chooser">
            if groups.len() > 1 {
                <Labelled label={t!("comparing.group")}>
                    <Select name="group" value={state.compared_group().unwrap_or_default().to_owned()}
                        choices={plain(groups)} onchange={send.reform(CompareIntent::Group)} />
                </Labelled>
            }
            <Labelled label={t!("comparing.vary")}>
                <Select name="setting" value={question.alternatives.setting().to_owned()}
                    choices={settings(&question.alternatives, state.compared_type())}
                    onchange={send.reform(CompareIntent::Vary)} />
            </Labelled>
            <div class="grows">
                if let Alternatives::Values { values, .. } = &question.alternatives {
                    <Labelled label={t!("comparing.values")}>
                        <TextField name="values" value={values.join(", ")}
                            onchange={send.reform(CompareIntent::Values)} />
                    </Labelled>
                } else {
                    <Button label={t!(if comparing.shows_editor { "comparing.hide" } else { "comparing.edit" })}
                        intent={Intent::Compare(CompareIntent::ShowEditor(!comparing.shows_editor))} />
                }
            </div>
            <div class="row measuring">
                <Labelled label={t!("comparing.seeds")}>
                    <Select name="seeds" value={question.seeds.to_string()}
                        choices={plain(BTreeSet::from([1, 5, USUAL_SEEDS, 30, question.seeds]))}
                        onchange={send.reform_some(|seeds: String| seeds.parse().ok().map(CompareIntent::Seeds))} />
                </Labelled>
                <Labelled label={t!("comparing.from")}>
                    <TextField name="from" value={from} placeholder={usual_from}
                        onchange={send.reform(CompareIntent::From)} />
                </Labelled>
                <Labelled label={t!("comparing.until")}>
                    <TextField name="until" value={until} placeholder={usual_until}
                        onchange={send.reform(CompareIntent::Until)} />
                </Labelled>
            </div>
            <div class="row copying">
                <span class="hint" role="status">{copied.as_ref().map(words::text)}</span>
                <Button label={t!("comparing.copy_link")} intent={Intent::Compare(CompareIntent::CopyLink)} />
                <Button class="primary" label={t!("comparing.copy_markdown")} disabled={!has_table}
                    intent={Intent::Compare(CompareIntent::CopyMarkdown)} />
            </div>
        </div>
    }
}
