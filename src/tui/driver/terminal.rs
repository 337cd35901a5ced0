//! Taking the terminal and giving it back: on exit, on a panic, for the shell, and for another editor.

use super::services::Events;
use super::{signals, tty};
use crate::tui::app::App;
use ratatui::backend::CrosstermBackend;
use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::path::Path;

/// The inner terminal is never dropped: it panics if it can't show the cursor on one that has closed.
pub(super) struct Terminal(ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>);

impl Terminal {
    pub fn enter(events: &Events) -> anyhow::Result<Self> {
        anyhow::ensure!(
            io::stdout().is_terminal(),
            "the workbench needs a terminal. In a script, use `casehard run` or `casehard report`"
        );
        exit_on_panic();
        signals::listen(events.clone())?;
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let terminal = Self(ManuallyDrop::new(ratatui::Terminal::new(backend)?));
        tty::take()?;
        let events = events.clone();
        std::thread::spawn(move || tty::read_input(&events));
        Ok(terminal)
    }

    pub fn draw(&mut self, app: &mut App) -> io::Result<()> {
        self.0.draw(|frame| app.draw(frame.buffer_mut()))?;
        Ok(())
    }

    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        crossterm::execute!(io::stdout(), crossterm::clipboard::CopyToClipboard::to_clipboard_from(text))
    }

    /// Takes the terminal again, and forgets what was on it.
    pub fn resume(&mut self) -> io::Result<()> {
        // After a stop that we didn't see coming, the shell has reset the terminal behind crossterm's back.
        crossterm::terminal::disable_raw_mode()?;
        tty::take()?;
        // `clear` would ask the terminal for its cursor, and the reader would take the answer.
        let size = self.0.size()?;
        self.0.resize(size.into())
    }

    pub fn suspend(&mut self) -> io::Result<()> {
        #[cfg(unix)]
        {
            tty::give_back();
            signal_hook::low_level::raise(signal_hook::consts::SIGSTOP)?;
        }
        self.resume()
    }

    /// An error is our terminal's. What goes wrong with the other editor is only a message.
    pub fn edit_elsewhere(&mut self, file: &Path, events: &Events) -> io::Result<()> {
        let command = editor_command();
        let words = command_words(&command);
        let Some((program, arguments)) = words.split_first() else {
            events.fail(format!("$EDITOR is `{command}`, which names no program"));
            return Ok(());
        };
        tty::give_back();
        let paused = tty::pause_reader()?;
        if let Err(error) = std::process::Command::new(program).args(arguments).arg(file).status() {
            events.fail(format!("can't start `{command}`: {error}. Set $EDITOR"));
        }
        drop(paused);
        self.resume()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        tty::give_back();
    }
}

/// A panic on any thread leaves a screen that can't be trusted. Results and unsaved text are on disk.
#[expect(clippy::exit, reason = "the thread that panicked may not be the one that could return")]
fn exit_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if crate::tables::is_unpacking() {
            return;
        }
        tty::give_back();
        report(panic);
        std::process::exit(101);
    }));
}

fn editor_command() -> String {
    let mut chosen = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| std::env::var(name).ok());
    let usual = if cfg!(windows) { "notepad" } else { "vi" };
    chosen.find(|command| !command.trim().is_empty()).unwrap_or_else(|| usual.to_owned())
}

/// On Windows a backslash is part of a path, so the command isn't split as a shell would.
fn command_words(command: &str) -> Vec<String> {
    match shlex::split(command) {
        Some(words) if !cfg!(windows) => words,
        _ => vec![command.to_owned()],
    }
}
