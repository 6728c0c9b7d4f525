//! Taking actions from buttons, forms and fields, and saying beside them why one was refused.

use super::{Answer, Place, Setting, State};
use offsetlab_sim::compare::settings_for;
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use offsetlab_sim::scenario::{Action, Address, Entry, Field};
use offsetlab_sim::view::EventKind;
use offsetlab_sim::view::{Event, Offset, Subject};
use serde_json::Value;

impl State {
    pub(super) fn try_act(&mut self, entry: &Value) -> Result<(), Message> {
        self.player.seeking = None;
        let warned = self.run.scenario().warnings().len();
        self.run.act(entry).map_err(|error| error.message())?;
        self.screen.forget_replies();
        self.screen.notice = self.run.scenario().warnings().iter().skip(warned).last().map(|new| new.cause().clone());
        self.player.lingering = None;
        self.release_loop();
        self.working.forget();
        self.forget_protocol();
        self.note_change();
        Ok(())
    }

    /// What Kafka has turned down at this instant, the latest first.
    fn refusals(&self) -> impl Iterator<Item = &Event> {
        self.run
            .events()
            .rev()
            .take_while(|event| event.at == self.run.now())
            .filter(|event| event.kind == EventKind::Refusal)
    }

    /// Says whether the action was taken, and otherwise shows why not.
    pub(super) fn act_from(&mut self, place: Place, entry: &Entry) -> bool {
        if self.lesson.is_some() {
            return self.act_in_lesson(entry);
        }
        let earlier = self.refusals().count();
        // The sentence tells of Kafka's refusal too, which is near enough to a button unless a figure has scrolled.
        let is_told = place == Place::Notice && self.host.app;
        let refusal = match self.try_act(&entry.to_json()) {
            Err(message) => Some(message),
            Ok(()) if is_told || self.refusals().count() <= earlier => None,
            Ok(()) => self.refusals().next().map(|event| event.message.clone()),
        };
        let is_taken = refusal.is_none();
        match (refusal, place) {
            (None, place @ Place::Setting(_)) => {
                self.screen.caution = self.screen.notice.take().map(|warning| (place, warning));
            }
            (None, _) => {}
            (refusal, Place::Notice) => self.screen.notice = refusal,
            (Some(refusal), place) => self.screen.reply = Some((place, refusal)),
        }
        if self.screen.notice.is_some() && !self.host.app {
            self.screen.answer_with(Answer::Notice);
        }
        is_taken
    }

    /// A blank answer is left out.
    pub(super) fn submit(&mut self, place: Place, mut entry: Entry, answers: Vec<(Setting, String)>) {
        for (setting, text) in answers.iter().filter(|(_, text)| !text.is_empty()) {
            entry = setting.fill(entry, text);
        }
        if entry.get(Field::Assign).is_some_and(Value::is_string) {
            self.screen.reply = Some((place, msg!("settings.bad_partitions")));
            return;
        }
        let is_cure = entry.get(Field::Fails).is_some_and(|fails| fails == false);
        if entry.action() == Action::Poison && !is_cure {
            match self.aim(entry) {
                Ok(aimed) => entry = aimed,
                Err(refusal) => {
                    self.screen.reply = Some((place, refusal));
                    return;
                }
            }
        }
        if !self.act_from(place, &entry) {
            return;
        }
        match entry.action() {
            Action::AddGroup => self.show_group(entry.get(Field::Name).and_then(Value::as_str).unwrap_or("").into()),
            Action::AddTopic | Action::AddProducer | Action::AddPartitions => self.screen.dialog = None,
            _ => {}
        }
    }

    /// Without an offset it is the next record that the group will be given. One that it has passed would do nothing.
    fn aim(&self, mut poison: Entry) -> Result<Entry, Message> {
        let is_named = |(topic, partition): (&str, u32)| {
            poison.get(Field::Topic) == Some(&topic.into()) && poison.get(Field::Partition) == Some(&partition.into())
        };
        // A removed topic's partitions come before those of a later one with its name.
        let found = self.run.parts().rfind(|&part| self.run.place_of(part).is_some_and(is_named));
        let (Some(part), group) = (found, self.group()) else { return Ok(poison) };
        if poison.get(Field::Offset).is_none() {
            let end = || self.run.tape(None, part, 4, None).end;
            let next = group.and_then(|group| self.run.next_unread(group, part)).unwrap_or_else(end);
            poison = poison.with(Field::Offset, next.0);
        }
        let passed = |(group, offset): (_, Offset)| {
            let next = self.run.has_passed(group, part, offset)?;
            Some(msg!("inspect.passed", group = self.run.group_name(group), offset = offset, next = next))
        };
        group
            .zip(poison.get(Field::Offset).and_then(Value::as_u64).map(Offset))
            .and_then(passed)
            .map_or(Ok(poison), Err)
    }

    pub(super) fn set(&mut self, subject: Subject, setting: Setting, value: &str, place: Place) {
        let settings = self.run.settings(subject);
        let action = match subject {
            Subject::Group(_) => Action::ConfigureGroup,
            Subject::Consumer(_) => Action::ConfigureConsumer,
            Subject::Producer(_) => Action::ConfigureProducer,
            Subject::Topic(_) => Action::ConfigureTopic,
        };
        let mut entry = action.on(Address::of(&settings));
        // A new table takes the place of the whole of the old one.
        if let Some(field) = setting.whole() {
            entry = entry.with(field, settings[field.name()].clone());
        }
        entry = setting.fill(entry, value);
        let lacks_output = settings[Field::OutputTopic.name()] == "-" && self.lesson.is_none();
        if setting == Field::Commit.into() && value == "transactional" && lacks_output {
            // It has to write its results somewhere. The topic may be there already, from an earlier time.
            let output = format!("{}.out", settings[Field::Topics.name()][0].as_str().unwrap_or_default());
            _ = self.try_act(&Action::AddTopic.with(Field::Name, &*output).with(Field::Partitions, 1).to_json());
            entry = entry.with(Field::OutputTopic, output);
        }
        self.act_from(place, &entry);
    }

    pub(super) fn choose_assignor(&mut self, name: &str) {
        let Some(group) = self.run.picture(self.group()).group.filter(|group| group.choice != name) else { return };
        let config = settings_for("assignor", name)[Field::Config.name()].take();
        self.act_from(
            Place::Notice,
            &Action::ConfigureGroup.with(Field::Config, config).with(Field::Group, group.name),
        );
    }
}
