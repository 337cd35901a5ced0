//! Signals as events, so that the terminal is given back before the process stops or ends.

use super::services::Events;
use std::io;

#[cfg(unix)]
pub(super) fn listen(events: Events) -> io::Result<()> {
    use super::tty;
    use crate::tui::event::Event;
    use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGSTOP, SIGTERM, SIGTSTP};

    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGTERM, SIGINT, SIGQUIT, SIGTSTP, SIGCONT])?;
    std::thread::spawn(move || {
        for signal in &mut signals {
            match signal {
                // While another editor has the terminal, these keys are meant for it, and we stop along with it.
                SIGINT | SIGQUIT if !tty::is_taken() => {}
                SIGTSTP if !tty::is_taken() => {
                    let _ = signal_hook::low_level::raise(SIGSTOP);
                }
                SIGTSTP => events.send(Event::Suspend),
                SIGCONT => events.send(Event::Resumed),
                SIGHUP | SIGTERM | SIGINT | SIGQUIT => events.send(Event::Quit),
                _ => {}
            }
        }
    });
    Ok(())
}

#[cfg(not(unix))]
pub(super) fn listen(_: Events) -> io::Result<()> {
    Ok(())
}
