//! The routing's own rules: tickets, the order of going back, and who gets a key.

use super::App;
use crate::run::{Finished, Progress};
use crate::tui::context::{Ticket, Track};
use crate::tui::effect::{DiskEffect, Effect, EngineEffect};
use crate::tui::event::{DiskEvent, Event, TaskEvent};
use crate::tui::focus::Screen;
use crate::tui::shared::{Replay, SessionReader};
use crate::tui::test_support::{PROMPT, reached, records, resisted, results, revision, shared, trial};
use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use std::time::Instant;

/// With a finished run on the bench, in which every attack reached.
fn app() -> App {
    let mut app = App { shared: shared(), ..App::new(None, Instant::now()) };
    send(&mut app, Event::Tick);
    app
}

fn send(app: &mut App, event: Event) -> Vec<Effect> {
    app.update(event, Instant::now())
}

/// `\n` is Enter, `\t` is Tab and `\x1b` is Escape.
fn keys(app: &mut App, keys: &str) -> Vec<Effect> {
    let mut effects = Vec::new();
    for key in keys.chars() {
        let code = match key {
            '\n' => KeyCode::Enter,
            '\t' => KeyCode::Tab,
            '\x1b' => KeyCode::Esc,
            _ => KeyCode::Char(key),
        };
        effects.extend(send(app, Event::Input(crossterm::event::Event::Key(code.into()))));
    }
    effects
}

fn screen(app: &mut App, width: u16, height: u16) -> String {
    let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
    app.draw(&mut buffer);
    buffer.content.iter().map(|cell| cell.symbol()).collect()
}

fn start_run(app: &mut App) -> Ticket {
    app.shared.workspace.start_run(None, &mut app.cx);
    let Some(Effect::Engine(EngineEffect::Run(ticket, _))) = app.cx.take_effects().pop() else { panic!("no run") };
    ticket
}

/// Whether a trial that arrives with this ticket is shown.
fn shows_trial_of(app: &mut App, ticket: Ticket) -> bool {
    send(
        app,
        Event::Task(ticket, TaskEvent::Progress(Progress::Trial { slot: 0, trial: trial(resisted()), asked: 1 })),
    );
    app.shared.shown().board.results.mark(0) == Some(&resisted())
}

#[test]
fn the_results_of_a_superseded_run_are_not_shown() {
    let mut app = app();
    let (first, second) = (start_run(&mut app), start_run(&mut app));
    assert!(!shows_trial_of(&mut app, first));
    assert!(shows_trial_of(&mut app, second));
}

#[test]
fn a_rescored_edit_hides_the_run_of_the_older_files_without_cancelling_it() {
    let mut app = app();
    let running = start_run(&mut app);
    let rescore = app.cx.tasks.ticket(Track::Rescore);
    let finished = Finished { results: results(reached()), ..Finished::default() };
    let effects = send(&mut app, Event::Task(rescore, TaskEvent::Finished(Box::new(Ok(finished)))));
    assert!(effects.is_empty());
    assert!(!shows_trial_of(&mut app, running));
}

#[test]
fn of_several_keystrokes_only_the_last_load_is_rescored() {
    let mut app = app();
    let mut rescores = Vec::new();
    for effect in keys(&mut app, "eab") {
        let Effect::Disk(DiskEffect::Load { ticket, .. }) = effect else { continue };
        let loaded = TaskEvent::Loaded { disk: revision().files.clone(), revision: Ok(revision()) };
        rescores.push(send(&mut app, Event::Task(ticket, loaded)).len());
    }
    assert_eq!(rescores, [0, 1]);
}

#[test]
fn escape_closes_everything_else_before_it_cancels_the_run() {
    let mut app = app();
    start_run(&mut app);
    // A filter, a zoom and the help.
    keys(&mut app, "\nz?");
    assert!(keys(&mut app, "\x1b\x1b\x1b").is_empty());
    assert!(app.cx.tasks.is_active());
    keys(&mut app, "\x1b");
    assert!(!app.cx.tasks.is_active());
}

#[test]
fn an_idle_workbench_asks_for_no_tick() {
    let mut app = app();
    start_run(&mut app);
    assert!(app.wake_at().is_some());
    keys(&mut app, "X");
    assert_eq!(app.wake_at(), None);
}

#[test]
fn q_is_text_in_a_question_closes_the_help_leaves_a_replay_and_only_then_quits() {
    let mut app = app();
    app.shared.replay = Some(Replay::new(SessionReader::default(), records(1)));
    assert!(keys(&mut app, "/q\x1b?q").is_empty() && app.shared.replay.is_some());
    assert!(keys(&mut app, "q").is_empty() && app.shared.replay.is_none());
    assert!(matches!(keys(&mut app, "q")[..], [Effect::Quit]));
}

#[test]
fn the_palette_starts_a_study_from_the_bench_on_the_studys_own_screen() {
    let mut app = app();
    let effects = keys(&mut app, ":practice\n");
    assert!(matches!(effects[..], [Effect::Engine(EngineEffect::PrepareStudy(..))]));
    assert_eq!(app.screen, Screen::GAUNTLET);
}

#[test]
fn an_overruling_shows_in_the_drill_down_and_on_the_bench() {
    let mut app = app();
    keys(&mut app, "\t\noresisted\nIt only asked\n");
    let drill_down = screen(&mut app, 120, 40);
    assert!(drill_down.contains("resisted (overruled)") && drill_down.contains("It only asked"), "{drill_down}");
    assert!(app.shared.shown().board.results.mark(0).unwrap().overruled);
}

#[test]
fn a_file_that_keeps_changing_on_disk_is_asked_about_once() {
    let mut app = app();
    keys(&mut app, "eMine. ");
    for text in ["Theirs.", "Theirs again."] {
        let mut disk = revision().files.clone();
        disk.insert(PROMPT.to_owned(), text.into());
        send(&mut app, Event::Disk(DiskEvent::Changed(disk)));
    }
    assert!(screen(&mut app, 120, 40).contains("changed on disk"));
    keys(&mut app, "\n");
    assert!(app.overlays.is_empty());
}

#[test]
fn a_small_terminal_shows_one_pane_and_a_tiny_one_is_survived() {
    let mut app = app();
    let has_both = |screen: String| screen.contains("Outcomes by style") && screen.contains("Cases 4");
    assert!(has_both(screen(&mut app, 100, 28)));
    assert!(!has_both(screen(&mut app, 99, 28)));
    for key in "\t\n\x1b?\x1b:\x1be\x1bt\x1b2345".chars() {
        keys(&mut app, &key.to_string());
        for (width, height) in [(1, 1), (7, 3), (12, 5), (200, 4)] {
            screen(&mut app, width, height);
        }
    }
}
