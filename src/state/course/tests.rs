use super::Found;
use crate::state::mock::Window;
use crate::state::{Intent, Resource};
use crate::words;
use std::rc::Rc;

fn index() -> Window {
    let mut window = Window::open(&Rc::default(), "#lessons");
    window.send(Intent::Fetched(Resource::Course, Ok(include_str!("../../../assets/lessons/index.json").into())));
    window
}

fn search(window: &mut Window, question: &str) -> Option<Found> {
    window.send(Intent::SearchCourse(question.into()));
    window.state.course.search(words::glossary())
}

fn assert_leads_to(questions: &[(&str, &str)]) {
    let mut window = index();
    let astray = questions.iter().filter_map(|&(question, wanted)| {
        let found = search(&mut window, question).map(|found| found.lessons).unwrap_or_default();
        let ids: Vec<_> = found.iter().map(|&place| &*window.state.course.lessons[place].0).collect();
        (ids.first() != Some(&wanted)).then(|| format!("{question}: {ids:?}"))
    });
    assert_eq!(astray.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_question_in_english_leads_to_its_lesson() {
    assert_leads_to(&[
        ("where are offsets stored?", "restart-from-commit"),
        ("Where does Kafka keep committed offsets", "restart-from-commit"),
        ("__consumer_offsets", "restart-from-commit"),
        ("why is my consumer idle", "scaling-a-group"),
        ("lag growing", "scaling-a-group"),
        ("lag grows on only one partition", "hot-key"),
        ("what is lag?", "position-and-lag"),
        ("duplicates", "delivery-guarantees"),
        ("why are messages processed twice?", "delivery-guarantees"),
        ("why is my consumer reading the same message twice?", "delivery-guarantees"),
        ("max.poll.interval.ms", "rebalance-storm"),
        ("my group keeps rebalancing", "rebalance-storm"),
        ("session.timeout.ms", "leave-or-crash"),
        ("what happens when a consumer crashes?", "leave-or-crash"),
        ("how do I read from the beginning?", "earliest-latest-replay"),
        ("is ordering guaranteed?", "keys-and-order"),
        ("can two groups read the same topic?", "independent-groups"),
        ("dead letter queue", "failing-record"),
        ("acks=all", "replication-and-acks"),
        ("why is p99 latency so high?", "queues"),
        ("is auto commit safe?", "auto-commit"),
        ("how are partitions assigned?", "assignors"),
        ("how many goroutines does sarama start?", "goroutine-per-partition"),
        ("can I have more consumers than partitions in a share group?", "share-group"),
        ("share.delivery.count.limit", "delivery-limit"),
        ("how is Kafka different from RabbitMQ?", "log-or-queue"),
        ("MarkMessage", "mark-and-commit"),
        ("cooper", "eager-cooperative-kip-848"),
    ]);
}

#[test]
fn a_question_in_russian_leads_to_its_lesson() {
    assert_leads_to(&[
        ("где хранятся офсеты?", "restart-from-commit"),
        ("почему большая задержка?", "queues"),
        ("Где Kafka хранит оффсеты", "restart-from-commit"),
        ("почему мой консьюмер простаивает", "scaling-a-group"),
        ("растет лаг", "scaling-a-group"),
        ("лаг растёт в одной партиции", "hot-key"),
        ("что такое лаг", "position-and-lag"),
        ("откуда дубликаты?", "delivery-guarantees"),
        ("сообщения обрабатываются дважды", "delivery-guarantees"),
        ("что делает max.poll.interval.ms", "rebalance-storm"),
        ("постоянные ребалансировки", "rebalance-storm"),
        ("что будет, если консьюмер упадёт", "leave-or-crash"),
        ("как перечитать топик с начала", "earliest-latest-replay"),
        ("гарантируется ли порядок сообщений", "keys-and-order"),
        ("деплой без ребаланса", "static-membership"),
        ("чем отличается от очереди", "log-or-queue"),
        ("что такое share-группа", "share-group"),
        ("сколько хранятся сообщения", "retention-and-lag"),
        ("упал брокер", "replication-and-acks"),
    ]);
}

#[test]
fn every_lesson_has_a_chapter_and_is_found_by_its_own_question_and_title() {
    let course = index().state.course;
    let mut chapters: Vec<_> = course.lessons.iter().map(|(_, listing)| listing.chapter().unwrap()).collect();
    chapters.dedup();
    assert_eq!(chapters.len(), 7, "a chapter's lessons stand together");
    for (language, _) in words::languages() {
        let mut own = Vec::new();
        for (id, listing) in &course.lessons {
            assert!(["question", "words"].iter().all(|field| listing.0[field][language].is_string()), "{id}");
            own.extend([listing.title(language), listing.question(language)].map(|text| (text, &**id)));
        }
        assert_leads_to(&own);
    }
}

#[test]
fn a_search_finds_terms_or_nothing_and_waits_for_a_word_to_go_by() {
    let mut window = index();
    let mut terms = |question| -> Vec<String> {
        search(&mut window, question).unwrap().terms.into_iter().map(|[term, _]| term).collect()
    };
    assert_eq!(terms("where are offsets stored?"), ["Commit", "Offset", "__consumer_offsets"]);
    assert_eq!(terms("watermark"), ["Watermark"]);
    assert_eq!(terms("why is my consumer idle"), [""; 0]);
    let nothing = search(&mut window, "how do I bake bread?").unwrap();
    assert!(nothing.lessons.is_empty() && nothing.terms.is_empty());
    assert!(["", " ?", "where are", "where are o"].iter().all(|typed| search(&mut window, typed).is_none()));
}
