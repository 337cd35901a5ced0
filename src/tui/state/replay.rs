//! Stepping and playing through a recorded session. It holds no way to write one.

use super::board::Board;
use super::buffers::Buffers;
use super::source::Source;
use super::timeline::Timeline;
use crate::session::{RevisionRecord, RunKind};
use std::time::{Duration, Instant};

/// Trials a second.
const SPEEDS: [u32; 8] = [1, 2, 5, 10, 25, 100, 1000, 10_000];
const FASTEST_STEPS: u32 = 25;

pub struct Replay {
    pub source: Source,
    pub timeline: Timeline,
    pub board: Board,
    pub files: Buffers,
    /// The record on screen, and the slots of its trials in the order in which they finished.
    pub record: usize,
    order: Vec<usize>,
    pub shown: usize,
    speed: usize,
    pub next_step: Option<Instant>,
    pub is_rescored: bool,
    is_pinned: bool,
}

impl Replay {
    /// Opens on the last run's results.
    pub fn new(source: Source, records: Vec<RevisionRecord>) -> Self {
        let timeline = Timeline::new(records);
        let mut replay = Self {
            source,
            board: Board::default(),
            files: Buffers::default(),
            record: 0,
            order: Vec::new(),
            shown: 0,
            speed: 3,
            next_step: None,
            is_rescored: false,
            is_pinned: false,
            timeline,
        };
        replay.go_to(replay.timeline.cursor, usize::MAX);
        replay
    }

    pub fn pin(&mut self, baseline: crate::session::Results) {
        self.board.set_baseline(Some(baseline));
        self.is_pinned = true;
    }

    pub fn length(&self) -> usize {
        self.order.len()
    }

    pub fn speed(&self) -> u32 {
        SPEEDS[self.speed]
    }

    pub fn change_speed(&mut self, faster: bool) {
        self.speed = if faster { self.speed + 1 } else { self.speed.saturating_sub(1) }.min(SPEEDS.len() - 1);
    }

    /// Shows a run with this many of its trials.
    pub fn go_to(&mut self, record: usize, shown: usize) {
        let Some(RevisionRecord { results, files }) = self.timeline.records.get(record) else { return };
        if record != self.record || self.order.is_empty() {
            self.order = (0..results.entries.len()).filter(|slot| results.mark(*slot).is_some()).collect();
            self.order.sort_by_key(|slot| results.entries[*slot].as_ref().map(|entry| entry.arrival));
            self.files.sync(files.clone());
            let is_earlier = |other: &&RevisionRecord| {
                other.results.revision != results.revision
                    && other.results.info.kind == results.info.kind
                    && results.info.kind != RunKind::Traffic
            };
            if !self.is_pinned {
                self.board.set_baseline(
                    self.timeline.records[..record].iter().rfind(is_earlier).map(|earlier| earlier.results.clone()),
                );
            }
        }
        (self.record, self.shown, self.is_rescored) = (record, shown.min(self.order.len()), false);
        let mut so_far = results.clone();
        self.order[self.shown..].iter().for_each(|slot| so_far.entries[*slot] = None);
        self.board.show(so_far, false);
        self.timeline.go_to(record);
    }

    /// Moves by some trials, on into the next or the last run, and selects the newest. False at either end.
    pub fn step(&mut self, by: isize) -> bool {
        match (by > 0, self.shown) {
            (true, shown) if shown == self.length() && self.record + 1 >= self.timeline.records.len() => return false,
            (true, shown) if shown == self.length() => self.go_to(self.record + 1, 1),
            (false, 0) if self.record == 0 => return false,
            (false, 0) => self.go_to(self.record - 1, usize::MAX),
            (_, shown) => self.go_to(self.record, shown.saturating_add_signed(by)),
        }
        if let Some(slot) = self.order[..self.shown].last() {
            let (cell, case, _) = self.board.results.place(*slot);
            self.board.cell = cell;
            self.board.select(case);
        }
        true
    }

    pub fn toggle_play(&mut self, now: Instant) {
        self.next_step = if self.next_step.is_some() { None } else { Some(now) };
        if self.next_step.is_some() && self.shown == self.length() && self.record + 1 >= self.timeline.records.len() {
            self.go_to(0, 0);
        }
    }

    pub fn tick(&mut self, now: Instant) {
        if self.next_step.is_some_and(|due| due <= now) {
            let steps_a_second = self.speed().min(FASTEST_STEPS);
            self.next_step = self
                .step((self.speed() / steps_a_second) as isize)
                .then(|| now + Duration::from_secs(1) / steps_a_second);
        }
    }
}
