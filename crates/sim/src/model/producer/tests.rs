use super::*;
use crate::model::net::Event;
use crate::protocol::{BrokerId, Produce, ProduceError, Request, TopicId, TopicMetadata, Topics};
use crate::scenario::Scenario;
use crate::scenario::plan::Op;
use crate::time::{MILLISECOND, SECOND};
use index_vec::index_vec;

/// A producer to a topic of one partition, which it believes the first of two brokers to lead.
struct Bench {
    producer: Producer,
    plan: Rc<Plan>,
    out: Outbox,
}

fn led_by(broker: usize) -> Rc<Metadata> {
    let topic = |partitions| TopicMetadata { name: String::new(), hash: 0, partitions };
    let list = index_vec![topic(Vec::new()), topic(vec![0.into()])];
    let topics = Rc::new(Topics { list, places: index_vec![(TopicId::new(1), 0)] });
    Rc::new(Metadata { topics, leaders: index_vec![Some(broker.into())] })
}

fn broker(place: usize) -> Address {
    Address::Broker(BrokerId::from(place))
}

impl Bench {
    fn new(settings: &str) -> Self {
        let text = format!(
            "version = 1\ncluster.brokers = 2\ntopics = [{{ name = 't', partitions = 1 }}]\n\
             producers = [{{ name = 'p', topic = 't', {settings} }}]"
        );
        let plan = Scenario::parse(&text).unwrap().plan().clone();
        let declared = plan.steps.iter().find_map(|step| match &step.op {
            Op::AddProducer(_, config) => Some(config.clone()),
            _ => None,
        });
        let mut out = Outbox::new(MILLISECOND);
        let mut producer = Producer::new(0.into(), "p", declared.unwrap(), None, plan.clone());
        producer.handle(Input::Start(led_by(0)), &mut out);
        Self { producer, plan, out }
    }

    fn produce(&mut self, count: u64) {
        let op = ProducerOp::Produce { count, key: None, partition: None, tombstone: false };
        self.producer.handle(Input::Op(&op, &self.plan), &mut self.out);
    }

    /// What it sends meanwhile.
    fn wait(&mut self, time: Micros) -> Vec<Envelope> {
        let end = self.out.now + time;
        let mut sent = Vec::new();
        while let Some(event) = self.out.next_event(end) {
            match event {
                Event::Timer(Timer::Producer(_, life)) => self.producer.handle(Input::Wake(life), &mut self.out),
                Event::Arrival(envelope) => sent.push(envelope),
                _ => panic!("another party's event"),
            }
        }
        self.out.now = end;
        sent
    }

    fn receive(&mut self, from: Address, message: Message) {
        let envelope = Envelope { from, to: self.producer.address(), message };
        self.producer.handle(Input::Arrival(envelope), &mut self.out);
    }

    fn answer(&mut self, sent: Envelope, error: Option<ProduceError>) {
        let Message::Produce(mut request): Message = sent.message else { panic!("{sent:?}") };
        let Produce { batches, .. } = &mut *request;
        batches.iter_mut().for_each(|batch| batch.error = error);
        self.receive(sent.to, Message::Produce(request));
    }
}

#[test]
fn it_learns_of_a_new_leader_only_by_asking() {
    let mut bench = Bench::new("rate = 0");
    bench.produce(3);
    let sent = bench.wait(SECOND).remove(0);
    assert_eq!(sent.to, broker(0));
    bench.answer(sent, Some(ProduceError::NotLeader));
    let asked = bench.wait(10 * MILLISECOND).remove(0);
    let Message::Request(correlation, request) = asked.message else { panic!("{asked:?}") };
    assert_eq!(*request, Request::Metadata { creates: None });
    bench.receive(asked.to, Message::Response(correlation, Rc::new(Response::Metadata(led_by(1)))));
    let resent = bench.wait(SECOND).remove(0);
    assert_eq!(resent.to, broker(1));
    bench.answer(resent, None);
    assert_eq!((bench.producer.acked(), bench.producer.failed(), bench.producer.trouble()), (3, 0, None));
}

#[test]
fn a_batch_fails_once_its_retries_are_used_up() {
    let mut bench = Bench::new("rate = 0, config.retries = 1");
    bench.produce(2);
    for failed in [0, 2] {
        let sent = bench.wait(SECOND).remove(0);
        bench.answer(sent, Some(ProduceError::NotEnoughReplicas));
        assert_eq!(bench.producer.failed(), failed);
    }
}

#[test]
fn a_burst_waits_for_room_in_the_buffer() {
    let mut bench = Bench::new("rate = 0, record_bytes = 1048567");
    bench.produce(100);
    assert_eq!(bench.producer.sent_by(0), 32);
    let sent = bench.wait(10 * MILLISECOND).remove(0);
    bench.answer(sent, None);
    assert_eq!(bench.producer.sent_by(bench.out.now), 33);
}

#[test]
fn without_acknowledgements_it_holds_records_while_it_has_no_connection() {
    let mut bench = Bench::new("rate = 0, config.acks = 0");
    bench.receive(broker(0), Message::Disconnected);
    bench.produce(1);
    assert!(matches!(bench.wait(50 * MILLISECOND)[..], [Envelope { message: Message::Connect, .. }]));
    assert_eq!(bench.producer.acked(), 0);
    bench.receive(broker(0), Message::Connected);
    assert_eq!(bench.producer.acked(), 1);
}
