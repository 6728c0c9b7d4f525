use super::*;
use crate::config::Properties;
use crate::model::net::{Address, ClusterNotice, Event, Incarnation, Message, Notice};
use crate::protocol::{Api, Assignor, Claim, ConsumerId, Membership, Offset, Terms, TopicMetadata};
use crate::time::{MILLISECOND, SECOND};

const SESSION: Micros = 45 * SECOND;

/// A coordinator on the first broker, for a topic of two partitions.
struct Bench {
    coordinator: Coordinator,
    out: Outbox,
    terms: Rc<Terms>,
    answers: Vec<(ConsumerId, Response)>,
}

fn parts(numbers: &[usize]) -> Vec<PartId> {
    numbers.iter().map(|&number| PartId::from(number)).collect()
}

fn member(consumer: usize, generation: i32) -> Membership {
    let member = MemberId { consumer: ConsumerId::from(consumer), serial: 1 };
    Membership { member, member_id: format!("c{consumer}").into(), instance_id: None, generation }
}

impl Bench {
    fn new(protocol: GroupProtocol) -> Self {
        let config = Rc::new(ClusterConfig::resolve(1, MILLISECOND, &Properties::new()).unwrap());
        let topics = Topics {
            list: [TopicMetadata { name: "t".into(), hash: 0, partitions: parts(&[0, 1]) }].into_iter().collect(),
            places: (0..2).map(|number| (0.into(), number)).collect(),
        };
        let terms = Terms {
            protocol,
            instance_id: None,
            topics: vec![0.into()],
            assignors: vec![Assignor::Range],
            session_timeout: SESSION,
            rebalance_timeout: 300 * SECOND,
        };
        let mut out = Outbox::new(MILLISECOND);
        let coordinator = Coordinator::new(0.into(), config, Some(0.into()), Rc::new(topics), &mut out);
        Self { coordinator, out, terms: Rc::new(terms), answers: Vec::new() }
    }

    fn stable(protocol: GroupProtocol) -> Self {
        let mut bench = Self::new(protocol);
        let seat = (member(0, 1).member, bench.subscription(0, &[]), parts(&[0, 1]));
        bench.coordinator.handle(Input::Seat(vec![seat]), &mut bench.out);
        bench
    }

    fn subscription(&self, consumer: usize, owned: &[usize]) -> Rc<Subscription> {
        let owned = Claim { parts: parts(owned), generation: 1 };
        let member_id = member(consumer, 0).member_id;
        Rc::new(Subscription {
            member_id,
            member_hash: 0,
            terms: self.terms.clone(),
            owned,
            remembered: Claim::default(),
        })
    }

    fn wait(&mut self, time: Micros) -> Vec<Response> {
        let end = self.out.now + time;
        while let Some(event) = self.out.next_event(end) {
            match event {
                Event::Timer(Timer::Coordinator(_, timer)) => {
                    self.coordinator.handle(Input::Timer(timer), &mut self.out)
                }
                Event::Arrival(envelope) => match (envelope.to, envelope.message) {
                    (Address::Consumer(id, _), Message::Response(_, response)) => {
                        self.answers.push((id, Response::clone(&response)));
                    }
                    other => panic!("{other:?}"),
                },
                _ => panic!("another party's event"),
            }
        }
        self.out.now = end;
        self.answers.sort_by_key(|answer| answer.0);
        self.answers.drain(..).map(|answer| answer.1).collect()
    }

    /// What is answered within the next few milliseconds, by consumer.
    fn ask(&mut self, consumer: usize, request: Request) -> Vec<Response> {
        let client = Address::Consumer(consumer.into(), Incarnation::default());
        let server = Address::Coordinator(0.into(), 0.into());
        let reply_to = ReplyTo { client, server, correlation: Default::default() };
        self.coordinator.handle(Input::Request(reply_to, Rc::new(request)), &mut self.out);
        self.wait(5 * MILLISECOND)
    }

    fn tell(&mut self, notice: CoordinatorNotice) -> Vec<Response> {
        self.coordinator.handle(Input::Notice(notice), &mut self.out);
        self.wait(5 * MILLISECOND)
    }

    fn join(&mut self, consumer: usize, is_new: bool) -> Vec<Response> {
        let subscription = self.subscription(consumer, &[]);
        self.ask(consumer, Request::JoinGroup { from: member(consumer, -1), subscription, is_new })
    }

    fn join_anew(&mut self, consumer: usize) -> Vec<Response> {
        assert_eq!(self.join(consumer, true), [Response::Error(Api::JoinGroup, ErrorCode::MemberIdRequired)]);
        self.join(consumer, false)
    }

    fn heartbeat(&mut self, consumer: usize, generation: i32) -> Option<ErrorCode> {
        self.ask(consumer, Request::Heartbeat { from: member(consumer, generation) })[0].error()
    }

    fn reconcile(&mut self, consumer: usize, epoch: i32, owned: &[usize]) -> Response {
        let subscription = self.subscription(consumer, owned);
        self.ask(consumer, Request::ConsumerGroupHeartbeat { from: member(consumer, epoch), subscription }).remove(0)
    }

