//! Handing each answer, or the lack of one, to the part of the client that asked.

use super::connection::Call;
use super::{Consumer, Context, Standing};
use crate::protocol::{Api, CorrelationId, ErrorCode, Request, Response};

impl Consumer {
    pub(super) fn on_response(&mut self, correlation: CorrelationId, response: &Response, cx: &mut Context) {
        let Some(call) = self.process.connection.answered(correlation) else { return };
        let incarnation = self.incarnation;
        if response.api() != Api::FindCoordinator && response.error().is_some_and(ErrorCode::loses_coordinator) {
            self.close_connection(call.server, cx);
        }
        if self.incarnation == incarnation {
            // The fetch that has waited for sarama's connection gets it first.
            if self.has_claims() && matches!(response.api(), Api::JoinGroup | Api::SyncGroup) {
                self.send_fetches(cx);
            }
            self.on_outcome(correlation, call, response, cx);
            self.poll_if_waiting(cx);
        }
    }

    pub(super) fn on_failure(&mut self, correlation: CorrelationId, call: Call, error: ErrorCode, cx: &mut Context) {
        // An earlier failure may have been the last thing that `close()` was waiting for.
        if self.is_running() {
            let response = Response::Error(call.request.api(), error);
            self.on_outcome(correlation, call, &response, cx);
        }
    }

    fn on_outcome(&mut self, correlation: CorrelationId, call: Call, response: &Response, cx: &mut Context) {
        let is_same_member =
            (call.member.is_some() || self.config.app.is_standalone()) && call.member == self.process.member;
        let outcome = response.error().map_or(Ok(()), Err);
        if let Some(commit) = call.commit {
            return self.on_commit_answer(commit, outcome, is_same_member, cx);
        }
        match (&*call.request, response) {
            (_, Response::Metadata(metadata)) => self.on_metadata(correlation, Some(metadata), cx),
            (Request::Metadata { .. }, _) => self.on_metadata(correlation, None, cx),
            (_, &Response::FindCoordinator(broker)) => self.on_coordinator_found(Some(broker), cx),
            (Request::FindCoordinator { .. }, _) => self.on_coordinator_found(None, cx),
            (Request::ListOffsets { parts, .. }, Response::ListOffsets(found)) => self.on_listed(parts, found, cx),
            (Request::ListOffsets { parts, .. }, _) => self.on_listed(parts, &[], cx),
            (_, Response::OffsetFetch(offsets)) if is_same_member => self.on_committed_offsets(offsets, cx),
            (Request::OffsetFetch { .. }, _) => self.on_offset_fetch_failed(cx),
            (Request::ShareFetch(_) | Request::ShareAcknowledge { .. }, _) => {
                self.on_share_answer(call.server.broker(), &call.request, response, cx);
            }
            _ if !is_same_member => {}
            (request @ Request::ShareGroupHeartbeat { .. }, _) if request.leaves() => {}
            (_, Response::ShareGroupHeartbeat { epoch, assignment }) => {
                self.on_share_group_answer(*epoch, assignment, cx)
            }
            (_, &Response::Error(Api::ShareGroupHeartbeat, error)) => self.on_share_group_error(error, cx),
            (_, Response::JoinGroup(joined)) => self.on_joined(joined.clone(), cx),
            (_, Response::SyncGroup(parts)) => self.on_synced(parts.clone(), cx),
            (_, &Response::Error(Api::JoinGroup, error)) if self.process.standing == Standing::Joining => {
                self.on_rebalance_error(error, cx);
            }
            (_, &Response::Error(Api::SyncGroup, error)) if self.process.standing == Standing::Syncing => {
                self.on_rebalance_error(error, cx);
            }
            (Request::Heartbeat { .. }, _) => self.on_heartbeat_answer(call.generation, outcome, cx),
            (_, Response::ConsumerGroupHeartbeat { epoch, assignment }) => {
                self.on_consumer_group_answer(*epoch, assignment, cx);
            }
            (_, &Response::Error(Api::ConsumerGroupHeartbeat, error)) => self.on_consumer_group_error(error, cx),
            (_, &Response::Error(Api::OffsetCommit, error)) if self.is_classic_member_in(call.generation) => {
                self.on_membership_error(error, cx);
            }
            // It has moved on since it asked.
            _ => {}
        }
    }
}
