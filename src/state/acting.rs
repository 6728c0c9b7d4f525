//! Taking actions from buttons, forms and fields, and saying beside them why one was refused.

use super::{Action, Address, Place, Record, State};
use offsetlab_sim::compare::settings_for;
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use offsetlab_sim::view::{Event, Offset, Subject};
use serde_json::{Value, json};

/// Typed text as the value that the scenario format expects of this field.
fn typed(field: &str, text: &str) -> Value {
    match field {
        "topics" => text.split(',').map(str::trim).filter(|name| !name.is_empty()).collect(),
        "key" => text.into(),
        "name" | "topic" | "output_topic" => text.trim().into(),
        _ => (serde_json::from_str::<Value>(text).ok())
            .filter(|value| value.is_number() || value.is_boolean())
            .unwrap_or_else(|| text.trim().into()),
    }
}

impl State {
    pub(super) fn try_act(&mut self, entry: &Value) -> Result<(), Message> {
        self.player.seeking = None;
        let warned = self.run.scenario().warnings().len();
        self.run.act(entry).map_err(|error| error.message())?;
        self.screen.reply = None;
        self.screen.notice = self.run.scenario().warnings().iter().skip(warned).last().map(|new| new.cause().clone());
        self.player.lingering = None;
        self.working.forget();
        self.save();
        Ok(())
    }

    /// What Kafka has turned down at this instant, the latest first.
    fn refusals(&self) -> impl Iterator<Item = &Event> {
        self.run.events().rev().take_while(|event| event.at == self.run.now()).filter(|event| event.is_refusal())
    }

    /// Says whether the action was taken, and otherwise shows why not.
    pub(super) fn act_from(&mut self, place: Place, entry: &Value) -> bool {
        if self.lesson.is_some() {
            return self.act_in_lesson(entry);
        }
        let earlier = self.refusals().count();
        let refusal = match self.try_act(entry) {
            Err(message) => Some(message),
            // The sentence tells of Kafka's refusal too, which is near enough to a button.
            Ok(()) if place == Place::Notice || self.refusals().count() <= earlier => None,
            Ok(()) => self.refusals().next().map(|event| event.message.clone()),
        };
        let Some(refusal) = refusal else { return true };
        match place {
            Place::Notice => self.screen.notice = Some(refusal),
            place => self.screen.reply = Some((place, refusal)),
        }
        false
    }

    /// A blank answer is left out.
    pub(super) fn submit(&mut self, action: Action, answers: Vec<(String, String)>) {
        let mut entry = action.to_entry();
        let body = entry.as_object_mut().and_then(|entry| entry.values_mut().next()).expect("an action has a body");
        for (name, value) in answers.into_iter().filter(|(_, value)| !value.is_empty()) {
            if name.contains('.') {
                body["config"][&name] = value.into();
            } else {
                body[&name] = typed(&name, &value);
            }
        }
        if let Action::Poison { record, fails: true } | Action::SlowRecord(record) = &action
            && let Err(refusal) = self.aim(record, &mut body["offset"])
        {
            self.screen.reply = Some((Place::Form(action), refusal));
            return;
        }
        let name = body["name"].as_str().map(String::from);
        if !self.act_from(Place::Form(action.clone()), &entry) {
            return;
        }
        match action {
            Action::AddGroup {} => self.show_group(name.unwrap_or_default()),
            Action::AddTopic {} | Action::AddProducer {} | Action::AddPartitions { .. } => self.screen.dialog = None,
            _ => {}
        }
    }

    /// Without an offset it is the next record that the group will be given. One that it has passed would do nothing.
    fn aim(&self, record: &Record, offset: &mut Value) -> Result<(), Message> {
        let group = self.group();
        if offset.is_null() {
            let end = || self.run.tape(None, record.part, 4, None).end;
            *offset = group.and_then(|group| self.run.next_unread(group, record.part)).unwrap_or_else(end).into();
        }
        let passed = |(group, offset): (_, Offset)| {
            let next = self.run.has_passed(group, record.part, offset)?;
            Some(msg!("inspect.passed", group = self.run.group_name(group), offset = offset, next = next))
        };
        group.zip(offset.as_u64()).and_then(passed).map_or(Ok(()), Err)
    }

    /// Changes one field or Kafka key.
    pub(super) fn set(&mut self, subject: Subject, field: &str, value: &str, place: Place) {
        let settings = self.run.settings(subject);
        let mut body = json!(Address::of(&settings));
        match settings["config"].get(field) {
            Some(_) => body["config"] = json!({ field: value }),
            None => body[field] = typed(field, value),
        }
        if (field, value) == ("commit", "transactional") && settings["output_topic"] == "-" && self.lesson.is_none() {
            // It has to write its results somewhere. The topic may be there already, from an earlier time.
            let output = format!("{}.out", settings["topics"][0].as_str().unwrap_or_default());
            _ = self.try_act(&json!({ "add_topic": { "name": output, "partitions": 1 } }));
            body["output_topic"] = output.into();
        }
        let action = match subject {
            Subject::Group(_) => "configure_group",
            Subject::Consumer(_) => "configure_consumer",
            Subject::Producer(_) => "configure_producer",
            Subject::Topic(_) => "configure_topic",
        };
        self.act_from(place, &json!({ action: body }));
    }

    pub(super) fn choose_assignor(&mut self, name: &str) {
        let Some(group) = self.run.picture(self.group()).group.filter(|group| group.choice != name) else { return };
        let mut settings = settings_for("assignor", name);
        settings["group"] = group.name.into();
        self.act_from(Place::Notice, &json!({ "configure_group": settings }));
    }
}
