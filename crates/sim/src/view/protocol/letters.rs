//! The messages that have just been sent, for showing on their way.

use super::{ExchangeId, Leg, Passage, exchange};
use crate::Run;
use crate::protocol::{Api, ErrorCode, GroupId};
use crate::time::{Micros, SECOND};

/// Far enough to see each member's previous heartbeat, which says whether the next one is news.
const LOOKBACK: Micros = 6 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Letter {
    pub id: ExchangeId,
    pub leg: Leg,
    pub at: Micros,
    pub api: Api,
    pub error: Option<ErrorCode>,
    pub passage: Passage,
    pub is_routine: bool,
}

#[doc(hidden)]
impl Run {
    /// To and from the coordinator in the last `window`, in order. Of a routine exchange only the request counts.
    pub fn letters(&self, group: GroupId, window: Micros) -> Vec<Letter> {
        let since = self.now().saturating_sub(window);
        let stretch = self.kept_stretch(group, since.saturating_sub(LOOKBACK), self.now());
        let mut exchanges = exchange::pair(&stretch.entries, None).0;
        exchange::mark_routine(&mut exchanges, 0);
        exchanges.retain(|one| one.is_with_coordinator && !(one.is_routine && one.api == Api::OffsetFetch));
        let mut letters = Vec::new();
        for one in &exchanges {
            for leg in [Leg::Request, Leg::Response].into_iter().take(if one.is_routine { 1 } else { 2 }) {
                let Some((at, passage)) = one.leg(leg).filter(|&(at, _)| at >= since) else { continue };
                let error = one.error().filter(|_| leg == Leg::Response);
                letters.push(Letter { id: one.id, leg, at, api: one.api, error, passage, is_routine: one.is_routine });
            }
        }
        letters.sort_by_key(|letter| letter.at);
        letters
    }
}
