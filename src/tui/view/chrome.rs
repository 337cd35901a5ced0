//! The header, the status line and the footer.

use super::{Canvas, bar};
use crate::files::stem;
use crate::report::words;
use crate::tui::action::{ACTIONS, Action, Context};
use crate::tui::app::{Activity, App, Screen, Target};
use crate::tui::config::RunOn;
use crate::tui::event::Track;
use crate::tui::state::overlay::Overlay;
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::{Para, fit};
use crate::wording::counted;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

const SCREENS: [(Screen, Action); 4] = [
    (Screen::Bench, Action::ShowBench),
    (Screen::Gauntlet, Action::ShowGauntlet),
    (Screen::Evidence, Action::ShowEvidence),
    (Screen::Sessions, Action::ShowSessions),
];

/// Adds a tab to a line, and makes it clickable.
fn tab(canvas: &mut Canvas, area: Rect, line: Para, name: &str, is_active: bool, target: Target) -> Para {
    let text = if is_active { format!("[{name}]") } else { format!(" {name} ") };
    canvas.targets.push((
        Rect::new(area.x.saturating_add(line.width() as u16), area.y, text.width() as u16, 1).intersection(area),
        target,
    ));
    line.and(text, if is_active { Tone::Accent } else { Tone::Muted })
}

pub(super) fn header(app: &App, canvas: &mut Canvas, area: Rect) {
    let (board, is_wide) = (app.board(), area.width >= super::WIDE.0);
    let mut line = Para::of(" casehard ", Tone::Accent);
    for (screen, action) in SCREENS {
        let key = app.config.keymap.key(action);
        let name = if is_wide || screen == app.screen { format!("{key} {screen:?}") } else { key.to_owned() };
        line = tab(canvas, area, line, &name, screen == app.screen, Target::Screen(screen));
    }
    let mut place = Vec::from_iter(
        app.replay
            .as_ref()
            .and_then(|replay| replay.source.session.as_ref())
            .map(|session| format!("replay of {}", stem(&session.path.to_string_lossy()))),
    );
    if !board.is_empty() {
        let results = &board.results;
        place.extend(
            [results.info.scenario.as_str(), words::model(results, board.cell)]
                .into_iter()
                .filter(|_| is_wide)
                .chain([results.defense(board.cell)])
                .map(str::to_owned),
        );
        place.push(if results.revision > 0 { format!("r{}", results.revision) } else { "unsaved".to_owned() });
    }
    let progress = progress(app, is_wide);
    let room = usize::from(area.width).saturating_sub(line.width() + progress.width() + 2);
    line = line.and(" ", Tone::Text).cell(&place.join(" · "), room, Tone::Text);
    line.runs.extend(progress.runs);
    canvas.para(area, 0, &line);
}

fn duration(seconds: u64) -> String {
    if seconds < 90 { format!("{seconds} s") } else { format!("{} min", seconds.div_ceil(60)) }
}

fn running(activity: &Activity, app: &App, is_wide: bool) -> Para {
    if activity.total == 0 {
        return Para::of("starting…", Tone::Warn);
    }
    let left =
        activity.time_left(app.now).map(|left| format!(" · {} left", duration(left.as_secs()))).unwrap_or_default();
    let meter = if is_wide { bar(activity.done as f64 / activity.total as f64, 12) + " " } else { String::new() };
    Para::of(meter, Tone::Accent).and(format!("{}/{}{left}", activity.done, activity.total), Tone::Text)
}

fn progress(app: &App, is_wide: bool) -> Para {
    let results = &app.board().results;
    let tracks = if app.screen == Screen::Bench {
        [Track::Hand, Track::Bench, Track::Study]
    } else {
        [Track::Study, Track::Bench, Track::Hand]
    };
    match (&app.replay, tracks.iter().find_map(|track| app.activities.get(track))) {
        (Some(replay), _) if app.screen == Screen::Bench => {
            let state = if replay.is_rescored {
                "re-scored".to_owned()
            } else if replay.next_step.is_some() {
                format!("playing {}/s", replay.speed())
            } else {
                "as recorded".to_owned()
            };
            Para::of(
                format!(
                    "run {}/{} · {}/{} · {state}",
                    replay.record + 1,
                    replay.timeline.records.len(),
                    replay.shown,
                    replay.length()
                ),
                Tone::Text,
            )
        }
        (_, Some(activity)) => running(activity, app, is_wide),
        _ if results.entries.is_empty() => Para::default(),
        _ if !app.board.stale.is_empty() => Para::of(format!("{} stale", app.board.stale.len()), Tone::Warn),
        _ => Para::of(
            format!("{}/{} · {} reused", results.finished(), results.entries.len(), app.runs.reused),
            Tone::Muted,
        ),
    }
}

