use super::*;
use crate::key::Key;
use crate::model::facts::Callback;
use crate::model::net::Event;
use crate::protocol::{
    Api, Assignor, Committed, ErrorCode, IsolationLevel, Joined, PartitionOffset, Poison, Request, Response,
    TopicMetadata, Topics,
};
use crate::scenario::Scenario;
use crate::scenario::plan::Op;
use crate::time::{MILLISECOND, SECOND};
use std::ops::Range;

struct PlainRecords;

impl Records for PlainRecords {
    fn topic_of(&self, _: PartId) -> TopicId {
        1.into()
    }

    fn dead_letter_topic(&self, _: PartId) -> Option<TopicId> {
        None
    }

    fn next_readable(&self, _: PartId, window: Range<Offset>, _: IsolationLevel) -> Range<Offset> {
        window
    }

    fn batch_end(&self, _: PartId, offset: Offset) -> Offset {
        offset + 1
    }

    fn key_of(&self, _: PartId, _: Offset) -> Key {
        Key::NONE
    }

    fn append_times(&self, _: PartId, _: Range<Offset>) -> crate::protocol::AppendTimes {
        Default::default()
    }

    fn identity(&self, _: PartId) -> u64 {
        0
    }

    fn first_poison(&self, _: PartId, _: Range<Offset>) -> Option<(Offset, Poison)> {
        None
    }

    fn as_of_now(&self, part: PartId, offset: Offset) -> PartitionOffset {
        PartitionOffset { part, offset, epoch: Default::default() }
    }
}

fn metadata(partitions: usize) -> Rc<Metadata> {
    let topic =
        |count| TopicMetadata { name: String::new(), hash: 0, partitions: (0..count).map(PartId::from).collect() };
    let places = (0..partitions as u32).map(|number| (1.into(), number)).collect();
    let topics = Rc::new(Topics { list: [topic(0), topic(partitions)].into_iter().collect(), places });
    Rc::new(Metadata { topics, leaders: (0..partitions).map(|_| Some(0.into())).collect() })
}

/// A consumer of a topic with one partition. The test plays everyone else.
struct Bench {
    consumer: Consumer,
    out: Outbox,
    database: Database,
    turns: Turns,
    unanswered: Vec<(Address, CorrelationId, Rc<Request>)>,
}

impl Bench {
    fn new(settings: &str) -> Self {
        let text = format!(
            "version = 1\ntopics = [{{ name = 't', partitions = 1 }}]\n\
             groups = [{{ name = 'g', topics = ['t'], consumers = 1, {settings} }}]"
        );
        let scenario = Scenario::parse(&text).unwrap();
        let config = scenario.plan().steps.iter().find_map(|step| match &step.op {
            Op::AddConsumer { config, .. } => Some(config.clone()),
            _ => None,
        });
        let consumer = Consumer::new(0.into(), "c", 0.into(), config.unwrap(), scenario.plan());
        let mut bench = Self {
            consumer,
            out: Outbox::new(MILLISECOND),
            database: Database::default(),
            turns: Turns::default(),
            unanswered: Vec::new(),
        };
        bench.tell(Input::Add(Launch::Now));
        bench
    }

    /// In a stable group, and reading from its committed offset.
    fn seated(settings: &str) -> Self {
        let mut bench = Self::new(settings);
        let part = PartId::new(0);
        bench.tell(Input::Seat(Seat {
            parts: &[part],
            leads: None,
            metadata: metadata(1),
            coordinator: Some(0.into()),
        }));
        bench.wait(10 * MILLISECOND);
        let committed = Committed { offset: Offset(5), epoch: Default::default(), at: 0 };
        bench.answer(Response::OffsetFetch(vec![(part, Some(committed))]));
        bench.out.facts().clear();
        bench
    }

    fn tell(&mut self, input: Input) {
        let cx = &mut Context {
            out: &mut self.out,
            records: &PlainRecords,
            database: &mut self.database,
            turns: &mut self.turns,
        };
        self.consumer.handle(input, cx);
    }

    fn receive(&mut self, from: Address, message: Message) {
        self.tell(Input::Arrival(Envelope { from, to: self.consumer.address(), message }));
    }

    /// What it asks meanwhile. Every connection is accepted, and every fetch is held.
    fn wait(&mut self, time: Micros) -> Vec<Api> {
        let end = self.out.now + time;
        let before = self.unanswered.len();
        while let Some(event) = self.out.next_event(end) {
            match event {
                Event::Timer(Timer::Consumer(_, life, timer)) => self.tell(Input::Timer(life, timer)),
                Event::Arrival(Envelope { to, message: Message::Connect, .. }) => self.receive(to, Message::Connected),
                Event::Arrival(Envelope { to, message: Message::Request(correlation, request), .. }) => {
                    self.unanswered.push((to, correlation, request));
                }
                Event::Arrival(Envelope { message: Message::Fetch(_), .. }) => {}
                _ => panic!("another party's event"),
            }
        }
        self.out.now = end;
        self.unanswered[before..].iter().map(|asked| asked.2.api()).collect()
    }

