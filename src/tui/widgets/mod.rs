//! Parts of the interface that know nothing of trials.

pub mod editor;
pub mod line_input;
pub mod picker;
pub mod rich;

use super::action::Action;

const PAGE: usize = 10;

/// Where a moving action takes a cursor in a list, if it is one.
pub fn moved(cursor: usize, length: usize, action: Action) -> Option<usize> {
    let place = match action {
        Action::Up => cursor.saturating_sub(1),
        Action::Down => cursor + 1,
        Action::PageUp => cursor.saturating_sub(PAGE),
        Action::PageDown => cursor + PAGE,
        Action::Top => 0,
        Action::Bottom => length,
        _ => return None,
    };
    Some(place.min(length.saturating_sub(1)))
}

/// The part of a list to show, with the cursor near its middle.
pub fn window(cursor: usize, length: usize, height: usize) -> std::ops::Range<usize> {
    let start = cursor.saturating_sub(height / 2).min(length.saturating_sub(height));
    start..length.min(start + height)
}
