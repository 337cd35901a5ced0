//! The terminal's modes and its keyboard, which the whole process shares.

use super::services::Events;
use crate::sync::locked;
use crate::tui::event::Event;
use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, MouseEventKind,
};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

/// The longest that the reader holds the keyboard. Where a signal can end its wait, it needn't wake by itself.
const POLL: Duration = if cfg!(unix) { Duration::from_secs(3600) } else { Duration::from_millis(200) };
const HANDED_OVER_POLL: Duration = Duration::from_millis(20);

/// Held while keys are being read, so that another editor can have them all.
static KEYBOARD: Mutex<()> = Mutex::new(());
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub(super) fn is_taken() -> bool {
    IS_TAKEN.load(Ordering::SeqCst)
}

pub(super) fn take() -> io::Result<()> {
    enable_raw_mode()?;
    IS_TAKEN.store(true, Ordering::SeqCst);
    crossterm::execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture, EnableBracketedPaste)
}

/// Does what it can: the terminal may be gone.
pub(super) fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = crossterm::execute!(
            io::stdout(),
            DisableBracketedPaste,
            DisableMouseCapture,
            LeaveAlternateScreen,
            crossterm::cursor::Show
        );
        let _ = disable_raw_mode();
    }
}

/// Keeps the reader from the keyboard while the guard lives. The terminal must have been given back.
pub(super) fn pause_reader() -> io::Result<MutexGuard<'static, ()>> {
    // A resize ends the reader's wait.
    #[cfg(unix)]
    signal_hook::low_level::raise(signal_hook::consts::SIGWINCH)?;
    Ok(locked(&KEYBOARD))
}

/// Sends input to the loop until the terminal closes.
pub(super) fn read_input(events: &Events) {
    loop {
        if !is_taken() {
            std::thread::sleep(HANDED_OVER_POLL);
            continue;
        }
        let _keyboard = locked(&KEYBOARD);
        match next_input() {
            Ok(Some(event::Event::Mouse(mouse))) if mouse.kind == MouseEventKind::Moved => {}
            Ok(Some(input)) => events.send(Event::Input(input)),
            Ok(None) => {}
            Err(_) => return events.send(Event::Quit),
        }
    }
}

fn next_input() -> io::Result<Option<event::Event>> {
    if event::poll(POLL)? { Ok(Some(event::read()?)) } else { Ok(None) }
}
