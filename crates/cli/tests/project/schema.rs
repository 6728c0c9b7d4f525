use crate::*;
use offsetlab_sim::config::{CommitStyle, Scope};
use offsetlab_sim::scenario::format::{self, FieldList};
use offsetlab_sim::scenario::presentation::{CONTROLS, PANELS};
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn schema() -> Value {
    serde_json::from_str(&read("assets/scenario.schema.json")).unwrap()
}

fn at<'a>(schema: &'a Value, pointer: &str) -> &'a Value {
    let node = schema.pointer(pointer).unwrap_or_else(|| panic!("the schema lacks {pointer}"));
    node["$ref"].as_str().map_or(node, |target| at(schema, &target[1..]))
}

#[test]
fn the_schema_has_exactly_the_fields_that_are_read() {
    let schema = schema();
    let check = |pointer: &str, lists: &[&[&str]]| {
        let listed: BTreeSet<&str> =
            at(&schema, pointer)["properties"].as_object().unwrap().keys().map(|k| &**k).collect();
        assert_eq!(listed, lists.concat().into_iter().collect(), "{pointer}");
    };
    let tables: [(&str, &[FieldList]); 5] = [
        ("", &[format::TOP]),
        ("/properties/cluster", &[format::CLUSTER]),
        ("/properties/view", &[format::VIEW]),
        ("/properties/steps/items", &[format::STEP]),
        ("/definitions/member", &[format::MEMBER, format::CONSUMER]),
    ];
    tables.into_iter().for_each(|(pointer, lists)| check(pointer, lists));
    check("/definitions/entry", &[&format::ACTIONS.iter().map(|action| action.0).collect::<Vec<_>>(), &["at"]]);
    for (action, lists) in format::ACTIONS {
        check(&format!("/definitions/entry/properties/{action}"), lists);
    }
}

#[test]
fn the_schema_has_the_choices_and_defaults_of_the_model() {
    let schema = schema();
    assert_eq!(at(&schema, "/definitions/consumer.commit")["enum"], json!(CommitStyle::NAMES.map(|name| name.0)));
    let from = at(&schema, "/definitions/entry/properties/disconnect/properties/from");
    assert_eq!(from["enum"], json!(offsetlab_sim::Cut::NAMES.map(|name| name.0)));
    assert_eq!(at(&schema, "/definitions/panel")["enum"], json!(PANELS));
    assert_eq!(at(&schema, "/properties/view/properties/controls/items")["enum"], json!(CONTROLS));
    let scopes = [
        ("consumer", Scope::Consumer),
        ("producer", Scope::Producer),
        ("topic", Scope::Topic),
        ("cluster", Scope::Broker),
    ];
    for (table, scope) in scopes {
        let default = |text: &str| if text.is_empty() { json!({}) } else { json!({ "default": text }) };
        let keys: Value = scope.keys().iter().map(|key| (key.name, default(key.default))).collect();
        assert_eq!(at(&schema, &format!("/definitions/{table}.config"))["properties"], keys);
    }
}
