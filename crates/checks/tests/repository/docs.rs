use crate::*;
use offsetlab_sim::scenario::{Action, Field, format};

fn pages() -> Vec<PathBuf> {
    files("docs", "md")
        .into_iter()
        .chain(["README.md", "README.ru.md", "CHANGELOG.md"].map(|name| root().join(name)))
        .collect()
}

fn blocks(language: &str) -> Vec<String> {
    let of_page = |page: PathBuf| -> Vec<String> {
        let text = read(page);
        text.split("```")
            .skip(1)
            .step_by(2)
            .filter_map(|block| block.strip_prefix(language))
            .map(String::from)
            .collect()
    };
    pages().into_iter().flat_map(of_page).collect()
}

#[test]
fn every_scenario_in_the_docs_runs() {
    let scenarios: Vec<String> = blocks("toml\n").into_iter().filter(|block| block.contains("version = ")).collect();
    assert!(scenarios.len() >= 2);
    for scenario in scenarios {
        assert!(succeeds(&["run", "-"], &scenario).contains(" members "));
    }
}

#[test]
fn every_command_in_the_docs_that_names_a_bundled_file_runs() {
    let script = blocks("sh\n").concat();
    let commands = script.lines().filter_map(|line| line.split(" #").next()?.strip_prefix("offsetlab "));
    let runnable: Vec<&str> =
        commands.filter(|line| ["assets/", "crates/", "--lesson"].iter().any(|own| line.contains(own))).collect();
    assert!(runnable.len() >= 7);
    for line in runnable {
        let output = offsetlab(&line.split_whitespace().collect::<Vec<_>>(), "");
        assert!(output.code == 0 && !output.out.is_empty(), "{line}: {}", output.err);
    }
}

/// The anchors that GitHub makes of a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let kept = heading.trim().chars().filter(|&c| c.is_alphanumeric() || " -_".contains(c));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    let text = read(page);
    let prose = text.split("```").step_by(2).flat_map(str::lines);
    prose.filter(|line| line.starts_with('#')).map(|line| anchor(line.trim_start_matches('#'))).collect()
}

#[test]
fn every_link_between_files_leads_somewhere() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = read(&page);
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            if !target.exists() || !(anchor.is_empty() || anchors(&target).iter().any(|known| known == anchor)) {
                broken.push(format!("{} links to {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}

#[test]
fn every_field_and_action_is_documented() {
    let manual = read("docs/scenarios.md") + &read("docs/lessons.md");
    let fields = Action::ALL.iter().flat_map(|action| action.fields().concat()).chain(format::MEMBER.iter().copied());
    let tables = [format::TOP, format::CLUSTER, format::VIEW, format::STEP].concat();
    let names = fields.map(Field::name).chain(Action::ALL.iter().map(|action| action.name())).chain(tables);
    assert_eq!(names.filter(|name| !manual.contains(&format!("`{name}`"))).collect::<Vec<_>>(), [""; 0]);
}
