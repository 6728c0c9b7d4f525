//! The two tokens that every drawing of ownership uses: a partition's chip and a consumer's face.

use crate::names::{hue, initials};
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::view::Seat;

const LEAST_STRIPE: f64 = 4.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lettering {
    Full,
    Small,
    /// Too small for words, so only its tooltip names it.
    None,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ChipSize {
    pub lettering: Lettering,
    pub width: f64,
    pub height: f64,
    pub gap: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Holder {
    Reader(Seat),
    /// Its application has paused the partition.
    Pauser(Seat),
    /// It has been given the partition and is about to read it.
    Heir(Seat),
    /// It owns the partition and cannot read it.
    Absentee(Seat),
    Nobody,
    /// The place that the chip has left.
    Ghost,
}

impl ChipSize {
    /// Wide enough for the longest of these labels.
    pub fn fitting<'a>(lettering: Lettering, labels: impl Iterator<Item = &'a str>) -> Self {
        let widest = |size: f64| {
            let widths = labels.map(|label| text::width(shown(label, lettering), size * text::BOLD));
            widths.fold(0.0, f64::max).ceil()
        };
        match lettering {
            Lettering::Full => Self { lettering, width: (widest(11.5) + 8.0).max(28.0), height: 21.0, gap: 6.0 },
            Lettering::Small => Self { lettering, width: (widest(9.5) + 4.0).max(17.0), height: 15.0, gap: 3.0 },
            Lettering::None => Self { lettering, width: 8.0, height: 8.0, gap: 2.5 },
        }
    }

    pub fn per_row(&self, room: f64) -> usize {
        (((room + self.gap) / (self.width + self.gap)) as usize).max(1)
    }

    /// The height of this many, and of one row even for none.
    pub fn block_height(&self, count: usize, room: f64) -> f64 {
        count.div_ceil(self.per_row(room)).max(1) as f64 * (self.height + self.gap) - self.gap
    }

    /// Where the chip with this index goes, in rows that begin at `start`.
    pub fn place(&self, start: Point, room: f64, index: usize) -> Point {
        let (row, column) = (index / self.per_row(room), index % self.per_row(room));
        Point::new(start.x + column as f64 * (self.width + self.gap), start.y + row as f64 * (self.height + self.gap))
    }

    /// One chip in the colours of all who share its partition.
    pub fn draw_shared(&self, label: &str, tooltip: String, seats: impl Iterator<Item = Seat>) -> Shape {
        let mut chip = self.draw(label, tooltip, Holder::Nobody, false);
        let body = Rect::new(0.0, 0.0, self.width, self.height);
        let under_label = chip.children.len() - 1;
        chip.children.insert(under_label, bands(seats, body, self.height / 4.0));
        chip
    }

    /// A chip at the origin. Its first parts are the same in every state, so that it stays one element.
    pub fn draw(&self, label: &str, tooltip: String, holder: Holder, has_moved: bool) -> Shape {
        let state = match holder {
            Holder::Reader(seat) => hue(seat),
            Holder::Pauser(seat) => format!("paused {}", hue(seat)),
            Holder::Heir(seat) => format!("heir {}", hue(seat)),
            Holder::Absentee(seat) => format!("absentee {}", hue(seat)),
            Holder::Nobody => "free".into(),
            Holder::Ghost => "ghost".into(),
        };
        let body = Rect::new(0.0, 0.0, self.width, self.height);
        let radius = self.height / 4.0;
        let (size, baseline) = if self.lettering == Lettering::Full { ("", 4.0) } else { ("tiny", 3.4) };
        let mut parts = vec![
            Shape::title(tooltip),
            Shape::rect("ring", body.inset(-self.gap * 0.33), radius + 1.5),
            Shape::rect("body", body, radius),
            Shape::text(size, self.width / 2.0, self.height / 2.0 + baseline, shown(label, self.lettering).into()),
        ];
        if matches!(holder, Holder::Pauser(_)) && self.lettering != Lettering::None {
            parts.push(pause_sign().scaled_at(Point::new(self.width - 1.0, 1.0), self.height / 26.0));
        }
        Shape::group(&format!("chip {state}{}", if has_moved { " moved" } else { "" }), parts)
    }
}

fn shown(label: &str, lettering: Lettering) -> &str {
    match lettering {
        Lettering::Full => label,
        Lettering::Small => label.strip_prefix('P').filter(|rest| !rest.contains('-')).unwrap_or(label),
        Lettering::None => "",
    }
}

/// A box shared out among consumers from left to right, as far as their colours can be told apart.
pub(crate) fn stripes(seats: impl Iterator<Item = Seat>, within: Rect) -> Vec<(Seat, Rect)> {
    let seats: Vec<Seat> = seats.take((within.width / LEAST_STRIPE).max(2.0) as usize).collect();
    let width = within.width / seats.len() as f64;
    let stripe = |(index, seat)| (seat, Rect { x: within.x + index as f64 * width, width, ..within });
    seats.into_iter().enumerate().map(stripe).collect()
}

/// Those stripes, with the box's corners rounded.
pub(crate) fn bands(seats: impl Iterator<Item = Seat>, within: Rect, radius: f64) -> Shape {
    let band = |(index, (seat, stripe)): (usize, (Seat, Rect))| {
        // Each runs on under the later ones, and all but the first have their left corners filled in.
        let class = format!("stripe {}", hue(seat));
        let rest = Rect { width: within.right() - stripe.x, ..stripe };
        let corners = (index > 0).then(|| Shape::rect(&class, Rect { width: rest.width / 2.0, ..stripe }, 0.0));
        [Shape::rect(&class, rest, radius)].into_iter().chain(corners)
    };
    Shape::group("", stripes(seats, within).into_iter().enumerate().flat_map(band).collect())
}

/// Two bars in a disc of radius 7 around the origin.
pub(crate) fn pause_sign() -> Shape {
    let bars = Shape::path("", "M-1.8 -3.2v6.4M1.8 -3.2v6.4".into());
    Shape::group("sign paused", vec![Shape::circle("", Point::default(), 7.0), bars])
}

pub(crate) fn face(seat: Seat, name: &str, centre: Point, radius: f64) -> Shape {
    let initials = initials(name);
    let size = (radius * 1.72 / text::width(&initials, text::BOLD)).min(radius * 0.55 + 4.5);
    let label = Shape::text("", centre.x, centre.y + size * 0.35, initials).with("font-size", crate::number(size));
    Shape::group(
        &format!("face {}", hue(seat)),
        vec![Shape::title(name.into()), Shape::circle("", centre, radius), label],
    )
}
