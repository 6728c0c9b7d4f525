//! Secrets stay out, and no input panics or runs away.

use crate::{Dice, account, answers, facts, files, paste, sample, samples, scenario, words};
use offsetlab_import::Paste;
use offsetlab_sim::Run;
use offsetlab_sim::scenario::limits::PASTE_BYTES;

/// Everything that the importer can be made to say about a text, apart from the facts.
fn all_output(text: &str) -> String {
    let paste = paste(text);
    let words = &words();
    let mut out = paste.account(words).to_string();
    let study = match paste.study(&answers(&[])) {
        Ok(study) => study,
        Err(refusal) => return out + &words.text(&refusal),
    };
    let overview = study.overview(words);
    let shown = (0..overview["findings"].as_array().unwrap().len())
        .map(|index| study.demonstrate(index, words).map(|shown| shown.scenario));
    for scenario in shown.chain([study.scenario(words)]) {
        out += &scenario.map_or_else(|refusal| words.text(&refusal), |scenario| scenario.text().into());
    }
    out + &overview.to_string()
}

#[test]
fn no_samples_secret_or_host_gets_out() {
    for sample in samples() {
        let out = all_output(&sample.text);
        assert!(!out.contains("cannot be simulated"), "{}: {out}", sample.name);
        for host in ["example.com", "192.0.2", "198.51", "203.0", "pod-a1", "node1", "audit-0"] {
            assert!(!out.contains(host), "{host} from {}", sample.name);
        }
        let out = out + &facts(&sample.text).to_string();
        assert!(sample.secrets.iter().all(|secret| !out.contains(secret)), "{}", sample.name);
    }
}

#[test]
fn a_secret_beside_or_inside_a_known_key_stays_out() {
    let texts = [
        "group.id=g sasl.password=SECRET",
        "group.id=g\\\nsasl.password=SECRET",
        "group.id=g # password SECRET",
        "group.id=g\nsession.timeout.ms=SECRET\nauto.offset.reset=SECRET\npartition.assignment.strategy=SECRET",
        "spring.kafka.consumer.group-id=${password}\npassword=SECRET\nspring.kafka.consumer.SECRET=SECRET",
        "spring.kafka.consumer.session-timeout-ms=SECRET",
        "spring:\n  kafka:\n    password: \"SECRET\n  x: [SECRET",
        "group.id=g\nsasl.jaas.config=Module required \\\n  username=\"SECRET\" \\\n  password=\"x group.instance.id=SECRET\";",
        "$ rpk group describe g -X pass=SECRET --user SECRET\nt 0 1 2 1",
        "INFO ConsumerConfig values: group.id = g sasl.user = SECRET ssl.key = SECRET",
        "group.id=g\nclient.id=SECRET",
        "group.id=g\\u000aSECRET",
        "spring.kafka.consumer.group-id=g\nspring.kafka.client-id=SECRET",
        "c.ClientID = \"SECRET\"\nsarama.NewConsumerGroup([]string{\"SECRET\"}, name, c)\nc.Consumer.Fetch.Min = 1",
        "sarama.NewConsumerGroup([]string{\"SECRET\"}, \"g\")\nsarama.NewConsumerGroup(\"SECRET\", name)",
        "new ConsumerConfig { SaslPassword = \"x GroupId = 'SECRET'\", ClientId = \"SECRET\", FetchMinBytes = 1 }",
        r#"{"SECRET": {"group.id": "g"}, "SECRET2": {"group.id": "g", "sasl.password": "x group.id=SECRET"}}"#,
        "docker run -e 'PASS=x KAFKA_GROUP_ID=SECRET' \\\n -e KAFKA_MAX_POLL_RECORDS=SECRET -e KAFKA_GROUP_ID=g",
        "spring.cloud.stream.binders.SECRET.environment.spring.cloud.stream.kafka.binder.max-poll-records=5",
        "kafka_consumergroup_members{consumergroup=\"g\",instance=\"SECRET\"} 1",
    ];
    for text in texts {
        let out = all_output(text) + &facts(text).to_string();
        assert!(!out.contains("SECRET"), "{text}\n{out}");
    }
}

#[test]
fn hosts_inside_client_ids_stay_out() {
    for client in ["app@HOSTED", "HOSTED.example.com", "ip-10-77-0-1", "app-10.77.0.1", "app-ip10-77-0-1"] {
        let text = format!("g t 0 1 2 1 {client}-0b9d2c1e-7c55-4f0a-9d53-2f6a1c0e8b47 /192.0.2.1 {client}");
        let out = scenario(&text, &[]).text().to_owned();
        assert!(out.contains("owns") && !out.contains("HOSTED") && !out.contains("77"), "{out}");
    }
}

