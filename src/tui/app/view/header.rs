//! The top line: the screens, what is being shown, and how far the run has come.

use super::tabs::TabLine;
use crate::files::stem;
use crate::report::words;
use crate::tui::app::state::App;
use crate::tui::context::{Activity, Track};
use crate::tui::focus::{Clickable, Screen};
use crate::tui::shared::{Replay, Shared};
use crate::tui::theme::Tone;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::rich::Para;
use crate::tui::widgets::signs::bar;
use ratatui::layout::Rect;
use std::time::{Duration, Instant};

pub(super) fn draw(canvas: &mut Canvas, area: Rect, app: &App, is_wide: bool) {
    let mut tabs = TabLine { area, line: Para::of(" casehard ", Tone::Accent) };
    for screen in Screen::ALL {
        let key = app.cx.key(screen);
        let name = if is_wide || screen == app.screen { format!("{key} {}", screen.name()) } else { key.to_owned() };
        tabs.add(canvas, &name, screen == app.screen, Clickable::Screen(screen));
    }
    let progress = progress(app, is_wide);
    let room = usize::from(area.width).saturating_sub(tabs.line.width() + progress.width() + 2);
    let line = tabs.line.and(" ", Tone::Text).cell(&subject(&app.shared, is_wide), room, Tone::Text).join(progress);
    canvas.para(area, 0, &line);
}

fn subject(shared: &Shared, is_wide: bool) -> String {
    let shown = shared.shown();
    let mut parts = Vec::new();
    if shared.replay.is_some()
        && let Some(session) = &shown.reader.session
    {
        parts.push(format!("replay of {}", stem(&session.path.to_string_lossy())));
    }
    if let Some(defense) = shown.board.defense() {
        let results = &shown.board.results;
        if is_wide {
            parts.push(results.info.scenario.clone());
            parts.push(words::model(results, shown.board.cell()).to_owned());
        }
        parts.push(defense.to_owned());
        parts.push(if results.revision > 0 { format!("r{}", results.revision) } else { "unsaved".to_owned() });
    }
    parts.join(" · ")
}

fn progress(app: &App, is_wide: bool) -> Para {
    let is_on_bench = app.screen == Screen::Bench;
    if is_on_bench && let Some(replay) = &app.shared.replay {
        return playback(replay);
    }
    // Of several runs, the one that this screen shows.
    let tracks =
        if is_on_bench { [Track::Chat, Track::Bench, Track::Study] } else { [Track::Study, Track::Bench, Track::Chat] };
    match tracks.into_iter().chain([Track::Suggestions]).find_map(|track| app.cx.tasks.activity(track)) {
        Some(activity) => running(activity, app.cx.now, is_wide),
        None => at_rest(&app.shared),
    }
}

fn playback(replay: &Replay) -> Para {
    let state = if replay.is_rescored() {
        "re-scored".to_owned()
    } else if replay.next_step().is_some() {
        format!("playing {}/s", replay.speed())
    } else {
        "as recorded".to_owned()
    };
    let (run, runs) = (replay.record() + 1, replay.session.timeline.records.len());
    Para::of(format!("run {run}/{runs} · {}/{} · {state}", replay.shown(), replay.length()), Tone::Text)
}

fn running(activity: &Activity, now: Instant, is_wide: bool) -> Para {
    if activity.total == 0 {
        return Para::of("starting…", Tone::Warn);
    }
    let left = activity.time_left(now).map(|left| format!(" · {} left", roughly(left))).unwrap_or_default();
    let meter = if is_wide { bar(activity.done as f64 / activity.total as f64, 12) + " " } else { String::new() };
    Para::of(meter, Tone::Accent).and(format!("{}/{}{left}", activity.done, activity.total), Tone::Text)
}

fn roughly(duration: Duration) -> String {
    let seconds = duration.as_secs();
    if seconds < 90 { format!("{seconds} s") } else { format!("{} min", seconds.div_ceil(60)) }
}

fn at_rest(shared: &Shared) -> Para {
    let (results, workspace) = (&shared.shown().board.results, &shared.workspace);
    let (stale, reused) = (workspace.session.board.stale.len(), workspace.run_status.replies_reused);
    if results.entries.is_empty() {
        Para::default()
    } else if stale > 0 {
        Para::of(format!("{stale} stale"), Tone::Warn)
    } else {
        Para::of(format!("{}/{} · {reused} reused", results.finished(), results.entries.len()), Tone::Muted)
    }
}