    /// Answers the latest request of that kind, and returns what it asks next.
    fn answer(&mut self, response: Response) -> Vec<Api> {
        let place = self.unanswered.iter().rposition(|asked| asked.2.api() == response.api()).unwrap();
        let (server, correlation, _) = self.unanswered.remove(place);
        self.receive(server, Message::Response(correlation, Rc::new(response)));
        self.wait(10 * MILLISECOND)
    }

    fn callbacks(&mut self) -> Vec<Callback> {
        let callback = |fact| match fact {
            Fact::Consumer(_, ConsumerFact::Callback(callback, _)) => Some(callback),
            _ => None,
        };
        self.out.facts().drain(..).filter_map(callback).collect()
    }

    /// Answers its JoinGroup as to the only member.
    fn make_leader(&mut self) -> Vec<Api> {
        let (member, subscription) = self.consumer.seated_as();
        let members = vec![(member, subscription)];
        let joined =
            Joined { generation: 2, assignor: Assignor::Range, leader: Some(member), members, skip_assignment: false };
        self.answer(Response::JoinGroup(joined))
    }
}

#[test]
fn a_new_consumer_finds_its_coordinator_joins_and_finds_its_position() {
    let mut bench = Bench::new("commit = 'none'");
    let part = PartId::new(0);
    assert_eq!(bench.wait(SECOND), [Api::Metadata, Api::FindCoordinator]);
    assert_eq!(bench.answer(Response::FindCoordinator(0.into())), []);
    assert_eq!(bench.answer(Response::Metadata(metadata(1))), [Api::JoinGroup]);
    assert_eq!(bench.answer(Response::Error(Api::JoinGroup, ErrorCode::MemberIdRequired)), [Api::JoinGroup]);
    assert_eq!(bench.make_leader(), [Api::SyncGroup]);
    assert_eq!(bench.answer(Response::SyncGroup(vec![part])), [Api::OffsetFetch]);
    assert_eq!(bench.answer(Response::OffsetFetch(vec![(part, None)])), [Api::ListOffsets]);
    bench.answer(Response::ListOffsets(vec![PlainRecords.as_of_now(part, Offset(9))]));
    assert_eq!(bench.consumer.process().holding(part).unwrap().position, Some(Offset(9)));
}

#[test]
fn a_request_without_an_answer_sends_it_looking_for_its_coordinator_and_it_keeps_its_partitions() {
    let mut bench = Bench::seated("commit = 'none', config.request.timeout.ms = 5000");
    assert_eq!(bench.wait(7 * SECOND), [Api::Heartbeat, Api::Heartbeat]);
    assert_eq!(bench.wait(2 * SECOND), [Api::FindCoordinator]);
    assert_eq!(bench.answer(Response::FindCoordinator(0.into())), [Api::Heartbeat]);
    assert_eq!(bench.callbacks(), []);
    assert_eq!(bench.answer(Response::Error(Api::Heartbeat, ErrorCode::UnknownMemberId)), [Api::JoinGroup]);
    assert_eq!(bench.callbacks(), [Callback::Lost]);
}

#[test]
fn under_kip_848_one_heartbeat_is_out_at_a_time() {
    let mut bench = Bench::seated("commit = 'none', config.group.protocol = 'consumer'");
    assert_eq!(bench.wait(25 * SECOND), []);
    let answer = Response::ConsumerGroupHeartbeat { epoch: 1, assignment: vec![0.into()] };
    assert_eq!(bench.answer(answer), [Api::ConsumerGroupHeartbeat]);
}

#[test]
fn an_eager_member_commits_and_revokes_before_it_rejoins() {
    let mut bench = Bench::seated("commit = 'auto'");
    bench.wait(4 * SECOND);
    assert_eq!(bench.answer(Response::Error(Api::Heartbeat, ErrorCode::RebalanceInProgress)), [Api::OffsetCommit]);
    assert_eq!(bench.callbacks(), []);
    assert_eq!(bench.answer(Response::Done(Api::OffsetCommit)), [Api::JoinGroup]);
    assert_eq!(bench.callbacks(), [Callback::Revoked]);
}

#[test]
fn partitions_that_a_leader_hears_of_after_assigning_take_another_round() {
    let mut bench = Bench::seated("commit = 'none', config.metadata.max.age.ms = 1000");
    bench.tell(Input::EnforceRebalance);
    assert_eq!(bench.wait(2 * SECOND), [Api::JoinGroup, Api::Metadata]);
    bench.make_leader();
    assert_eq!(bench.answer(Response::Metadata(metadata(2))), []);
    assert_eq!(bench.answer(Response::SyncGroup(vec![0.into()])), [Api::JoinGroup]);
}
