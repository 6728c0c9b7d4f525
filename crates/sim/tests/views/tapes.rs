use crate::*;
use offsetlab_sim::protocol::GroupId;
use offsetlab_sim::protocol::Offset;
use offsetlab_sim::view::Look;

#[test]
fn a_fold_holds_records_of_one_look() {
    let producers = json!({ "producers": [{ "name": "p", "topic": "t", "rate": 100, "keys": 100 }] });
    let mut run = opening(json!({ "process_time": "30ms" }), producers, 18);
    act(&mut run, "crash_consumer", "c2");
    wait(&mut run, 10);
    let mut folded = Vec::new();
    for (partition, slots) in partitions(&run).iter().flat_map(|partition| (4..16).map(move |slots| (partition, slots)))
    {
        for cell in
            run.tape(Some(GroupId::new(0)), partition.part, slots, None).cells.iter().filter(|cell| cell.count > 1)
        {
            let look = |offset| run.story(Some(GroupId::new(0)), partition.part, offset).unwrap().look;
            let is_alike =
                Offset::each(cell.offset..cell.offset + cell.count).all(|offset| look(offset) == look(cell.offset));
            // A reader leaves four stretches, for which even the shortest tape has room.
            assert!(is_alike && cell.look == look(cell.offset), "{slots} slots: {cell:?}");
            folded.push(cell.look);
        }
    }
    assert!([Look::Processed, Look::Unread].iter().all(|look| folded.contains(look)));
}

#[test]
fn a_record_is_passed_once_the_group_will_not_come_to_it() {
    let mut run = opening(json!({}), json!({}), 60);
    let partition = partitions(&run).remove(0);
    let next = run.next_unread(GroupId::new(0), partition.part).unwrap();
    assert_eq!(Some(next), partition.position);
    assert_eq!(
        [Offset::ZERO, next].map(|offset| run.has_passed(GroupId::new(0), partition.part, offset)),
        [Some(next), None]
    );
    ["c1", "c2"].into_iter().for_each(|name| act(&mut run, "crash_consumer", name));
    assert_eq!(run.next_unread(GroupId::new(0), partition.part), partition.committed);
}
