//! A producer's rate over time, as a small curve with a dot at the present.

use crate::shape::path_data;
use crate::{Point, Shape};
use offsetlab_sim::time::{Micros, SECOND};
use offsetlab_sim::view::RatePoint;

const DOT: f64 = 3.5;

/// It spans the profile's points with a little of the level rate on each side. Outside that the dot keeps to the edge.
pub fn draw(points: &[RatePoint], now: RatePoint, width: f64, height: f64) -> Vec<Shape> {
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return Vec::new() };
    let margin = (last.at - first.at).max(SECOND) as f64 / 12.0;
    let from = first.at as f64 - margin;
    let to = last.at as f64 + margin;
    let peak = points.iter().map(|point| point.rate).fold(f64::MIN_POSITIVE, f64::max);
    let x = |at: Micros| DOT + (width - 2.0 * DOT) * ((at as f64 - from) / (to - from)).clamp(0.0, 1.0);
    let y = |rate: f64| height - DOT - (height - 2.0 * DOT) * rate / peak;

    let mut curve = path_data(&[('M', &[DOT, y(first.rate)])]);
    curve.extend(points.iter().map(|point| path_data(&[('L', &[x(point.at), y(point.rate)])])));
    curve += &path_data(&[('H', &[width - DOT])]);
    vec![
        Shape::path("lag-area", format!("{curve}{}z", path_data(&[('V', &[y(0.0)]), ('H', &[DOT])]))),
        Shape::path("lag-line", curve),
        Shape::circle("playhead", Point::new(x(now.at), y(now.rate)), DOT - 1.0),
    ]
}
