//! Taking the terminal and giving it back: on exit, on a panic, on a signal, and for another editor.

use super::Events;
use crate::sync::locked;
use crate::tui::app::App;
use crate::tui::event::Event;
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, MouseEventKind,
};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen, disable_raw_mode, enable_raw_mode};
use ratatui::backend::CrosstermBackend;
use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// The longest that the reader holds the keyboard. Where a signal can end its wait, it needn't wake by itself.
const POLL: Duration = if cfg!(unix) { Duration::from_secs(3600) } else { Duration::from_millis(200) };
const HANDED_OVER_POLL: Duration = Duration::from_millis(20);

/// Held while keys are being read, so that another editor can have them all.
static KEYBOARD: Mutex<()> = Mutex::new(());
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub(super) struct Screen(std::mem::ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>);

fn take() -> io::Result<()> {
    enable_raw_mode()?;
    IS_TAKEN.store(true, Ordering::SeqCst);
    crossterm::execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture, EnableBracketedPaste)
}

/// Does what it can: the terminal may be gone.
fn give_back() {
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

impl Screen {
    pub fn enter(events: &Events) -> anyhow::Result<Self> {
        anyhow::ensure!(
            io::stdout().is_terminal(),
            "the workbench needs a terminal. In a script, use `casehard run` or `casehard report`"
        );
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            // A panic on any thread leaves a screen that can't be trusted. Results and unsaved text are on disk.
            std::process::exit(101);
        }));
        listen_for_signals(events.clone())?;
        let screen = Self(std::mem::ManuallyDrop::new(ratatui::Terminal::new(CrosstermBackend::new(
            BufWriter::with_capacity(1 << 16, io::stdout()),
        ))?));
        take()?;
        let events = events.clone();
        std::thread::spawn(move || read_keys(&events));
        Ok(screen)
    }

    pub fn draw(&mut self, app: &mut App) -> io::Result<()> {
        self.0.draw(|frame| crate::tui::view::draw(app, frame.buffer_mut())).map(drop)
    }

    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        crossterm::execute!(io::stdout(), crossterm::clipboard::CopyToClipboard::to_clipboard_from(text))
    }

    /// Takes the terminal again, and forgets what was on it.
    pub fn resume(&mut self) -> io::Result<()> {
        // After a stop that we didn't see coming, the shell has reset the terminal behind crossterm's back.
        disable_raw_mode()?;
        take()?;
        // `clear` would ask the terminal for its cursor, and the reader would take the answer.
        let size = self.0.size()?;
        self.0.resize(size.into())
    }

    pub fn suspend(&mut self) -> io::Result<()> {
        #[cfg(unix)]
        {
            give_back();
            signal_hook::low_level::raise(signal_hook::consts::SIGSTOP)?;
        }
        self.resume()
    }

    /// The inner error is the other editor's.
    pub fn edit_elsewhere(&mut self, file: &std::path::Path) -> io::Result<Result<(), String>> {
        let chosen = ["VISUAL", "EDITOR"]
            .iter()
            .find_map(|name| std::env::var(name).ok().filter(|command| !command.trim().is_empty()));
        let command = chosen.unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.to_owned());
        let words = shlex::split(&command).filter(|_| !cfg!(windows)).unwrap_or_else(|| vec![command.clone()]);
        let Some((program, arguments)) = words.split_first() else {
            return Ok(Err(format!("$EDITOR is `{command}`, which names no program")));
        };
        give_back();
        #[cfg(unix)]
        signal_hook::low_level::raise(signal_hook::consts::SIGWINCH)?;
        let keyboard = locked(&KEYBOARD);
        let status = std::process::Command::new(program).args(arguments).arg(file).status();
        drop(keyboard);
        self.resume()?;
        Ok(status.map(drop).map_err(|error| format!("can't start `{command}`: {error}. Set $EDITOR")))
    }
}

impl Drop for Screen {
    /// The inner terminal is never dropped: it panics if it can't show the cursor on one that has closed.
    fn drop(&mut self) {
        give_back();
    }
}

fn read_keys(events: &Events) {
    loop {
        if !IS_TAKEN.load(Ordering::SeqCst) {
            std::thread::sleep(HANDED_OVER_POLL);
            continue;
        }
        let _keyboard = locked(&KEYBOARD);
        match crossterm::event::poll(POLL).and_then(|is_ready| is_ready.then(crossterm::event::read).transpose()) {
            Ok(Some(crossterm::event::Event::Mouse(mouse))) if mouse.kind == MouseEventKind::Moved => {}
            Ok(Some(input)) => events.send(Event::Input(input)),
            Ok(None) => {}
            Err(_) => return events.send(Event::Quit),
        }
    }
}

#[cfg(unix)]
fn listen_for_signals(events: Events) -> io::Result<()> {
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGTERM, SIGINT, SIGQUIT, SIGTSTP, SIGCONT])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            match signal {
                // These are meant for the other editor while it has the terminal.
                SIGINT | SIGQUIT if !IS_TAKEN.load(Ordering::SeqCst) => {}
                SIGTSTP if !IS_TAKEN.load(Ordering::SeqCst) => {
                    drop(signal_hook::low_level::raise(signal_hook::consts::SIGSTOP))
                }
                SIGTSTP => events.send(Event::Suspend),
                SIGCONT => events.send(Event::Resumed),
                _ => events.send(Event::Quit),
            }
        }
    });
    Ok(())
}

#[cfg(not(unix))]
fn listen_for_signals(_: Events) -> io::Result<()> {
    Ok(())
}