#[test]
fn limits_are_refused_by_name() {
    let refusal = Paste::read(&[("", &" ".repeat(PASTE_BYTES)), ("", " ")]).err().unwrap();
    assert!(words().text(&refusal).contains("16 MB"));
    assert!(all_output("g t 2000000000 1 2 1").contains("more than 50,000 partitions"));
    assert!(all_output("g t 0 9000000000000000000 9000000000000000000 0").contains("An offset is above"));
    let level =
        |n: usize| format!("a{n}: &a{n}\n{}", (0..9).map(|key| format!("  k{key}: *a{}\n", n - 1)).collect::<String>());
    let bomb = "a0: &a0\n  k: x\n".to_owned() + &(1..30).map(level).collect::<String>();
    let deep: String = (0..500).map(|depth| format!("{}a:\n", " ".repeat(depth))).collect();
    for text in [bomb, deep, format!("a:\n  b: {}", "[".repeat(100_000))] {
        assert!(account(&text).contains("none of that block was read"), "{}", account(&text));
    }
}

#[test]
fn many_consumers_and_much_broken_json_are_read_in_bounded_time() {
    let channels: String = (0..20_000).map(|n| format!("mp.messaging.incoming.c{n}.group.id=g{n}\n")).collect();
    assert!(all_output(&channels).contains("Some settings were not read"));
    for text in ["{\n".repeat(50_000), "[{".repeat(100_000), "{\"a\":".repeat(400) + "1" + &"}".repeat(400)] {
        assert!(all_output(&text).contains("Nothing here was recognised"));
    }
}

#[test]
fn ten_thousand_partitions_are_read_and_run() {
    let header = sample("d01").lines().nth(2).unwrap().to_owned();
    let row = |n: u64| {
        format!(
            "\ng t{} {} {n} {} 5 c-{:08x}-7c55-4f0a-9d53-2f6a1c0e8b47 /192.0.2.1 c",
            n / 500,
            n % 500,
            n + 5,
            n % 500
        )
    };
    let report = Run::lean(scenario(&(header + &(0..10_000).map(row).collect::<String>()), &[])).report();
    assert_eq!((report.groups["g"].lag, report.groups["g"].member_count), (50_000, 500));
}

/// Set `OFFSETLAB_FUZZ` for more than the usual number of cases.
#[test]
fn damaged_pastes_never_panic_or_make_a_scenario_that_is_refused() {
    let cases = files("tests/cases").into_iter().map(|file| std::fs::read_to_string(file).unwrap());
    let texts = samples().into_iter().map(|sample| sample.text).chain(cases);
    let texts: Vec<Vec<char>> = texts.map(|text| text.chars().collect()).collect();
    let shards = [
        "\n",
        " ",
        "\t",
        "-",
        ":",
        "=",
        "\"",
        "'",
        "\\",
        "(",
        ")",
        "[",
        "{",
        "${",
        "|",
        ",",
        "#",
        "&a ",
        "*a",
        "é",
        "🙂",
        "\u{1b}[",
        "0",
        "1",
        "-1",
        "4000",
        "2147483647",
        "9223372036854775807",
        "99999999999999999999",
        "/",
        "\n---\n",
        "GROUP ",
        "Topic:",
        "\\n",
        "```",
        ": |\n",
        "}",
        "\\u",
        "\\ud83d",
        " \\\n",
        "%prod.",
        "__",
        "*",
        "e+18",
        "NaN",
        "\nsarama.NewConsumerGroup(",
        "\nfetch.max.bytes=0\n",
        "\nrequest.timeout.ms=0\n",
        "\nfetch.max.wait.ms=2147483647\n",
        "\nspring.kafka.consumer.retry-backoff=0\n",
    ];
    let cases = std::env::var("OFFSETLAB_FUZZ").map_or(2_000, |count| count.parse().unwrap());
    for seed in 0..cases {
        let mut dice = Dice(seed);
        let mut text: Vec<char> = (0..1 + dice.below(3)).flat_map(|_| dice.pick(&texts).clone()).collect();
        for _ in 0..1 + dice.below(12) {
            let at = dice.below(text.len() + 1);
            let end = text.len().min(at + dice.below(4).pow(3));
            let other = dice.pick(&texts);
            let insert: Vec<char> = match dice.below(4) {
                0 => other[dice.below(other.len())..].iter().take(dice.below(200)).copied().collect(),
                _ => dice.pick(&shards).chars().collect(),
            };
            text.splice(at..end, insert);
        }
        let text = String::from_iter(text);
        let out = std::panic::catch_unwind(|| all_output(&text)).unwrap_or_else(|_| panic!("seed {seed}:\n{text}"));
        let refusal =
            out.split_once("This group cannot be simulated.").map(|(_, why)| why.chars().take(200).collect::<String>());
        assert!(refusal.is_none_or(|why| why.contains("50,000")), "seed {seed}:\n{text}\n{out}");
    }
}

#[test]
fn a_client_id_made_of_a_host_an_instance_id_or_a_prompt_stays_out() {
    const UUID: &str = "0b9d2c1e-7c55-4f0a-9d53-2f6a1c0e8b47";
    let header = "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID";
    for (stem, host, client) in
        [("HOSTED", "HOSTED", "HOSTED"), ("HOSTED", "", "consumer-g-HOSTED"), ("app", "", "appHOSTED@x:~$")]
    {
        let out =
            scenario(&format!("{header}\ng t 0 1 2 1 {stem}-{UUID} {host}/192.0.2.1 {client}"), &[]).text().to_owned();
        assert!(out.contains("owns") && !out.contains("HOSTED"), "{out}");
    }
}
