//! Taking partitions and giving them up, with the listener's callbacks.

use super::client::Driver;
use super::goroutine::Goroutine;
use super::holdings::Holding;
use super::standing::Gate;
use super::task::Thread;
use super::{Consumer, Context, Purpose};
use crate::config::Client;
use crate::model::facts::{Callback, ConsumerFact, Exception, ReadFact, Reason};
use crate::protocol::PartId;

impl Consumer {
    /// Runs the callbacks for an offered assignment, and says whether anything was revoked. None while it commits.
    pub(super) fn adopt_offer(&mut self, cx: &mut Context) -> Option<bool> {
        let offered = self.process.offered.clone().expect("it was offered something");
        let mut leaving = self.process.parts();
        leaving.retain(|part| offered.binary_search(part).is_err());
        if (self.has_claims() && !self.revoke_claims(&leaving, cx)) || !self.commit_before_revoking(&leaving, cx) {
            return None;
        }
        self.revoke(&leaving, cx);
        self.take(&offered, cx);
        self.report_retained(cx);
        self.process.offered = None;
        self.process.held_generation = self.process.generation;
        self.commit_container_marks(cx);
        Some(!leaving.is_empty())
    }

    pub(super) fn report_retained(&self, cx: &mut Context) {
        self.report(ReadFact::Retained { member: self.process.believed_member(), parts: self.process.parts() }, cx);
    }

    /// Adds the partitions that are new to it.
    pub(super) fn take(&mut self, parts: &[PartId], cx: &mut Context) {
        let has_claims = self.has_claims();
        let process = &mut self.process;
        let added: Vec<PartId> = parts.iter().copied().filter(|&part| process.holding(part).is_none()).collect();
        let holding = |&part: &PartId| Holding {
            part,
            leader: process.metadata.latest.leader(part),
            goroutine: has_claims.then(|| Box::new(Goroutine::started())),
            ..Holding::default()
        };
        process.holdings.edit(|list| list.extend(added.iter().map(holding)));
        process.lacks_positions |= !added.is_empty();
        let is_news = self.config.is_classic() || !parts.is_empty() || process.held_generation > 0;
        if has_claims {
            self.start_claims(&added, cx);
        } else if is_news || self.library().tells_listener_everything() {
            self.note_callback(Callback::Assigned, &added, cx);
        }
        self.report(ReadFact::Acquired { member: self.process.believed_member(), parts: added }, cx);
    }

    /// Runs the commit that the revocation callback makes, if any. False while the callback waits for it.
    pub(super) fn commit_before_revoking(&mut self, parts: &[PartId], cx: &mut Context) -> bool {
        let commits = self.config.commits_on_revoke() || self.auto_commits_from(Driver::Background);
        if std::mem::take(&mut self.process.before_revoke) == Gate::Passed || !commits {
            return true;
        }
        let mut offsets = self.committable();
        // The listener's own commit takes no arguments, and so covers what stays too.
        if parts.is_empty() || !self.config.commits_on_revoke() {
            offsets.retain(|offset| parts.binary_search(&offset.part).is_ok());
        }
        !self.commit(Thread::Main, offsets, Purpose::Revoke, cx)
    }

    /// Gives partitions up in a rebalance.
    pub(super) fn revoke(&mut self, parts: &[PartId], cx: &mut Context) {
        if !parts.is_empty() {
            self.note(ConsumerFact::Revoked(parts.to_vec()), cx);
            let callback = if self.has_claims() { Callback::ClaimsReturned } else { Callback::Revoked };
            self.give_up(parts, Some(callback), Reason::Revoked, cx);
        }
    }

    /// Tells the application that its partitions went to others while it was not looking.
    pub(super) fn lose_everything(&mut self, cx: &mut Context) {
        self.process.lost = false;
        let parts = self.process.parts();
        if parts.is_empty() {
            return;
        }
        let commits = (self.config.auto_commit && self.config.is_classic()) || self.config.commits_on_revoke();
        if commits && (self.config.app.client == Client::Java || !self.committable().is_empty()) {
            let why = if self.config.app.client.is_java() { Reason::NotAMember } else { Reason::Evicted };
            self.note(ConsumerFact::CommitFailed(Exception::CommitFailed, why), cx);
        }
        self.note(ConsumerFact::Lost(parts.clone()), cx);
        self.give_up(&parts, Some(Callback::Lost), Reason::Evicted, cx);
    }

    /// `assign()` takes no listener, and neither does a share consumer.
    pub(super) fn note_callback(&self, callback: Callback, parts: &[PartId], cx: &mut Context) {
        if !self.config.app.is_standalone() && !self.shares() {
            self.note(ConsumerFact::Callback(callback, parts.to_vec()), cx);
        }
    }

    /// `parts` is sorted.
    pub(super) fn give_up(&mut self, parts: &[PartId], callback: Option<Callback>, reason: Reason, cx: &mut Context) {
        if parts.is_empty() {
            return;
        }
        if let Some(callback) = callback {
            self.note_callback(callback, parts, cx);
        }
        self.forget_pauses(parts, cx);
        let process = &mut self.process;
        process.holdings.edit(|list| list.retain(|holding| parts.binary_search(&holding.part).is_err()));
        process.buffered.retain(|part| parts.binary_search(part).is_err());
        process.sessions.outdate_all();
        self.report(ReadFact::Released { parts: parts.to_vec(), reason }, cx);
    }
}
