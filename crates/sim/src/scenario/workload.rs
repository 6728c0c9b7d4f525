//! The fields that say when records arrive and how long they take.

use super::compile::Compiler;
use super::fields::{Fields, Node, Parsed};
use super::{Field, format, limits};
use crate::config::{Arrivals, LogNormal, ProcessTime, ProducerSettings, Profile, Rate};
use crate::msg;
use crate::time::{MILLISECOND, MINUTE, Micros};

impl Compiler {
    /// A `rate` and a `profile` each take the place of whichever was inherited.
    pub(super) fn read_stream(&mut self, fields: &Fields, app: &mut ProducerSettings) -> Parsed<()> {
        fields.update(Field::Arrivals, &mut app.arrivals, |node| node.choice(&Arrivals::NAMES))?;
        fields.update(Field::Rate, &mut app.rate, |node| node.thousandths(limits::RATE).map(Rate::Steady))?;
        fields.update(Field::Profile, &mut app.rate, |node| read_profile(node).map(Rate::Profile))?;
        if let Some(rate) = fields.get(Field::Profile).and(fields.get(Field::Rate)) {
            self.warnings.push(rate.problem(msg!("error.rate_beside_profile")));
        }
        Ok(())
    }
}

fn read_profile(list: &Node) -> Parsed<Profile> {
    let mut points: Vec<(Micros, u64)> = Vec::new();
    for node in list.items()? {
        let fields = node.fields_among(&[format::PROFILE_POINT])?;
        let at = fields.required("at")?;
        if points.last().is_some_and(|&(last, _)| at.duration().is_ok_and(|time| time < last)) {
            return Err(at.problem(msg!("error.profile_order")));
        }
        points.push((at.duration()?, fields.required("rate")?.thousandths(limits::RATE)?));
    }
    if points.is_empty() { Err(list.problem(msg!("error.empty_profile"))) } else { Ok(Profile::new(&points)) }
}

pub(super) fn read_process_time(node: &Node) -> Parsed<ProcessTime> {
    if !node.value.is_object() {
        return node.duration().map(ProcessTime::Constant);
    }
    let fields = node.fields_among(&[format::TAIL])?;
    let median = fields.required("p50")?;
    let slow = fields.required("p99")?;
    let p50 = median.duration_within(1..=limits::DURATION)?;
    let p99 = slow.duration()?;
    if p99 < p50 {
        return Err(slow.problem(msg!("error.less_than", name = "p99", other = "p50")));
    }
    Ok(ProcessTime::LogNormal(LogNormal::new(p50, p99)))
}

pub(super) fn read_resolution(node: &Node) -> Parsed<Option<Micros>> {
    node.unless_blank(|node| node.duration_within(MILLISECOND..=MINUTE))
}
