//! When each record of a producer's stream is due.

use crate::config::{Arrivals, KILOSECOND, ProducerSettings, Rate};
use crate::random::Random;
use crate::time::Micros;

#[derive(Clone)]
pub(super) struct Stream {
    rate: Rate,
    arrivals: Arrivals,
    since: Micros,
    made: u64,
    /// The rate's load at which the next record is due.
    load: f64,
    next_at: Option<Micros>,
    gaps: Random,
}

impl Stream {
    pub fn new(gaps: Random) -> Self {
        Self { rate: Rate::default(), arrivals: Arrivals::Even, since: 0, made: 0, load: 0.0, next_at: None, gaps }
    }

    pub fn restart(&mut self, at: Micros, app: &ProducerSettings) {
        self.rate = app.rate.clone();
        self.arrivals = app.arrivals;
        self.since = at;
        self.made = 0;
        self.load = self.rate.load_by(at);
        if self.arrivals == Arrivals::Poisson {
            self.load += self.gaps.exponential();
        }
        self.next_at = self.time_of_next(0);
    }

    #[inline]
    pub fn next_at(&self) -> Option<Micros> {
        self.next_at
    }

    /// The rate, if whole numbers are enough to place every record.
    #[inline]
    fn even_rate(&self) -> Option<u128> {
        match (&self.rate, self.arrivals) {
            (&Rate::Steady(rate), Arrivals::Even) => Some(rate.into()),
            _ => None,
        }
    }

    /// Of random arrivals, only the very next is known. The others are where they would be on average.
    #[inline]
    pub fn time_of_next(&self, ahead: u64) -> Option<Micros> {
        let Some(rate) = self.even_rate() else {
            return Some(self.rate.time_of(self.load + ahead as f64)?.max(self.since));
        };
        let elapsed = (u128::from(self.made + ahead) * u128::from(KILOSECOND)).checked_div(rate)?;
        Some(self.since + elapsed as Micros)
    }

    fn advance(&mut self) {
        self.made += 1;
        self.load += if self.arrivals == Arrivals::Poisson { self.gaps.exponential() } else { 1.0 };
    }

    /// Passes the records that are due before `end`, and says how many they were.
    pub fn count_off(&mut self, end: Micros) -> u64 {
        if self.next_at.is_none_or(|at| at >= end) {
            return 0;
        }
        let before = self.made;
        match self.even_rate() {
            Some(rate) => self.made = (u128::from(end - self.since) * rate).div_ceil(KILOSECOND.into()) as u64,
            None => self.skip_to(self.rate.load_by(end - 1)),
        }
        self.next_at = self.time_of_next(0);
        // The last microsecond goes by the records' own times, so that counting and timing them agree.
        while self.next_before(end).is_some() {}
        self.made - before
    }

    fn skip_to(&mut self, load: f64) {
        if self.arrivals == Arrivals::Even {
            let whole = (load - self.load) as u64;
            self.made += whole;
            self.load += whole as f64;
        }
        while self.load < load {
            self.advance();
        }
    }

    fn next_before(&mut self, end: Micros) -> Option<Micros> {
        let at = self.next_at.filter(|&at| at < end)?;
        self.advance();
        self.next_at = self.time_of_next(0);
        Some(at)
    }

    /// Passes the records that are due before `end`, and adds the times of the first `most` to the list.
    #[inline]
    pub fn take_before(&mut self, end: Micros, most: u64, times: &mut Vec<Micros>) {
        let Some(rate) = self.even_rate() else {
            times.extend(std::iter::from_fn(|| self.next_before(end)).take(most as usize));
            self.count_off(end);
            return;
        };
        let first = self.next_at.unwrap_or(end);
        let due = self.count_off(end);
        let last = || self.since + (u128::from(self.made - 1) * u128::from(KILOSECOND) / rate) as Micros;
        let gap = if due > 1 { (last() - first) / (due - 1) } else { 0 };
        times.extend((0..due.min(most)).map(|index| first + index * gap));
    }
}
