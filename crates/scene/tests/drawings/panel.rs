use crate::*;
use offsetlab_scene::group::{self, ButtonRoom};
use offsetlab_scene::{Point, Room};
use offsetlab_sim::protocol::GroupId;
use offsetlab_sim::view::{Tone, Viewport};

#[test]
fn at_every_phase_each_chip_is_on_its_owners_card_or_in_the_tray() {
    let words = words();
    for (seed, assignor) in (0..40).flat_map(|seed| ["range", "cooperative-sticky", "kip-848"].map(|name| (seed, name)))
    {
        let mut run = rebalancing(seed, assignor);
        let mut rng = Rng::with_seed(seed);
        let room = Room { width: rng.u32(290..520).into(), height: rng.bool().then(|| rng.u32(200..500).into()) };
        let buttons = ButtonRoom { all: 130.0, few: 90.0, restart: 60.0, touch: rng.bool() };
        while run.now() < 60 * SECOND {
            run.play_towards(60 * SECOND, u64::MAX, &|event| event.tone == Tone::Phase);
            let frame = run.frame(&Viewport { group: Some(GroupId::new(0)), slots: None, search: "", focus: None });
            let panel = group::lay_out(&frame, room, buttons, &words);
            let chips = having(&panel.chips, "data-chip");
            assert_eq!(chips.len(), frame.picture.partitions().filter(|(topic, _)| topic.subscribed).count());
            for chip in chips {
                let home = match chip.attribute("data-owner") {
                    Some(owner) => panel.cards.iter().find(|card| card.name == owner).unwrap().rect,
                    None => panel.coordinator.0,
                };
                let (corner, scale) = chip.place.unwrap();
                let body = chip.children.iter().find(|part| part.attribute("class") == Some("body")).unwrap();
                let [width, height] =
                    ["width", "height"].map(|side| body.attribute(side).unwrap().parse::<f64>().unwrap());
                let far = Point::new(corner.x + width * scale, corner.y + height * scale);
                assert!(home.contains(corner) && home.contains(far), "{assignor}, seed {seed}: {:?}", chip.key);
            }
            assert!(panel.height <= room.height.unwrap_or(f64::MAX).max(panel.least_height), "{assignor}, seed {seed}");
        }
    }
}

#[test]
fn the_coordinator_does_not_call_all_well_over_a_crashed_members_partitions() {
    let scenario = offsetlab_sim::Scenario::parse(include_str!("../../../../assets/scenarios/opening.toml"));
    let mut run = offsetlab_sim::Run::new(scenario.unwrap());
    let desk = |run: &offsetlab_sim::Run| {
        let frame = run.frame(&Viewport { group: Some(GroupId::new(0)), slots: None, search: "", focus: None });
        let buttons = ButtonRoom { all: 130.0, few: 90.0, restart: 60.0, touch: false };
        format!("{:?}", group::lay_out(&frame, Room { width: 400.0, height: None }, buttons, &words()).coordinator.1)
    };
    run.seek(12 * SECOND);
    assert!(desk(&run).contains("Every partition has an owner"));
    run.act(&serde_json::json!({ "crash_consumer": { "group": "billing", "name": "c2" } })).unwrap();
    run.seek(20 * SECOND);
    assert!(desk(&run).contains("3 still assigned, but unread"));
}

#[test]
fn a_card_has_its_own_chips_before_the_ghosts() {
    let scenario = Scenario::parse(include_str!("../../../../assets/scenarios/opening.toml"));
    let mut run = Run::new(scenario.unwrap());
    run.seek(12 * SECOND);
    run.act(&json!({ "add_consumer": { "group": "billing" } })).unwrap();
    run.seek(18 * SECOND);
    let frame = run.frame(&Viewport { group: Some(GroupId::new(0)), slots: None, search: "", focus: None });
    let panel = group::lay_out(&frame, Room { width: 480.0, height: None }, ButtonRoom::default(), &words());
    let all = panel.chips.iter().flat_map(|layer| &layer.children);
    let mut on_c2: Vec<_> = all.filter(|chip| panel.cards[1].rect.contains(chip.place.unwrap().0)).collect();
    on_c2.sort_by_key(|chip| chip.place.unwrap().0.x as u32);
    let read = on_c2.iter().map(|chip| (&*chip.children[3].text, chip.attribute("data-owner").is_some()));
    assert_eq!(Vec::from_iter(read), [("P3", true), ("P2", true), ("P4", false), ("P5", false)]);
}

#[test]
fn a_cards_lines_do_not_change_as_its_countdown_passes_a_whole_second() {
    let scenario = Scenario::parse(include_str!("../../../../assets/scenarios/opening.toml"));
    let (mut run, words) = (Run::new(scenario.unwrap()), words());
    run.seek(15 * SECOND);
    run.act(&json!({ "crash_consumer": { "group": "billing", "name": "c2" } })).unwrap();
    let frames = Vec::from_iter((160..171).map(|tenths| {
        run.seek(tenths * SECOND / 10);
        run.frame(&Viewport { group: Some(GroupId::new(0)), slots: None, search: "", focus: None })
    }));
    for width in (160..400).step_by(5) {
        let mut heights = Vec::from_iter(frames.iter().map(|frame| {
            let room = Room { width: width.into(), height: None };
            let card = group::lay_out(frame, room, ButtonRoom::default(), &words).cards.remove(1);
            assert!(card.summary.contains("session expires in"), "{}", card.summary);
            card.rect.height
        }));
        heights.dedup();
        assert_eq!(heights.len(), 1, "at a width of {width}: {heights:?}");
    }
}
