use crate::*;
use base64::Engine;
use offsetlab_sim::link::{MODEL_REVISION, MOST_CHARACTERS, decode, encode};

fn refusal(link: &str) -> String {
    decode(link).expect_err("it should be refused").to_string()
}

#[test]
fn a_link_carries_the_scenario_the_moment_and_the_group() {
    let fragment = encode(&parse(BASE), 12_345_678, Some("billing"));
    let wrapped = format!("https://example.org/lab/{}\n  {}.", &fragment[..40], &fragment[40..]);
    for link in [decode(&fragment).unwrap(), decode(&wrapped).unwrap()] {
        assert_eq!((link.scenario.text(), link.at, link.group.as_deref()), (BASE, 12_345_678, Some("billing")));
        assert!(!link.model_changed);
    }
}

#[test]
fn every_truncation_is_noticed() {
    let fragment = encode(&parse(BASE), 0, None);
    for length in 0..fragment.len() {
        assert!(refusal(&fragment[..length]).contains("cut off"), "{length}");
    }
}

#[test]
fn a_link_says_when_it_is_from_another_version() {
    let fragment = encode(&parse(BASE), 0, None);
    let ours = format!("=1.{MODEL_REVISION}.");
    assert!(decode(&fragment.replace(&ours, "=1.0.")).unwrap().model_changed);
    assert!(refusal(&fragment.replace(&ours, "=2.1.")).contains("newer"));
}

#[test]
fn a_link_may_be_neither_too_long_nor_inflate_too_far() {
    let bomb = miniz_oxide::deflate::compress_to_vec_zlib(&vec![b'#'; 9 << 20], 1);
    let bomb = base64::engine::general_purpose::URL_SAFE_NO_PAD.encode(bomb);
    assert!(refusal(&format!("#run=1.1.{bomb}")).contains("too large"));
    assert!(refusal(&format!("#run=1.1.{}", "A".repeat(MOST_CHARACTERS))).contains("too large"));
}

/// These files are never edited: people hold links and files like them.
#[test]
fn links_and_files_of_format_1_still_open() {
    let files = [include_str!("format-1/every-field.toml"), include_str!("format-1/saved.json")];
    let links: Vec<&str> = include_str!("format-1/links.txt").lines().collect();
    assert_eq!(files.len(), links.len());
    for (file, link) in files.into_iter().zip(links) {
        let scenario = parse(file);
        let link = decode(link).unwrap();
        assert_eq!((link.scenario.document(), link.at), (scenario.document(), 30 * SECOND));
        let mut run = Run::new(link.scenario);
        run.seek(scenario.duration());
        assert!(run.expectations_checked() > 0);
        assert_eq!(run.unmet_expectations().iter().map(ToString::to_string).collect::<String>(), "");
    }
}