/// What most needs saying.
pub(super) fn status(app: &App) -> Vec<Para> {
    let key = |action| app.config.keymap.key(action);
    let download = app.download.as_ref().map(|download| {
        let total = download.total.unwrap_or(download.bytes).max(1);
        let text = format!(
            " {}/{} MB of {}. {} cancels",
            download.bytes / 1_000_000,
            total / 1_000_000,
            download.model,
            key(Action::Back)
        );
        Para::of(format!("Downloading {}", bar(download.bytes as f64 / total as f64, 20)), Tone::Accent)
            .and(text, Tone::Text)
    });
    let message = app.status.as_ref().map(|(text, tone)| Para::of(crate::wording::excerpt(text, 600), *tone));
    let problem =
        app.problem.as_ref().filter(|_| app.is_live()).map(|problem| Para::of(format!("✗ {problem}"), Tone::Bad));
    let notice = app
        .activities
        .values()
        .find(|activity| !activity.notice.is_empty())
        .map(|activity| Para::of(&activity.notice, Tone::Muted));
    let waiting = (app.runs.needed > 0 && app.is_live()).then(|| {
        let when = if app.run_on == RunOn::Pause && app.runs.due.is_some() {
            "after a pause".to_owned()
        } else {
            format!("on {}", key(Action::Save))
        };
        Para::of(format!("This edit needs {}, {when}.", counted(app.runs.needed, "model call")), Tone::Warn)
    });
    let warnings = app.messages.iter().filter(|(_, tone)| *tone == Tone::Warn).count() + app.notes.len();
    let idle = (warnings > 0)
        .then(|| Para::of(format!("{} shows {}", key(Action::Messages), counted(warnings, "message")), Tone::Muted));
    Vec::from_iter(download.or(problem).or(message).or(notice).or(waiting).or(idle))
}

pub(super) fn pane_tabs(app: &App, canvas: &mut Canvas, area: Rect) {
    let mut line = Para::of(" ", Tone::Text);
    for pane in app.panes() {
        line = tab(canvas, area, line, &format!("{pane:?}"), *pane == app.pane, Target::Pane(*pane));
    }
    canvas.para(area, 0, &line.and(format!("  {} for the next", app.config.keymap.key(Action::NextPane)), Tone::Muted));
}

pub(super) fn footer(app: &App, canvas: &mut Canvas, area: Rect) {
    let contexts = app.contexts();
    let keyed =
        |&(action, hint): &(Action, &'static str)| app.config.keymap.key_here(action, &contexts).map(|key| (key, hint));
    // Actions whose word depends on where the keyboard is.
    let own: &[(Action, &str)] = match contexts[0] {
        Context::Editor => &[
            (Action::Back, "done"),
            (Action::Save, "save and run"),
            (Action::NextFile, "next file"),
            (Action::InsertRule, "new rule"),
            (Action::ExternalEditor, "$EDITOR"),
        ],
        Context::Hand => &[(Action::Back, "done")],
        Context::Viewer => &[
            (Action::Back, "close"),
            (Action::Right, "next"),
            (Action::AskAgain, "ask again"),
            (Action::Note, "note"),
            (Action::Overrule, "overrule"),
        ],
        Context::Moving => &[(Action::Back, "close"), (Action::Down, "scroll")],
        Context::Sessions => &[(Action::Open, "continue")],
        Context::Timeline => &[(Action::Open, "replay from here"), (Action::Pin, "pin"), (Action::Note, "note")],
        Context::Replay if app.root.is_some() => &[(Action::Back, "leave the replay")],
        _ if app.is_busy() => &[(Action::Back, "cancel")],
        _ => &[],
    };
    let is_here = |spec: &&crate::tui::action::Spec| {
        let is_elsewhere = spec.contexts[0] == Context::Live && app.screen != Screen::Bench;
        !spec.hint.is_empty()
            && !is_elsewhere
            && !own.iter().any(|(action, _)| *action == spec.action)
            && (spec.action != Action::Open || app.overlays.is_empty())
    };
    let usual: Vec<_> = ACTIONS.iter().filter(is_here).map(|spec| (spec.action, spec.hint)).collect();
    let (hints, last): (Vec<_>, Vec<_>) = match app.overlays.last() {
        Some(Overlay::Pick(picker)) if picker.takes_several() => (
            vec![
                ("space", "check"),
                ("enter", if picker.was_toggled { "use those checked" } else { "use only this one" }),
                ("esc", "close"),
            ],
            Vec::new(),
        ),
        Some(Overlay::Pick(_) | Overlay::Ask { .. }) => (vec![("enter", "accept"), ("esc", "close")], Vec::new()),
        _ => (
            own.iter().chain(&usual).filter_map(keyed).collect(),
            [(Action::Palette, "commands"), (Action::Help, "help")].iter().filter_map(keyed).collect(),
        ),
    };
    let width = |(key, hint): &(&str, &str)| key.width() + hint.width() + 3;
    let mut room = usize::from(area.width).saturating_sub(last.iter().map(width).sum());
    let fitting = hints.into_iter().take_while(|hint| room.checked_sub(width(hint)).map(|left| room = left).is_some());
    let line = fitting.chain(last).fold(Para::default(), |line, (key, hint)| {
        line.and(format!(" {}", fit(key, 12)), Tone::Accent).and(format!(" {hint} "), Tone::Muted)
    });
    canvas.para(area, 0, &line);
}
