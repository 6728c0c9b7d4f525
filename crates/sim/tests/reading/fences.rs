use crate::*;
use serde_json::json;

fn refusal(text: &str) -> String {
    Scenario::parse(text).unwrap_err().to_string()
}

#[test]
fn a_scenario_in_a_fence_reads_like_the_bare_one() {
    let bare = parse(BASE);
    let texts = [
        format!("```toml\n{BASE}```"),
        format!("\u{feff}```\n{BASE}```\n").replace('\n', "\r\n"),
        format!("~~~ toml title=\"Mine\"\n{BASE}~~~~\n"),
        format!("```{}```", BASE.trim_end()),
        format!("```toml\n{BASE}"),
        format!("```json\n{:#}\n```", bare.document()),
        format!("```{}```", bare.document()),
        format!("# Lag\n\nRun\n```sh\noffsetlab run -\n```\non this:\n  ````toml\n# ```\n{BASE}  ````\nThanks!"),
    ];
    for text in texts {
        assert_eq!(parse(&text).document(), bare.document(), "{text}");
    }
}

#[test]
fn errors_and_warnings_have_the_lines_of_the_whole_text() {
    let fenced = |text: &str| format!("Look:\n\n```toml\n{text}\n```\nWhy?");
    assert!(refusal(&fenced(&BASE.replace("partitions", "partitons"))).starts_with("Line 9: There is no field"));
    assert!(refusal(&fenced(&BASE.replace("= 6", "= = 6"))).starts_with("Line 9: This is not valid TOML"));
    assert_eq!(parse(&fenced(&format!("{BASE}config.check.crcs = false"))).warnings()[0].line(), Some(22));
    assert!(refusal(&fenced("seed = 1")).contains("“version” is missing"));
    assert!(refusal(&format!("```\n{BASE}```\n```\n{BASE}```")).starts_with("Line 22: A second scenario"));
}

#[test]
fn a_fenced_scenario_takes_actions_and_keeps_its_comments() {
    let mut run = Run::new(parse(&format!("Look:\n```toml\n# Mine.\n{BASE}```\nWhy?")));
    run.seek(10 * SECOND);
    run.act(&json!({ "add_consumer": { "group": "billing" } })).unwrap();
    run.seek(40 * SECOND);
    assert_eq!(run.report().groups["billing"].member_count, 3);
    assert_eq!(run.scenario().text().lines().nth(2), Some("# Mine."));
    assert_eq!(final_report(&parse(run.scenario().text())), run.report().to_json());
}

#[test]
fn a_fence_or_a_table_in_a_caption_is_only_text() {
    let caption = "```\nGROUP TOPIC LAG\n```\n";
    let text = format!("{BASE}[view]\ncaption = '''\n{caption}'''\n");
    assert_eq!(parse(&text).presentation().caption.get("en"), caption);
    assert!(refusal(&format!("{text}oops")).starts_with("Line 25: This is not valid TOML"));
}
