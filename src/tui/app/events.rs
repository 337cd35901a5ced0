//! Passing each event to the part that it is about.

use super::state::App;
use crate::run::{Error, Finished, Progress};
use crate::tui::context::{Request, Track};
use crate::tui::effect::{Effect, TerminalEffect};
use crate::tui::event::{DiskEvent, Event, SessionContents, SessionEvent, TaskEvent};
use crate::tui::focus::Screen;
use crate::tui::screens::study::Studies;
use crate::tui::shared::workspace::action::WorkspaceAction;
use crate::tui::shared::{Replay, SessionReader};
use crate::tui::theme::Tone;
use crate::tui::widgets::form::FormState;
use std::time::{Duration, Instant};

/// How often the time left is worked out again.
const CLOCK: Duration = Duration::from_millis(500);

impl App {
    pub fn update(&mut self, event: Event, now: Instant) -> Vec<Effect> {
        self.cx.now = now;
        // These come by the thousand, and never change what is selected.
        let is_streamed = event.is_streamed();
        self.on_event(event);
        self.pass_on_requests();
        if !is_streamed {
            self.follow_selection();
        }
        self.cx.take_effects()
    }

    /// When to send a `Tick`. With nothing going on it is never, and the workbench sleeps.
    pub fn wake_at(&self) -> Option<Instant> {
        let clock = self.cx.tasks.is_active().then(|| self.cx.now + CLOCK);
        let replay = self.shared.replay.as_ref().and_then(Replay::next_step);
        [self.shared.workspace.run_status.due, replay, clock].into_iter().flatten().min()
    }

    /// Brings what depends on the selection up to date: the tabs, the rule's hits, the harms and the traces.
    fn follow_selection(&mut self) {
        self.bench.arrange_tabs(&mut self.shared);
        self.bench.follow_rule(&mut self.shared, &mut self.cx);
        self.studies.follow_defense(&self.shared, &mut self.cx);
        let shown = self.shared.shown_mut();
        shown.fetch_selected(&mut self.cx);
        for viewer in self.overlays.viewers() {
            viewer.refresh(&mut shown.reader, &mut self.request_bodies, &mut self.cx);
        }
    }

    fn on_event(&mut self, event: Event) {
        let (workspace, cx) = (&mut self.shared.workspace, &mut self.cx);
        match event {
            Event::Input(input) => self.on_input(input),
            Event::Tick => {
                workspace.tick(cx);
                if let Some(replay) = &mut self.shared.replay {
                    replay.tick(cx.now);
                }
            }
            Event::Quit => cx.effect(Effect::Quit),
            Event::Suspend => cx.effect(TerminalEffect::Suspend),
            Event::Resumed => {}
            Event::Config(config) => match *config {
                Ok(config) => self.settings.reload(config, workspace, cx),
                Err(problem) => cx.say(problem, Tone::Bad),
            },
            Event::Task(ticket, event) => {
                if cx.tasks.is_current(ticket) {
                    self.on_task_event(ticket.track, event);
                }
            }
            Event::Disk(event) => self.on_disk_event(event),
            Event::Session(event) => self.on_session_event(event),
            Event::Connected(targets) => workspace.connected(targets, cx),
            Event::Download(download) => cx.tasks.set_download(download),
            Event::Models(models) => self.offer_models(models),
            Event::Done(message) => cx.say(message, Tone::Good),
            Event::Failed(message) => cx.say(message, Tone::Bad),
        }
    }

    fn on_task_event(&mut self, track: Track, event: TaskEvent) {
        let (workspace, cx) = (&mut self.shared.workspace, &mut self.cx);
        match event {
            TaskEvent::Loaded { disk, revision } => workspace.loaded(disk, revision, cx),
            TaskEvent::Progress(progress) => self.on_progress(track, progress),
            TaskEvent::Finished(outcome) => self.on_finished(track, *outcome),
            TaskEvent::Prepared(outcome) => self.studies.prepared(*outcome, cx),
            TaskEvent::Studied(outcome) => self.studies.studied(*outcome, cx),
            TaskEvent::RuleHits(hits) => {
                workspace.session.board.set_rule_hits(Some(hits.fired.clone()));
                workspace.rule_scores = hits;
            }
            TaskEvent::Analyzed(found) => self.studies.analyzed(found.0, found.1),
            TaskEvent::Suggested(outcome) => self.bench.offer_suggestions(outcome, cx),
            TaskEvent::Made(Ok(made)) => cx.effect(Effect::Open(made)),
            TaskEvent::Made(Err(cause)) => {
                if let Some(form) = self.overlays.form() {
                    form.state = FormState::Refused(cause);
                }
            }
            TaskEvent::Found(slots) => self.shared.shown_mut().board.set_found(slots),
        }
    }

