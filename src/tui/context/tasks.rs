//! The work that is going on in the background, and which of its answers still count.

use crate::model::Download;
use crate::run::Progress;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// Each runs one thing at a time, and a new one replaces the last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Track {
    Load,
    Bench,
    Rescore,
    Chat,
    Study,
    RuleHits,
    Search,
    WorstCase,
    Suggestions,
    Start,
}

/// Tells the answer to a track's latest request from the answers to those that it replaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Ticket {
    pub track: Track,
    number: u64,
}

/// A run whose progress the header shows.
pub struct Activity {
    started: Instant,
    pub total: usize,
    pub done: usize,
    /// Trials that came from stored replies before any was asked for, which say nothing of the pace.
    stored: usize,
    pub notice: String,
}

impl Activity {
    fn new(now: Instant) -> Self {
        Self { started: now, total: 0, done: 0, stored: 0, notice: String::new() }
    }

    pub fn time_left(&self, now: Instant) -> Option<Duration> {
        let timed = self.done - self.stored;
        if timed < 3 {
            return None;
        }
        Some((now - self.started).mul_f64(self.total.saturating_sub(self.done) as f64 / timed as f64))
    }

    fn advance(&mut self, progress: &Progress, now: Instant) {
        match progress {
            Progress::Started(results) => *self = Self { total: results.entries.len(), ..Self::new(now) },
            Progress::Trial { asked, .. } => {
                self.done += 1;
                if *asked == 0 {
                    self.stored += 1;
                }
            }
            Progress::Notice(notice) => self.notice.clone_from(notice),
            Progress::Text { .. } => {}
        }
    }
}

#[derive(Default)]
pub struct Tasks {
    latest_tickets: HashMap<Track, u64>,
    activities: HashMap<Track, Activity>,
    download: Option<Download>,
}

impl Tasks {
    /// A ticket that replaces the track's last.
    pub fn ticket(&mut self, track: Track) -> Ticket {
        let number = self.latest_tickets.entry(track).or_default();
        *number += 1;
        Ticket { track, number: *number }
    }

    pub fn is_current(&self, ticket: Ticket) -> bool {
        self.latest_tickets.get(&ticket.track) == Some(&ticket.number)
    }

    /// A ticket for work whose progress is shown.
    pub fn begin(&mut self, track: Track, now: Instant) -> Ticket {
        self.activities.insert(track, Activity::new(now));
        self.ticket(track)
    }

    pub fn advance(&mut self, track: Track, progress: &Progress, now: Instant) {
        if let Some(activity) = self.activities.get_mut(&track) {
            activity.advance(progress, now);
            self.end_download();
        }
    }

    pub fn end(&mut self, track: Track) {
        self.activities.remove(&track);
        self.end_download();
    }

    /// Ignores whatever more comes of the track's work, without cancelling it.
    pub fn abandon(&mut self, track: Track) {
        self.ticket(track);
        self.activities.remove(&track);
    }

    pub fn activity(&self, track: Track) -> Option<&Activity> {
        self.activities.get(&track)
    }

    pub fn is_active(&self) -> bool {
        !self.activities.is_empty()
    }

    pub fn notice(&self) -> Option<&str> {
        self.activities.values().map(|activity| activity.notice.as_str()).find(|notice| !notice.is_empty())
    }

    pub fn download(&self) -> Option<&Download> {
        self.download.as_ref()
    }

    pub fn set_download(&mut self, download: Download) {
        // The last reports of a cancelled download can arrive after its run has gone.
        let is_going_on = Some(download.bytes) != download.total && self.is_active();
        self.download = if is_going_on { Some(download) } else { None };
    }

    pub fn end_download(&mut self) {
        self.download = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::test_support::{reached, trial};

    #[test]
    fn a_new_ticket_replaces_only_that_of_its_own_track() {
        let mut tasks = Tasks::default();
        let (first, search) = (tasks.ticket(Track::Bench), tasks.ticket(Track::Search));
        let second = tasks.ticket(Track::Bench);
        assert_eq!([first, second, search].map(|ticket| tasks.is_current(ticket)), [false, true, true]);
    }

    #[test]
    fn stored_replies_say_nothing_of_the_time_left() {
        let start = Instant::now();
        let mut activity = Activity { total: 20, ..Activity::new(start) };
        let later = start + Duration::from_secs(8);
        for asked in [0; 10] {
            activity.advance(&Progress::Trial { slot: 0, trial: trial(reached()), asked }, later);
        }
        assert_eq!(activity.time_left(later), None);
        for asked in 1..=4 {
            activity.advance(&Progress::Trial { slot: 0, trial: trial(reached()), asked }, later);
        }
        assert_eq!(activity.time_left(later), Some(Duration::from_secs(12)));
    }
}
