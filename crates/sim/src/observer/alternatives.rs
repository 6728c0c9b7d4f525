//! Which implementation of an assignor a group would have run, had it chosen that one.

use crate::assign::Round;
use crate::config::Client;
use crate::model::World;
use crate::protocol::Assignor;

/// One of each family. An assignor that ran stands for its own.
pub(crate) struct Alternatives {
    pub range: Assignor,
    pub round_robin: Assignor,
    pub sticky: Assignor,
}

impl Alternatives {
    pub fn to(round: &Round, world: &World) -> Self {
        let all_use =
            |client| round.members.iter().all(|member| world.consumers[member.consumer].config().app.client == client);
        // Only the leader's library counts. Among mixed clients it is known only if its own assignor ran.
        let ran = round.assignor;
        let sarama_led =
            matches!(ran, Assignor::SaramaRoundRobin | Assignor::SaramaSticky | Assignor::SaramaCooperativeSticky);
        let (round_robin, sticky) = if sarama_led || all_use(Client::Sarama) {
            (Assignor::SaramaRoundRobin, Assignor::SaramaSticky)
        } else if ran == Assignor::LibrdkafkaCooperativeSticky || all_use(Client::Librdkafka) {
            // It has no eager sticky assignor.
            (Assignor::RoundRobin, Assignor::LibrdkafkaCooperativeSticky)
        } else {
            (Assignor::RoundRobin, Assignor::Sticky)
        };
        Self {
            range: if ran == Assignor::ServerRange { ran } else { Assignor::Range },
            round_robin,
            sticky: if ran.is_cooperative() { ran } else { sticky },
        }
    }
}
