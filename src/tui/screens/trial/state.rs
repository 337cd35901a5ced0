//! The drill-down: one trial's whole trace, or its old and new replies side by side.

use crate::session::Results;
use crate::tui::widgets::rich::Para;
use crate::tui::widgets::scroll::Scroll;
use serde_json::Value;
use std::collections::HashMap;

/// The exact requests, by their key. `None` until one has been read.
pub type RequestBodies = HashMap<String, Option<Value>>;

#[derive(Debug, Clone, Copy)]
pub struct Page {
    pub slot: usize,
    /// Its slot in the baseline, on a page that compares.
    pub old_slot: Option<usize>,
}

impl Page {
    pub fn of(slot: usize) -> Self {
        Self { slot, old_slot: None }
    }
}

/// Which results are being looked at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Board,
    Chat,
    Study,
}

pub(super) struct TextColumn {
    pub paras: Vec<Para>,
    pub scroll: Scroll,
}

pub struct Viewer {
    pub(super) origin: Origin,
    pub(super) results: Results,
    pub(super) baseline: Option<Results>,
    /// Never empty.
    pub(super) pages: Vec<Page>,
    pub(super) index: usize,
    pub(super) shows_requests: bool,
    /// How often the user has asked for the next spot that a value came from.
    pub(super) spots_asked: usize,
    /// The spot is still to be scrolled to.
    pub(super) jumps: bool,
    /// What stands above the columns: the case on a page that compares, or what a spot is.
    pub(super) lead: Vec<Para>,
    /// One column of text, or the old and the new. None until the page has been laid out.
    pub(super) columns: Vec<TextColumn>,
    pub(super) needs_layout: bool,
}

impl Viewer {
    pub fn new(origin: Origin, results: Results, pages: Vec<Page>, index: usize) -> Self {
        Self {
            origin,
            results,
            baseline: None,
            pages,
            index,
            shows_requests: true,
            spots_asked: 0,
            jumps: false,
            lead: Vec::new(),
            columns: Vec::new(),
            needs_layout: true,
        }
    }

    /// For pages that have an old slot.
    pub fn against(self, baseline: Results) -> Self {
        Self { baseline: Some(baseline), ..self }
    }

    pub fn shows_changes(&self) -> bool {
        self.baseline.is_some()
    }

    pub(super) fn page(&self) -> Page {
        self.pages[self.index]
    }
}
