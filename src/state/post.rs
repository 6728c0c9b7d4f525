//! The messages on their way across the group's panel. The model delivers one in a millisecond, so the messages of a
//! consumer queue up here to be seen one after another.

use offsetlab_sim::view::protocol::Letter;

/// In milliseconds of real time, as in the style sheet.
const TRIP: f64 = 600.0;
/// For each consumer. More would still be travelling when the clock had moved on.
const LONGEST_QUEUE: usize = 3;

#[derive(Default)]
pub struct Post {
    pub trips: Vec<Trip>,
}

pub struct Trip {
    pub letter: Letter,
    /// From being posted to setting out.
    pub delay: f64,
    ends_at: f64,
}

impl Post {
    pub(super) fn send(&mut self, letters: &[Letter], time: f64) {
        self.trips.retain(|trip| time < trip.ends_at);
        for (index, &letter) in letters.iter().enumerate() {
            let is_same = |other: &Letter| other.id.consumer == letter.id.consumer;
            let ahead = self.trips.iter().filter(|trip| is_same(&trip.letter) && !trip.letter.is_routine);
            let behind = letters[index + 1..].iter().filter(|later| is_same(later) && !later.is_routine).count();
            let starts_at = match ahead.clone().next_back() {
                _ if letter.is_routine => time,
                _ if ahead.count() + behind >= LONGEST_QUEUE => continue,
                Some(previous) => previous.ends_at,
                None => time,
            };
            self.trips.push(Trip { letter, delay: starts_at - time, ends_at: starts_at + TRIP });
        }
    }
}