    fn on_progress(&mut self, track: Track, progress: Progress) {
        self.cx.tasks.advance(track, &progress, self.cx.now);
        match track {
            Track::Bench => self.shared.workspace.progress(progress),
            Track::Chat => self.bench.chat_progress(progress),
            Track::Study => self.studies.progress(progress),
            Track::Load
            | Track::Rescore
            | Track::RuleHits
            | Track::Search
            | Track::WorstCase
            | Track::Suggestions
            | Track::Start => {}
        }
    }

    fn on_finished(&mut self, track: Track, outcome: Result<Finished, Error>) {
        let (workspace, cx) = (&mut self.shared.workspace, &mut self.cx);
        cx.tasks.end(track);
        match (outcome, track) {
            (Err(error), _) => workspace.run_failed(track, error, cx),
            (Ok(finished), Track::Rescore) => workspace.rescored(finished, cx),
            (Ok(finished), Track::Bench) => {
                workspace.ran(finished, cx);
                self.show_finished_run();
            }
            // A conversation's trials have all come as progress, and the other tracks end in events of their own.
            (Ok(_), _) => {}
        }
    }

    fn show_finished_run(&mut self) {
        if self.shared.is_live()
            && let Some(viewer) = self.overlays.viewers().next()
        {
            viewer.follow_bench(&self.shared.workspace.session.board.results);
        }
        if self.screen == Screen::Sessions {
            self.sessions.refresh(&mut self.cx);
        }
    }

    fn on_disk_event(&mut self, event: DiskEvent) {
        let (workspace, cx) = (&mut self.shared.workspace, &mut self.cx);
        match event {
            DiskEvent::Recovered(drafts) => workspace.recover(drafts, cx),
            DiskEvent::Checked { tokens, warnings } => workspace.checked(tokens, warnings, cx),
            DiskEvent::Previewed(preview) => crate::tui::shared::workspace::offer_file(*preview, cx),
            DiskEvent::Changed(disk) => workspace.disk_changed(disk, cx),
            DiskEvent::Saved(texts) => workspace.saved(texts, cx),
            DiskEvent::Restorable { revision, files, disk } => {
                workspace.restore(revision, &files, disk, cx);
                self.shared.replay = None;
                self.show_screen(Screen::Bench);
            }
        }
    }

    fn on_session_event(&mut self, event: SessionEvent) {
        let (workspace, cx) = (&mut self.shared.workspace, &mut self.cx);
        match event {
            SessionEvent::Listed(rows) => self.sessions.listed(rows),
            SessionEvent::Leaderboards(report) => self.studies.show_leaderboards(report, cx),
            SessionEvent::Recording(session) => workspace.session.reader.session = Some(session),
            SessionEvent::TimelineRead(contents) => workspace.timeline_read(contents),
            SessionEvent::Continued(contents) => self.continue_session(contents),
            SessionEvent::ReplayOpened(contents) => self.open_replay(contents),
            SessionEvent::Rescored(rescored) => self.bench.replay_rescored(*rescored, &mut self.shared, cx),
            SessionEvent::TrialRead { session, run, slot, trial } => {
                workspace.session.reader.receive(&session, run, slot, &trial);
                if let Some(replay) = &mut self.shared.replay {
                    replay.session.reader.receive(&session, run, slot, &trial);
                }
                self.invalidate_viewers();
            }
            SessionEvent::RequestRead { key, body } => {
                self.request_bodies.insert(key, Some(body));
                self.invalidate_viewers();
            }
        }
    }

    pub(super) fn invalidate_viewers(&mut self) {
        for viewer in self.overlays.viewers() {
            viewer.invalidate();
        }
    }

    fn open_replay(&mut self, contents: SessionContents) {
        if contents.records.is_empty() {
            return self.cx.say("That session has no run yet.", Tone::Warn);
        }
        let reader = SessionReader::new(Some(contents.session), contents.notes);
        self.shared.replay = Some(Replay::new(reader, contents.records));
        self.show_screen(Screen::Bench);
        self.cx.request(Request::ReplayMoved);
    }

    /// Nothing of the session before stays on any screen.
    fn continue_session(&mut self, contents: SessionContents) {
        self.shared.replay = None;
        self.shared.workspace.continue_session(contents, &mut self.cx);
        self.bench.leave_chat(&mut self.cx);
        self.studies = Studies::default();
        // A session that was named on the command line is continued with no word.
        if self.screen == Screen::Sessions {
            self.show_screen(Screen::Bench);
            let run = self.cx.key(WorkspaceAction::Run);
            self.cx.say(format!("Going on with this session. {run} runs the workspace's files in it."), Tone::Good);
        }
    }
}
