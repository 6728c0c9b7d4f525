//! The time that stands beside a table.

const DAY: u64 = 86_400;

#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub second: u64,
    /// A month, from 0, and its day.
    pub date: Option<(usize, u64)>,
    /// A hash of the zone, and of a date that could not be read. Two times compare only if it is the same.
    pub frame: u64,
    /// A logger may keep another time zone than the shell.
    pub is_logged: bool,
}

impl Clock {
    /// None where that cannot be told, or where it is not later.
    pub fn seconds_until(self, later: Self) -> Option<u64> {
        let days = match self.date.zip(later.date) {
            // Without the year, February's length is unknown.
            Some(((1, _), (month, _))) if month != 1 => return None,
            Some((from, to)) => (day_of_year(to) + 365 - day_of_year(from)) % 365,
            None => u64::from(later.second < self.second),
        };
        let seconds = (days * DAY + later.second).checked_sub(self.second)?;
        let most = if self.date.and(later.date).is_some() { 100 * DAY } else { DAY / 2 };
        let is_comparable = self.frame == later.frame && self.is_logged == later.is_logged;
        ((1..=most).contains(&seconds) && is_comparable).then_some(seconds)
    }
}

fn day_of_year((month, day): (usize, u64)) -> u64 {
    [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30][..month].iter().sum::<u64>() + day - 1
}