    fn commit(&mut self, generation: i32) -> Vec<Response> {
        let offset = PartitionOffset { part: 0.into(), offset: Offset(7), epoch: Default::default() };
        self.ask(0, Request::OffsetCommit { from: member(0, generation), offsets: vec![offset] })
    }
}

#[test]
fn a_classic_rebalance_answers_nobody_until_everyone_has_joined() {
    let mut bench = Bench::stable(GroupProtocol::Classic);
    assert_eq!(bench.join_anew(1), []);
    assert_eq!(bench.heartbeat(0, 1), Some(ErrorCode::RebalanceInProgress));
    let [Response::JoinGroup(leader), Response::JoinGroup(follower)] = &bench.join(0, false)[..] else { panic!() };
    assert_eq!((leader.generation, leader.members.len(), follower.members.len()), (2, 2, 0));

    assert_eq!(bench.ask(1, Request::SyncGroup { from: member(1, 2), assignments: Vec::new() }), []);
    let assignments = vec![(member(0, 2).member, parts(&[0])), (member(1, 2).member, parts(&[1]))];
    let answers = bench.ask(0, Request::SyncGroup { from: member(0, 2), assignments });
    assert_eq!(answers, [Response::SyncGroup(parts(&[0])), Response::SyncGroup(parts(&[1]))]);
    assert_eq!(bench.heartbeat(0, 1), Some(ErrorCode::IllegalGeneration));
}

#[test]
fn a_silent_member_is_expelled_when_its_session_ends() {
    let mut bench = Bench::stable(GroupProtocol::Classic);
    bench.wait(SESSION - SECOND);
    assert_eq!(bench.heartbeat(0, 1), None);
    bench.wait(SESSION);
    assert_eq!(bench.heartbeat(0, 1), Some(ErrorCode::UnknownMemberId));
    assert_eq!(bench.coordinator.group().state(), GroupState::Empty);
}

#[test]
fn under_kip_848_a_partition_is_handed_over_only_once_its_owner_has_let_go() {
    let mut bench = Bench::stable(GroupProtocol::Consumer);
    let answer = |epoch, numbers: &[usize]| Response::ConsumerGroupHeartbeat { epoch, assignment: parts(numbers) };
    assert_eq!(bench.reconcile(1, Membership::JOIN, &[]), answer(2, &[]));
    let Response::ConsumerGroupHeartbeat { epoch: 1, assignment } = bench.reconcile(0, 1, &[0, 1]) else { panic!() };
    let (kept, moving) = if assignment == parts(&[0]) { (0, 1) } else { (1, 0) };
    assert_eq!(bench.reconcile(1, 2, &[]), answer(2, &[]));
    assert_eq!(bench.reconcile(0, 1, &[kept]), answer(2, &[kept]));
    assert_eq!(bench.reconcile(1, 2, &[]), answer(2, &[moving]));
    assert_eq!(bench.reconcile(0, 1, &[0, 1]).error(), Some(ErrorCode::FencedMemberEpoch));
}

#[test]
fn a_commit_counts_and_is_answered_once_it_is_replicated() {
    let mut bench = Bench::stable(GroupProtocol::Classic);
    assert_eq!(bench.commit(0), [Response::Error(Api::OffsetCommit, ErrorCode::IllegalGeneration)]);
    assert_eq!(bench.commit(1), []);
    assert!(matches!(bench.out.next_notice(), Some(Notice::Cluster(_, ClusterNotice::Append(1)))));
    assert_eq!(bench.tell(CoordinatorNotice::Appended { base: Offset(40) }), []);
    assert_eq!(bench.coordinator.all_committed().count(), 0);
    assert_eq!(bench.tell(CoordinatorNotice::HighWatermark(Offset(41))), [Response::Done(Api::OffsetCommit)]);
    assert_eq!(bench.coordinator.committed(0.into()).unwrap().offset, Offset(7));
}

#[test]
fn another_broker_loads_the_last_stable_generation_and_the_old_one_turns_members_away() {
    let mut bench = Bench::stable(GroupProtocol::Classic);
    bench.join_anew(1);
    assert_eq!(bench.tell(CoordinatorNotice::Resigned), [Response::Error(Api::JoinGroup, ErrorCode::NotCoordinator)]);
    bench.tell(CoordinatorNotice::Elected(1.into()));
    let group = bench.coordinator.group();
    assert_eq!((group.state(), group.members().len()), (GroupState::Stable, 1));
    assert_eq!(bench.heartbeat(0, 1), Some(ErrorCode::NotCoordinator));
}

#[test]
fn a_crashed_coordinator_answers_nobody() {
    let mut bench = Bench::stable(GroupProtocol::Classic);
    bench.join_anew(1);
    assert_eq!(bench.tell(CoordinatorNotice::Crashed), []);
}

#[test]
fn a_member_id_that_was_handed_out_holds_a_rebalance_up_for_one_session() {
    let mut bench = Bench::stable(GroupProtocol::Classic);
    bench.join(1, true);
    assert_eq!(bench.join(0, false), []);
    assert!(matches!(bench.wait(SESSION)[..], [Response::JoinGroup(_)]));
    assert_eq!(bench.join(1, false), [Response::Error(Api::JoinGroup, ErrorCode::UnknownMemberId)]);
}
