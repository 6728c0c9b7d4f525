//! Everything about a consumer that dies with its process.

use super::client::Session;
use super::commit::{Commit, Deferred};
use super::connection::Connection;
use super::fetch::Sessions;
use super::holdings::{Holding, Holdings};
use super::jitter::Shift;
use super::metadata::KnownMetadata;
use super::share::ShareClient;
use super::standing::{Gate, Standing};
use super::task::{Task, Thread};
use super::workers::Pool;
use crate::model::facts::{Chunk, Exception};
use crate::protocol::{Claim, Joined, MemberId, Offset, PartId, ProducerEpoch, TopicId};
use crate::short_queue::ShortQueue;
use crate::time::Micros;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

#[derive(Clone, Default)]
pub(crate) struct Process {
    pub main: Task,
    pub closing: bool,
    pub(super) failure: Option<Exception>,
    pub(super) thaws_at: Micros,

    pub member: Option<MemberId>,
    pub(super) member_text: Rc<str>,
    pub(super) member_hash: u32,
    /// Whether the coordinator has given it that member id.
    pub(super) admitted: bool,
    pub standing: Standing,
    /// Why the group has turned it away, while it goes on asking.
    pub refused: Option<Exception>,
    /// Under KIP-848, the member epoch.
    pub(super) generation: i32,
    /// The generation that gave it what it holds.
    pub held_generation: i32,
    pub must_rejoin: bool,
    /// It knows that its partitions are no longer its own, and has yet to tell the application.
    pub lost: bool,
    /// An assignment that waits for `poll()`.
    pub offered: Option<Vec<PartId>>,
    pub(super) unread_join: Option<Joined>,
    /// The leader's answer, while it fetches the metadata to assign from.
    pub(super) unassigned_join: Option<Joined>,
    pub(super) remembered: Claim,
    pub(super) uses_sticky: bool,
    pub(super) before_rejoin: Gate,
    pub(super) before_revoke: Gate,
    pub(super) before_close: Gate,
    pub(super) retry_at: Micros,
    pub(super) failures: u64,
    pub heartbeat_at: Micros,
    pub(super) heartbeat_shift: Option<Shift>,
    /// When it last heard from its coordinator, or found it.
    pub(super) heard_at: Micros,
    pub(super) awaits_heartbeat: bool,

    pub(super) connection: Connection,
    pub metadata: KnownMetadata,
    /// The topics and counts that it watches for a change: for the leader, those that it assigned from.
    pub assigned_from: Option<Vec<(TopicId, usize)>>,

    pub holdings: Holdings,
    /// Partitions with fetched records, in the order they arrived. With sarama, the claims to wake.
    pub(super) buffered: ShortQueue<PartId>,
    pub(super) sessions: Sessions,
    pub(super) lacks_positions: bool,
    pub(super) fetching_offsets: bool,

    pub session: Session,
    pub share: Box<ShareClient>,
    /// When it stops waiting for the claims that a cooperative rebalance has revoked.
    pub(super) claims_due: Option<Micros>,

    /// By the application, until it resumes them.
    pub paused: BTreeSet<PartId>,
    /// How often each record that is still being tried has failed.
    pub failed: BTreeMap<(PartId, Offset), u64>,
    /// The threads that wait for its producer. The first has it.
    pub(super) writers: ShortQueue<Thread>,
    pub left_poll_at: Micros,
    pub(super) poll_checked_at: Option<Micros>,
    pub pool: Pool,
    /// Done inside the open transaction.
    pub(super) uncommitted_work: Vec<Chunk>,
    /// Its producer's, while a transaction is open.
    pub(super) transaction: Option<ProducerEpoch>,

    pub(super) auto_commit_at: Micros,
    pub(super) has_auto_committed: bool,
    pub(super) deferred_commits: Vec<(Micros, Deferred)>,
    /// Commits that wait for the answer to a JoinGroup.
    pub(super) commits_behind_join: Vec<Commit>,
    /// Failed asynchronous commits whose callbacks have yet to run.
    pub(super) failed_async: Vec<Commit>,
}

impl Process {
    pub fn parts(&self) -> Vec<PartId> {
        self.holdings.iter().map(|holding| holding.part).collect()
    }

    #[inline]
    pub fn holding(&self, part: PartId) -> Option<&Holding> {
        self.holdings.of(part)
    }

    /// What it takes itself to be. The coordinator may know better.
    pub fn believed_member(&self) -> Option<MemberId> {
        self.member.filter(|_| !self.lost)
    }

    /// Records that it has been handed and has neither finished nor let go.
    pub fn in_hand(&self) -> impl Iterator<Item = &Chunk> {
        self.tasks().flat_map(|task| task.batch.iter()).chain(self.pool.chunks()).chain(&self.uncommitted_work)
    }
}
