//! The editor of named variants.

use crate::state::comparison::VariantEdit;
use crate::state::{CompareIntent, Intent, Place};
use crate::ui::controls::{Button, Refusal};
use crate::ui::fields::{Labelled, Select, TextField, choices};
use crate::ui::{Snapshot, use_dispatch};
use crate::{t, words};
use offsetlab_sim::compare::{ASSIGNORS, Alternatives, Variant, dimensions, usual_values};
use offsetlab_sim::config::{Client, CommitStyle, GroupType};
use offsetlab_sim::message::Message;
use yew::prelude::*;
use yew_autoprops::autoprops;

fn editing(edit: VariantEdit) -> Intent {
    Intent::Compare(CompareIntent::Edit(edit))
}

#[autoprops]
#[component]
pub fn VariantEditor(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let variants = Alternatives::Named.variants(state.run.scenario());
    html! {
        <div class="panel variant-editor">
            for (index, variant) in variants.iter().enumerate() {
                <VariantRow {index} variant={variant.clone()}
                    group_type={variant.group_type().unwrap_or(state.compared_type())}
                    refusal={state.screen.reply_at(&Place::Variant(index))} />
            }
            <div class="row">
                <Button label={t!("comparing.add_variant")} intent={editing(VariantEdit::Add)} />
                <span class="hint">{t!("comparing.about_variants")}</span>
            </div>
        </div>
    }
}

#[autoprops]
#[component]
fn VariantRow(index: usize, variant: &Variant, group_type: &GroupType, refusal: &Option<Message>) -> Html {
    let edit = use_dispatch().reform(editing);
    let settings = variant.settings();
    let unset = dimensions(*group_type).filter(|name| settings.iter().all(|(set, _)| set != name));
    let offered = [vec![(String::new(), t!("comparing.add_setting"))], choices("field", unset)].concat();
    html! {
        <div class="row" role="group" aria-label={variant.name.clone()}>
            <Labelled label={words::label("field", "name")}>
                <TextField name="name" value={variant.name.clone()}
                    onchange={edit.reform(move |name| VariantEdit::Rename(index, name))} />
            </Labelled>
            for (setting, value) in settings {
                <SettingField key={setting.clone()} {index} setting={setting.clone()} {value} />
            }
            <Select name="more" value="" label={t!("comparing.add_setting")} choices={offered}
                onchange={edit.reform(move |setting| VariantEdit::AddSetting(index, setting))} />
            <Button class="small remove" label={t!("comparing.remove")} single_click=true
                name={format!("{}: {}", t!("comparing.remove"), variant.name)}
                intent={editing(VariantEdit::Remove(index))} />
            <Refusal message={refusal.clone()} />
        </div>
    }
}

/// None for a setting whose value is typed.
fn possible_values(setting: &str) -> Option<Vec<&'static str>> {
    Some(match setting {
        "assignor" => ASSIGNORS.into(),
        "commit" => CommitStyle::NAMES.map(|(name, _)| name).into(),
        "client" => Client::NAMES.map(|(name, _)| name).into(),
        "type" => GroupType::NAMES.map(|(name, _)| name).into(),
        "share.acquire.mode" => usual_values(setting)?.into(),
        "static" => vec!["false", "true"],
        _ => return None,
    })
}

#[autoprops]
#[component]
fn SettingField(index: usize, setting: &AttrValue, value: &AttrValue) -> Html {
    let name = setting.to_string();
    let label = words::label("field", setting);
    let unset = editing(VariantEdit::Unset(index, name.clone()));
    let onchange =
        use_dispatch().reform(move |value| editing(VariantEdit::Set { variant: index, setting: name.clone(), value }));
    html! {
        <div class="variant-setting">
            <Labelled label={label.clone()}>
                if let Some(values) = possible_values(setting).filter(|values| values.contains(&value.as_str())) {
                    <Select name={setting} {value} choices={choices(setting, values)} {onchange} />
                } else {
                    <TextField name={setting} {value} {onchange} />
                }
            </Labelled>
            <Button class="icon" label="✕" name={format!("{}: {label}", t!("comparing.remove"))} single_click=true
                intent={unset} />
        </div>
    }
}
