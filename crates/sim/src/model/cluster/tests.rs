use super::*;
use crate::config::Properties;
use crate::key::Key;
use crate::model::net::{Address, Event, Incarnation};
use crate::protocol::{
    Acks, Api, ErrorCode, Fetch, FetchAnswer, FetchLimits, FetchPartition, IsolationLevel, Offset, Produce,
    ProduceError, RecordBatch, Request, Response,
};
use crate::scenario::plan::{BrokerOp, TopicLayout};
use crate::time::{MILLISECOND, SECOND};

/// Three brokers, with a topic whose two partitions the first one leads.
struct Bench {
    cluster: Cluster,
    out: Outbox,
}

fn broker(place: usize) -> Address {
    Address::Broker(place.into())
}

impl Bench {
    fn new() -> Self {
        let config = Rc::new(ClusterConfig::resolve(3, MILLISECOND, &Properties::new()).unwrap());
        let topic = Rc::new(TopicConfig::resolve(Properties::new()));
        let mut out = Outbox::new(MILLISECOND);
        let mut bench = Self { cluster: Cluster::new(config, &mut out), out };
        let replicas = vec![(0..3usize).map(BrokerId::from).collect(); 2];
        let layout = TopicLayout { partitions: 2, replication_factor: 3, replicas, ..TopicLayout::default() };
        bench.operate(ClusterOp::NameTopic { name: "offsets".into(), hash: 0, config: topic.clone() });
        bench.operate(ClusterOp::NameTopic { name: "t".into(), hash: 0, config: topic });
        bench.operate(ClusterOp::CreateTopic(1.into(), layout));
        bench
    }

    fn operate(&mut self, op: ClusterOp) {
        self.cluster.handle(Input::Op(&op), &mut self.out);
    }

    /// What reaches the clients meanwhile.
    fn wait(&mut self, time: Micros) -> Vec<Message> {
        let end = self.out.now + time;
        let mut answers = Vec::new();
        while let Some(event) = self.out.next_event(end) {
            match event {
                Event::Timer(Timer::Cluster(timer)) => self.cluster.handle(Input::Timer(timer), &mut self.out),
                Event::Arrival(envelope) => answers.push(envelope.message),
                _ => panic!("another party's event"),
            }
        }
        self.out.now = end;
        answers
    }

    fn send(&mut self, to: Address, message: Message) -> Vec<Message> {
        let from = match message {
            Message::Produce(_) => Address::Producer(0.into(), Incarnation::default()),
            _ => Address::Consumer(0.into(), Incarnation::default()),
        };
        self.cluster.handle(Input::Arrival(Envelope { from, to, message }), &mut self.out);
        self.wait(10 * MILLISECOND)
    }

    fn produce(&mut self, to: usize, part: usize, serial: u64) -> Vec<Message> {
        let keys = [(Key::NONE, 3)].into_iter().collect();
        let delivery = Default::default();
        let batch = RecordBatch { part: part.into(), serial, count: 3, keys, is_oldest: true, error: None, delivery };
        let deadline = self.out.now + 5 * SECOND;
        let batches = vec![batch];
        let request =
            Produce { acks: Acks::All, idempotent: true, record_bytes: 100, transaction: None, deadline, batches };
        self.send(broker(to), Message::Produce(Box::new(request)))
    }

    fn fetch_both(&mut self, min_bytes: u64) -> Vec<Message> {
        let limits = FetchLimits {
            min_bytes,
            max_wait: SECOND,
            partition_bytes: 1 << 20,
            total_bytes: 1 << 20,
            isolation: IsolationLevel::ReadUncommitted,
        };
        let from = Offset::default();
        let asked = |part: usize| FetchPartition { part: part.into(), from, epoch: None, answer: FetchAnswer::Nothing };
        let fetch = Fetch { session: None, epoch: 1, limits, partitions: (0..2).map(asked).collect() };
        self.send(broker(0), Message::Fetch(Box::new(fetch)))
    }

    fn find_coordinator(&mut self) -> Response {
        let request = Rc::new(Request::FindCoordinator { group: 0.into() });
        match self.send(Address::AnyBroker, Message::Request(Default::default(), request)).remove(0) {
            Message::Response(_, response) => Response::clone(&response),
            other => panic!("{other:?}"),
        }
    }
}

fn errors(answers: &[Message]) -> Vec<Option<ProduceError>> {
    let batches = answers.iter().flat_map(|answer| if let Message::Produce(p) = answer { &p.batches[..] } else { &[] });
    batches.map(|batch| batch.error).collect()
}

fn fetched(answers: &[Message]) -> Vec<(PartId, FetchAnswer)> {
    let told = answers.iter().flat_map(|answer| if let Message::Fetch(f) = answer { &f.partitions[..] } else { &[] });
    told.map(|told| (told.part, told.answer)).collect()
}

fn three_records(part: usize) -> (PartId, FetchAnswer) {
    (part.into(), FetchAnswer::Records { end: Offset(3), epoch: Default::default() })
}

#[test]
fn only_the_leader_takes_a_write_and_it_takes_it_once() {
    let mut bench = Bench::new();
    assert_eq!(errors(&bench.produce(1, 0, 0)), [Some(ProduceError::NotLeader)]);
    assert_eq!(errors(&bench.produce(0, 0, 0)), [None]);
    assert_eq!(errors(&bench.produce(0, 0, 0)), [None]);
    assert_eq!(bench.cluster.partition(0.into()).high_watermark, Offset(3));
}

#[test]
fn a_write_that_a_follower_does_not_copy_in_time_is_not_acknowledged() {
    let mut bench = Bench::new();
    bench.operate(ClusterOp::Broker(2.into(), BrokerOp::Slow(20 * SECOND)));
    assert_eq!(errors(&bench.produce(0, 0, 0)), []);
    assert_eq!(errors(&bench.wait(5 * SECOND)), [Some(ProduceError::TimedOut)]);
}

#[test]
fn a_fetch_is_held_and_then_answered_with_only_the_partition_that_has_records() {
    let mut bench = Bench::new();
    assert!(bench.fetch_both(1).is_empty());
    assert_eq!(fetched(&bench.produce(0, 1, 0)), [three_records(1)]);
}

#[test]
fn a_fetch_with_too_few_bytes_waits_out_its_time() {
    let mut bench = Bench::new();
    bench.fetch_both(1000);
    assert_eq!(fetched(&bench.produce(0, 0, 0)), []);
    assert_eq!(fetched(&bench.wait(SECOND)), [three_records(0)]);
}

#[test]
fn a_crashed_coordinator_is_named_until_it_is_fenced() {
    let mut bench = Bench::new();
    bench.cluster.handle(Input::AddGroup(0), &mut bench.out);
    bench.operate(ClusterOp::Broker(0.into(), BrokerOp::Crash));
    assert_eq!(bench.find_coordinator(), Response::FindCoordinator(0.into()));
    bench.wait(10 * SECOND);
    assert_eq!(bench.find_coordinator(), Response::FindCoordinator(1.into()));
    for place in [1usize, 2] {
        bench.operate(ClusterOp::Broker(place.into(), BrokerOp::Stop));
    }
    assert!(matches!(bench.send(Address::AnyBroker, Message::Connect)[..], [Message::Disconnected]));
    // It comes back without what the others have written since.
    bench.operate(ClusterOp::Broker(0.into(), BrokerOp::Start));
    assert_eq!(bench.find_coordinator(), Response::Error(Api::FindCoordinator, ErrorCode::CoordinatorNotAvailable));
}
