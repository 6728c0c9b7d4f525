use crate::*;
use offsetlab_sim::config::{Client, CommitStyle, GroupType, Scope};
use offsetlab_sim::scenario::format::{self, FieldList};
use offsetlab_sim::scenario::presentation::{ASSIGNORS, COUNTERS, Control, Part, Scene};
use offsetlab_sim::scenario::{Action, Field};
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn schema() -> Value {
    serde_json::from_str(&read("assets/scenario.schema.json")).unwrap()
}

fn at<'a>(schema: &'a Value, pointer: &str) -> &'a Value {
    let node = schema.pointer(pointer).unwrap_or_else(|| panic!("the schema lacks {pointer}"));
    node["$ref"].as_str().map_or(node, |target| at(schema, &target[1..]))
}

fn names_of<T: Copy + Into<&'static str>>(choices: &[T]) -> Value {
    choices.iter().map(|&choice| choice.into()).collect::<Vec<&str>>().into()
}

#[test]
fn the_schema_has_exactly_the_fields_that_are_read() {
    let schema = schema();
    let check = |pointer: &str, read: Vec<&str>| {
        let listed: BTreeSet<&str> =
            at(&schema, pointer)["properties"].as_object().unwrap().keys().map(|k| &**k).collect();
        assert_eq!(listed, read.into_iter().collect(), "{pointer}");
    };
    let names = |lists: &[FieldList]| lists.concat().into_iter().map(Field::name).collect();
    check("", format::TOP.into());
    check("/properties/cluster", format::CLUSTER.into());
    check("/properties/view", format::VIEW.into());
    check("/properties/steps/items", format::STEP.into());
    check("/definitions/member", names(&[format::MEMBER, format::CONSUMER]));
    check("/definitions/variant", names(&[format::VARIANT, format::POLICY, format::CONSUMER]));
    check("/definitions/consumer.process_time/anyOf/1", format::TAIL.into());
    check("/definitions/producer.profile/items", format::PROFILE_POINT.into());
    check("/definitions/group.autoscale", format::AUTOSCALE.into());
    check("/definitions/entry", Action::ALL.iter().map(|action| action.name()).chain(["at"]).collect());
    for action in Action::ALL {
        check(&format!("/definitions/entry/properties/{}", action.name()), names(action.fields()));
    }
}

#[test]
fn the_schema_has_the_choices_and_defaults_of_the_model() {
    let schema = schema();
    assert_eq!(at(&schema, "/definitions/consumer.commit")["enum"], json!(CommitStyle::NAMES.map(|name| name.0)));
    assert_eq!(at(&schema, "/definitions/group.type")["enum"], json!(GroupType::NAMES.map(|name| name.0)));
    let from = at(&schema, "/definitions/entry/properties/disconnect/properties/from");
    assert_eq!(from["enum"], json!(offsetlab_sim::Cut::NAMES.map(|name| name.0)));
    assert_eq!(at(&schema, "/definitions/panel")["enum"], names_of(Part::PANELS));
    assert_eq!(at(&schema, "/properties/view/properties/controls/items")["enum"], names_of(Control::ALL));
    assert_eq!(at(&schema, "/properties/view/properties/counters/items")["enum"], json!(COUNTERS));
    assert_eq!(at(&schema, "/properties/steps/items/properties/show/items/anyOf/0")["enum"], names_of(Part::STAGE));
    assert_eq!(at(&schema, "/definitions/assignor")["enum"], json!(ASSIGNORS));
    assert_eq!(at(&schema, "/definitions/scene")["enum"], json!(Scene::NAMES.map(|name| name.0)));
    let scopes = [
        ("consumer", Scope::Consumer),
        ("producer", Scope::Producer),
        ("topic", Scope::Topic),
        ("cluster", Scope::Broker),
    ];
    for (table, scope) in scopes {
        let default = |text: &str| if text.is_empty() { json!({}) } else { json!({ "default": text }) };
        // Both types of group have one table, whose type the schema cannot see from a member or an action.
        let shared = Scope::Share.keys().iter().filter(|_| scope == Scope::Consumer);
        let mut keys: Value = scope.keys().iter().chain(shared).map(|key| (key.name, default(key.default))).collect();
        for (key, (name, client)) in scope.keys().iter().flat_map(|key| Client::NAMES.map(|client| (key, client))) {
            let dialect = scope.of(client);
            for own in dialect.names(key.name).filter(|own| *own != key.name) {
                keys[own] = default(&dialect.spell(key.name, dialect.default(key.name)));
                keys[own]["description"] = format!("{name}'s {}.", key.name).into();
            }
        }
        assert_eq!(at(&schema, &format!("/definitions/{table}.config"))["properties"], keys);
    }
}

#[test]
fn the_schema_takes_the_durations_that_are_read() {
    let pattern = regex_lite::Regex::new(schema()["definitions"]["duration"]["pattern"].as_str().unwrap()).unwrap();
    let units = "us µs microseconds ms msec millis millisecond s sec secs second seconds m min mins minute minutes \
                 h hr hrs hour hours d day days мкс мс с сек мин ч сут w weeks mo";
    for unit in units.split(' ').chain([""]) {
        for start in ["5", " 5 ", "1.5", ".5", "5.", "1,5", "1h30", "1 h 30 ", "-5", "1 000", ""] {
            let text = format!("{start}{unit}");
            assert_eq!(pattern.is_match(&text), offsetlab_sim::time::parse_duration(&text).is_some(), "{text}");
        }
    }
}
