//! The sizes that cards come in, from roomy to tiny.

use crate::Room;
use crate::chip::Lettering;

/// Which of its buttons a card has room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Buttons {
    All,
    Few,
    /// The whole card is one.
    None,
}

/// What the page will put on each card, which the drawing keeps clear of.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ButtonRoom {
    pub all: f64,
    pub few: f64,
    /// For a consumer that has gone, beside its face.
    pub restart: f64,
    /// Whether they are as tall as a finger needs.
    pub touch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Tier {
    pub columns: usize,
    pub lettering: Lettering,
    pub buttons: Buttons,
    /// Whether the status has a line of its own, or only what the chips leave.
    pub status_line: bool,
    pub face: f64,
    pub padding: f64,
    pub gap: f64,
    /// Whether it is for a figure, which has no wires and says nothing of a consumer that is only reading.
    pub is_bare: bool,
}

impl Tier {
    /// How far a panel grows before its cards shrink, where the page does not limit it.
    pub const LONGEST_PANEL: f64 = 560.0;
    const ROOMY: Self = Self {
        columns: 1,
        lettering: Lettering::Full,
        buttons: Buttons::All,
        status_line: true,
        face: 16.0,
        padding: 9.0,
        gap: 7.0,
        is_bare: false,
    };
    const SNUG: Self = Self { face: 14.0, padding: 4.0, gap: 4.0, ..Self::ROOMY };
    pub const SLIM: Self = Self { status_line: false, face: 11.0, gap: 3.0, ..Self::SNUG };
    const PAIRS: Self = Self { columns: 2, buttons: Buttons::Few, ..Self::SLIM };
    const TILES: Self = Self { columns: 3, lettering: Lettering::Small, buttons: Buttons::None, ..Self::SLIM };
    const SPECKS: Self = Self { columns: 4, lettering: Lettering::None, face: 10.0, padding: 2.0, ..Self::TILES };

    /// The roomiest first.
    pub fn choices(room: Room, cards: usize, buttons: ButtonRoom) -> impl Iterator<Item = Self> {
        let small = |tier| Self { lettering: Lettering::Small, ..tier };
        let all =
            [Self::ROOMY, Self::SNUG, Self::SLIM, small(Self::SNUG), Self::PAIRS, small(Self::PAIRS), Self::TILES];
        let is_narrow = room.width < 400.0;
        let suits = move |tier: &Self| match tier.columns {
            1 => !(is_narrow && *tier == Self::ROOMY),
            2 => cards > 3 && room.width / 2.0 - buttons.few > 130.0,
            _ => cards > 6,
        };
        all.into_iter().chain([Self::SPECKS]).filter(suits).map(move |tier| tier.within(room.width))
    }

    /// The same for a figure.
    pub fn bare_choices(width: f64, cards: usize) -> impl Iterator<Item = Self> {
        let small = |tier| Self { lettering: Lettering::Small, ..tier };
        let airy = Self { face: 13.0, padding: 9.0, gap: 7.0, ..Self::SLIM };
        let all = [airy, Self::SLIM, Self::PAIRS, small(Self::SLIM), small(Self::PAIRS), Self::TILES, Self::SPECKS];
        let suits = move |tier: &Self| match tier.columns {
            1 => true,
            columns => cards > 2 * columns && width / columns as f64 > if columns == 2 { 145.0 } else { 70.0 },
        };
        all.into_iter().filter(suits).map(|tier| Self { buttons: Buttons::None, is_bare: true, ..tier })
    }

    /// The room beside the cards for their wires to the coordinator.
    pub fn gutter(self, width: f64) -> f64 {
        match self.columns {
            _ if self.is_bare => 0.0,
            1 if width >= 460.0 => 60.0,
            1 => 14.0,
            _ => 0.0,
        }
    }

    pub fn within(self, width: f64) -> Self {
        if width < 400.0 && self.buttons == Buttons::All { Self { buttons: Buttons::Few, ..self } } else { self }
    }
}
