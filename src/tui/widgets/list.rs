//! A cursor in a list, and the part of the list that is shown around it.

use std::ops::Range;

const PAGE: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Move {
    Up,
    Down,
    PageUp,
    PageDown,
    Top,
    Bottom,
}

impl Move {
    /// Where it takes a cursor in a list of this length.
    pub fn apply(self, cursor: usize, length: usize) -> usize {
        let place = match self {
            Self::Up => cursor.saturating_sub(1),
            Self::Down => cursor + 1,
            Self::PageUp => cursor.saturating_sub(PAGE),
            Self::PageDown => cursor + PAGE,
            Self::Top => 0,
            Self::Bottom => length,
        };
        place.min(length.saturating_sub(1))
    }

    pub fn is_upward(self) -> bool {
        matches!(self, Self::Up | Self::PageUp | Self::Top)
    }
}

/// The next place or the one before, around a ring that isn't empty.
pub fn cycle(place: usize, length: usize, forwards: bool) -> usize {
    if forwards { (place + 1) % length } else { (place + length - 1) % length }
}

/// The part of a list to show, with the cursor near its middle.
pub fn window(cursor: usize, length: usize, height: usize) -> Range<usize> {
    let start = cursor.saturating_sub(height / 2).min(length.saturating_sub(height));
    start..length.min(start + height)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_stays_in_its_list_even_an_empty_one() {
        assert_eq!([Move::PageDown, Move::Bottom, Move::PageUp].map(|step| step.apply(3, 5)), [4, 4, 0]);
        assert_eq!(Move::Down.apply(0, 0), 0);
    }

    #[test]
    fn the_window_centers_the_cursor_but_stays_full_at_the_ends() {
        assert_eq!([0, 50, 99].map(|cursor| window(cursor, 100, 10)), [0..10, 45..55, 90..100]);
    }
}
