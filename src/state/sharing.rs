//! The run as a link, alone or in the markup of an embed.

use super::{Dialog, Effect, State};
use offsetlab_sim::message::Message;
use offsetlab_sim::{Scenario, link, msg};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Snippet {
    Link,
    Element,
    Frame,
}

impl State {
    pub(super) fn link(&self) -> String {
        self.link_to(self.run.scenario(), self.screen.group.as_deref())
    }

    /// For someone else, who has no stored run to say which scene was on show.
    pub(super) fn link_to_scene(&self) -> String {
        self.link_to(&self.on_this_scene(self.run.scenario().clone()), self.screen.group.as_deref())
    }

    pub(super) fn link_to(&self, scenario: &Scenario, group: Option<&str>) -> String {
        link::encode(scenario, self.destined_time(), group)
    }

    /// Not at every frame: text that keeps changing cannot be selected.
    pub(super) fn refresh_link(&mut self) {
        match self.screen.dialog {
            Some(Dialog::Share) => self.screen.link = self.shared_link(),
            Some(Dialog::Embed) => self.screen.link = self.embedded_link().unwrap_or_default(),
            _ => {}
        }
    }

    pub fn why_no_link(&self) -> Option<Message> {
        match self.screen.link.len() {
            0 => Some(msg!("error.cannot_rename")),
            length if length > link::MOST_CHARACTERS => Some(msg!("share.too_long")),
            _ => None,
        }
    }

    pub fn snippet(&self, snippet: Snippet) -> String {
        match snippet {
            Snippet::Link => format!("{}index.html{}", self.surroundings.base, self.screen.link),
            Snippet::Element => self.element_snippet(),
            Snippet::Frame => self.frame_snippet(),
        }
    }

    pub(super) fn copy_snippet(&mut self, snippet: Snippet) {
        self.refresh_link();
        if self.why_no_link().is_none() && (snippet == Snippet::Link || !self.embedding.is_refused()) {
            self.effects.push(Effect::Copy(self.snippet(snippet)));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::state::mock::Window;
    use crate::state::{Call, Dialog, Effect, Export, Intent};
    use offsetlab_sim::Scenario;
    use offsetlab_sim::scenario::presentation::Scene;
    use std::rc::Rc;

    const TWO_GROUPS: &str = r#"version = 1
# The author's comment.
topics = [{ name = "t", partitions = 2 }]
groups = [{ name = "a", topics = ["t"] }, { name = "b", topics = ["t"] }]
"#;

    #[test]
    fn a_link_and_a_file_open_on_the_scene_and_group_on_show() {
        for view in ["", "[view]\nspeed = 2\n", "[view]\nscene = \"brokers\"\ngroup = \"a\"\n", "view.speed = 2\n"] {
            let text = format!("{TWO_GROUPS}{view}");
            let mut window = Window::open(&Rc::default(), "");
            window.send(Intent::Call(Call::Load(text.clone())));
            window.send(Intent::ShowGroup("b".into()));
            window.send(Intent::ShowScene(Scene::Assignment));
            window.send(Intent::Open(Dialog::Share));

            let other = Window::open(&Rc::default(), &window.state.screen.link);
            assert_eq!((other.state.scene(), other.state.screen.group.as_deref()), (Scene::Assignment, Some("b")));
            let saved =
                window.state.reduce(Intent::Export(Export::Scenario)).into_iter().find_map(|effect| match effect {
                    Effect::Save { text, .. } => Scenario::parse(&text).ok(),
                    _ => None,
                });
            let saved = saved.unwrap();
            assert_eq!(
                (saved.presentation().scene, saved.presentation().group.as_deref()),
                (Scene::Assignment, Some("b"))
            );
            assert!(saved.text().contains("# The author's comment."), "{view}");
            assert_eq!(window.text(), text);
        }
    }
}
