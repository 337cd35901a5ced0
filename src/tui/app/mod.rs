//! The workbench's state, and how each event changes it. Nothing here does any input or output.

mod bench;
mod editing;
mod hand;
mod input;
mod overlays;
mod running;
mod saving;
mod scaffold;
mod sessions;
mod studies;
mod trials;

pub use hand::Hand;
pub use running::Activity;

use super::action::Context;
use super::config::{Config, RunOn};
use super::event::{Effect, Event, SessionRow, Ticket, Track};
use super::state::board::Board;
use super::state::buffers::Buffers;
use super::state::overlay::Overlay;
use super::state::replay::Replay;
use super::state::source::Source;
use super::state::study::StudyScreen;
use super::state::timeline::Timeline;
use super::state::viewer::Requests;
use super::theme::{Theme, Tone};
use super::widgets::rich::Scroll;
use crate::model::Download;
use crate::problem::Problem;
use crate::session::Results;
use crate::workspace::{Choices, Revision};
use ratatui::layout::Rect;
use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Screen {
    Bench,
    Gauntlet,
    Evidence,
    Sessions,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pane {
    Editor,
    Outcomes,
    Cases,
    Replies,
    Study,
    Sessions,
    Timeline,
    Diff,
}

/// What a click on some part of the screen means.
#[derive(Debug, Clone, Copy)]
pub enum Target {
    Screen(Screen),
    Pane(Pane),
    Row(Pane, usize),
    Cell(usize),
    Tab(usize),
    Choice(usize),
}

pub struct App {
    /// `None` in a replay from the command line.
    pub root: Option<PathBuf>,
    pub config: Config,
    pub theme: Theme,
    pub run_on: RunOn,
    pub now: Instant,
    pub screen: Screen,
    pub pane: Pane,
    pub is_zoomed: bool,
    pub overlays: Vec<Overlay>,
    /// The latest message, until the next key.
    pub status: Option<(String, Tone)>,
    pub messages: Vec<(String, Tone)>,
    /// Filled in by each drawing, later ones on top.
    pub targets: Vec<(Rect, Target)>,

    pub choices: Choices,
    /// The last revision that loaded, and what is wrong with the files if they no longer do.
    pub revision: Option<Arc<Revision>>,
    pub problem: Option<Problem>,
    pub buffers: Buffers,
    pub tokens: BTreeMap<String, usize>,
    pub notes: Vec<String>,
    /// The name of the rule under the cursor.
    pub rule: Option<Arc<str>>,
    pub board: Board,
    pub outcomes_cursor: usize,
    pub reply_scroll: Scroll,
    pub hand: Option<Hand>,
    pub runs: running::Runs,
    pub activities: HashMap<Track, Activity>,
    pub download: Option<Download>,

    pub gauntlet: StudyScreen,
    pub evidence: StudyScreen,
    /// The screen that the running study belongs to.
    study_screen: Screen,
    pub sessions: Vec<SessionRow>,
    pub sessions_cursor: usize,
    pub source: Source,
    pub timeline: Timeline,
    pub replay: Option<Replay>,
    requests: Requests,

    tickets: HashMap<Track, Ticket>,
    effects: Vec<Effect>,
}

impl App {
    pub fn new(root: Option<PathBuf>, choices: Choices, now: Instant) -> Self {
        let config = Config::default();
        Self {
            theme: config.themes.iter().find(|theme| theme.name == config.theme).cloned().unwrap_or_default(),
            run_on: config.run_on,
            screen: Screen::Bench,
            pane: Pane::Outcomes,
            is_zoomed: false,
            overlays: Vec::new(),
            status: None,
            messages: Vec::new(),
            targets: Vec::new(),
            revision: None,
            problem: None,
            buffers: Buffers::default(),
            tokens: BTreeMap::new(),
            notes: Vec::new(),
            rule: None,
            board: Board::default(),
            outcomes_cursor: 0,
            reply_scroll: Scroll::default(),
            hand: None,
            runs: running::Runs::default(),
            activities: HashMap::new(),
            download: None,
            gauntlet: StudyScreen::default(),
            evidence: StudyScreen::default(),
            study_screen: Screen::Evidence,
            sessions: Vec::new(),
            sessions_cursor: 0,
            source: Source::default(),
            timeline: Timeline::default(),
            replay: None,
            requests: Requests::new(),
            tickets: HashMap::new(),
            effects: Vec::new(),
            root,
            config,
            now,
            choices,
        }
    }

    pub fn update(&mut self, event: Event, now: Instant) -> Vec<Effect> {
        self.now = now;
        // One of these comes for each token and trial, and changes nothing that `settle` looks after.
        let is_progress = matches!(
            event,
            Event::Progress(_, _, crate::run::Progress::Text { .. } | crate::run::Progress::Trial { .. })
        );
        match event {
            Event::Input(input) => self.input(input),
            Event::Tick => self.tick(),
            Event::Quit => self.effects.push(Effect::Quit),
            Event::Suspend => self.effects.push(Effect::Suspend),
            Event::Resumed => {}
            Event::Config(config) => self.configure(*config),
            Event::Recovered(drafts) => self.recover(drafts),
            Event::Loaded(ticket, disk, revision) => self.loaded(ticket, disk, revision),
            Event::Counted(tokens, notes) => {
                self.status = notes
                    .iter()
                    .find(|note| !self.notes.contains(note))
                    .map(|note| (note.clone(), Tone::Warn))
                    .or(self.status.take());
                (self.tokens, self.notes) = (tokens, notes);
            }
            Event::DiskChanged(disk) => self.disk_changed(disk),
            Event::Saved(texts) => self.saved(texts),
            Event::Restorable(revision, disk, files) => self.restore(revision, disk, files),
            Event::Targets(targets) => self.cast(targets),
            Event::Download(download) => {
                self.download = Some(download)
                    .filter(|download| Some(download.bytes) != download.total && !self.activities.is_empty())
            }
            Event::Progress(track, ticket, progress) if self.holds(track, ticket) => self.progress(track, progress),
            Event::Finished(track, ticket, outcome) if self.holds(track, ticket) => self.finished(track, *outcome),
            Event::Prepared(ticket, prepared) if self.holds(Track::Study, ticket) => self.prepared(*prepared),
            Event::Studied(ticket, outcome) if self.holds(Track::Study, ticket) => self.studied(*outcome),
            Event::RuleHits(ticket, hits) if self.holds(Track::RuleHits, ticket) => {
                self.board.set_rule_hits(Some(hits))
            }
            Event::Found(ticket, slots) if self.holds(Track::Search, ticket) => self.board_mut().set_found(slots),
            Event::Progress(..)
            | Event::Finished(..)
            | Event::Prepared(..)
            | Event::Studied(..)
            | Event::RuleHits(..)
            | Event::Found(..) => {}
            Event::Leaderboards(report) => self.show_leaderboards(report),
            Event::Models(models) => self.offer_models(models),
            Event::Sessions(rows) => self.list_sessions(rows),
            Event::Recording(session) => self.source.session = Some(session),
            Event::Timeline(opening, session, records, notes) => {
                self.opened(opening, Source::new(session, notes), records)
            }
            Event::Trial(path, place, trial) => {
                [Some(&mut self.source), self.replay.as_mut().map(|replay| &mut replay.source)]
                    .into_iter()
                    .flatten()
                    .for_each(|source| source.receive(&path, place, &trial));
                self.touch_viewer();
            }
            Event::Request(key, body) => {
                self.requests.insert(key, Some(body));
                self.touch_viewer();
            }
            Event::Rescored(results) => self.rescored(*results),
            Event::Done(message) => self.say(message, Tone::Good),
            Event::Failed(message) => self.say(message, Tone::Bad),
        }
        if !is_progress {
            self.settle();
        }
        std::mem::take(&mut self.effects)
    }

    /// Brings what follows from the selection up to date.
    fn settle(&mut self) {
        self.arrange_tabs();
        self.follow_rule();
        self.fetch_traces();
    }

    /// When to send a `Tick`. With nothing going on it is never, and the workbench sleeps.
    pub fn wake_at(&self) -> Option<Instant> {
        let clock = (!self.activities.is_empty()).then(|| self.now + std::time::Duration::from_millis(500));
        [self.runs.due, self.replay.as_ref().and_then(|replay| replay.next_step), clock].into_iter().flatten().min()
    }

    fn tick(&mut self) {
        self.run_if_due();
        self.replay.iter_mut().for_each(|replay| replay.tick(self.now));
    }

    /// A ticket that replaces the track's last.
    fn ticket(&mut self, track: Track) -> Ticket {
        *self.tickets.entry(track).and_modify(|ticket| *ticket += 1).or_default()
    }

    fn holds(&self, track: Track, ticket: Ticket) -> bool {
        self.tickets.get(&track) == Some(&ticket)
    }

    fn say(&mut self, message: impl ToString, tone: Tone) {
        let message = (message.to_string(), tone);
        self.messages.retain(|known| *known != message);
        self.messages.push(message.clone());
        self.status = Some(message);
    }

    /// Says something once, however often it comes up.
    fn warn_once(&mut self, message: &str) {
        if !self.messages.iter().any(|(known, _)| known == message) {
            self.say(message, Tone::Warn);
        }
    }

    fn configure(&mut self, config: Result<Config, Problem>) {
        match config {
            Ok(config) => {
                // What was picked in this sitting stays, unless the file's own choice changed.
                let theme =
                    if config.theme == self.config.theme { self.theme.name.clone() } else { config.theme.clone() };
                self.run_on = if config.run_on == self.config.run_on { self.run_on } else { config.run_on };
                self.config = config;
                self.use_theme(&theme);
            }
            Err(problem) => self.say(problem, Tone::Bad),
        }
    }

    fn use_theme(&mut self, name: &str) {
        self.config.themes.iter().filter(|theme| theme.name == name).for_each(|theme| self.theme = theme.clone());
    }

    /// The board in the outcomes pane: the replay's, or the workspace's.
    pub fn board(&self) -> &Board {
        self.replay.as_ref().map_or(&self.board, |replay| &replay.board)
    }

    fn board_mut(&mut self) -> &mut Board {
        self.replay.as_mut().map_or(&mut self.board, |replay| &mut replay.board)
    }

    pub fn source(&self) -> &Source {
        self.replay.as_ref().map_or(&self.source, |replay| &replay.source)
    }

    pub fn timeline_mut(&mut self) -> &mut Timeline {
        self.replay.as_mut().map_or(&mut self.timeline, |replay| &mut replay.timeline)
    }

    pub fn timeline(&self) -> &Timeline {
        self.replay.as_ref().map_or(&self.timeline, |replay| &replay.timeline)
    }

    pub fn buffers_mut(&mut self) -> &mut Buffers {
        self.replay.as_mut().map_or(&mut self.buffers, |replay| &mut replay.files)
    }

    pub fn is_live(&self) -> bool {
        self.root.is_some() && self.replay.is_none()
    }

    /// The contexts in force, the most particular first.
    pub fn contexts(&self) -> Vec<Context> {
        use Context::*;
        let own: &[Context] = match (self.overlays.last(), self.screen, self.pane) {
            (Some(Overlay::View(_)), ..) => return vec![Viewer, Moving, Anywhere],
            (Some(_), ..) => return vec![Moving, Anywhere],
            (_, Screen::Bench, Pane::Editor) if self.is_live() => return vec![Editor, Anywhere],
            (_, Screen::Bench, Pane::Cases) if self.hand.is_some() && self.is_live() => return vec![Hand, Anywhere],
            (_, Screen::Bench, _) if self.replay.is_some() => &[Replay, Bench],
            (_, Screen::Bench, _) => &[Bench],
            (_, Screen::Gauntlet, _) => &[Gauntlet, Study],
            (_, Screen::Evidence, _) => &[Evidence, Study],
            (_, Screen::Sessions, Pane::Sessions) => &[Sessions],
            (_, Screen::Sessions, _) => &[Timeline],
        };
        own.iter().copied().chain(self.is_live().then_some(Live)).chain([Moving, Anywhere]).collect()
    }

    /// The last results of the bench, for a threshold.
    pub fn into_results(self) -> Option<Results> {
        (!self.board.is_empty()).then(|| self.board.current())
    }
}
