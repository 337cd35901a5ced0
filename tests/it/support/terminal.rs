//! The real binary in a pseudo-terminal: typing keys and reading the screen, with no fixed sleeps.

use super::{BINARY, Place};
use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use std::io::{Read, Write};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

/// Long enough for a machine that is busy with other tests.
pub const PATIENCE: Duration = Duration::from_secs(40);
pub const WIDE: (u16, u16) = (170, 50);
pub const NARROW: (u16, u16) = (80, 24);
pub const ENTER: &str = "\r";
/// Escape as the kitty protocol sends it: a bare one would join the next key.
pub const ESC: &str = "\x1b[27u";
pub const DOWN: &str = "\x1b[B";
pub const RIGHT: &str = "\x1b[C";
pub const END: &str = "\x1b[F";

pub fn ctrl(letter: char) -> String {
    char::from(letter as u8 & 31).to_string()
}

pub fn paste(text: &str) -> String {
    format!("\x1b[200~{text}\x1b[201~")
}

pub fn text_of(screen: &vt100::Screen) -> String {
    screen.rows(0, screen.size().1.get()).map(|row| row.trim_end().to_owned() + "\n").collect()
}

struct Seen {
    parser: vt100::Parser,
    bytes: Vec<u8>,
}

pub struct Terminal {
    seen: Arc<(Mutex<Seen>, Condvar)>,
    keyboard: Box<dyn Write + Send>,
    master: Box<dyn MasterPty + Send>,
    child: Box<dyn Child + Send + Sync>,
}

impl Terminal {
    pub fn open(place: &Place, arguments: &str, (cols, rows): (u16, u16)) -> Self {
        let pair = portable_pty::native_pty_system().openpty(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new(BINARY);
        command.args(shlex::split(arguments).unwrap());
        command.cwd(place.path(""));
        command.env_clear();
        for (name, value) in &place.environment {
            command.env(name, value);
        }
        let child = pair.slave.spawn_command(command).unwrap();
        let seen = Arc::new((
            Mutex::new(Seen {
                parser: vt100::Parser::new(rows.try_into().unwrap(), cols.try_into().unwrap(), 0),
                bytes: Vec::new(),
            }),
            Condvar::new(),
        ));
        let (mut output, shared) = (pair.master.try_clone_reader().unwrap(), seen.clone());
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = output.read(&mut buffer) {
                let mut seen = shared.0.lock().unwrap();
                seen.parser.process(&buffer[..count]);
                seen.bytes.extend(&buffer[..count]);
                shared.1.notify_all();
            }
        });
        Self { seen, keyboard: pair.master.take_writer().unwrap(), master: pair.master, child }
    }

    pub fn keys(&mut self, keys: &[&str]) -> &mut Self {
        self.keyboard.write_all(keys.concat().as_bytes()).unwrap();
        self
    }

    /// Whether the screen came to be so in time.
    pub fn wait(&self, patience: Duration, holds: impl Fn(&vt100::Screen) -> bool) -> bool {
        let (seen, changed) = &*self.seen;
        let is_waiting = |seen: &mut Seen| !holds(seen.parser.screen());
        let (_seen, waited) = changed.wait_timeout_while(seen.lock().unwrap(), patience, is_waiting).unwrap();
        !waited.timed_out()
    }

    #[track_caller]
    pub fn until(&mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        assert!(self.wait(PATIENCE, holds), "never saw {what}:\n{}", self.text());
        self
    }

    /// Waits until all the phrases are on screen at once. Runs of spaces count as one.
    #[track_caller]
    pub fn sees(&mut self, phrases: &[&str]) -> &mut Self {
        self.until(&format!("{phrases:?}"), |screen| {
            let text = screen.contents().split_whitespace().collect::<Vec<_>>().join(" ");
            phrases.iter().all(|phrase| text.contains(phrase))
        })
    }

    #[track_caller]
    pub fn loses(&mut self, phrase: &str) -> &mut Self {
        self.until(&format!("`{phrase}` go"), |screen| !screen.contents().contains(phrase))
    }

    pub fn text(&self) -> String {
        text_of(self.seen.0.lock().unwrap().parser.screen())
    }

    /// Everything that the program has written.
    pub fn output(&self) -> String {
        String::from_utf8_lossy(&self.seen.0.lock().unwrap().bytes).into_owned()
    }

    pub fn click(&mut self, phrase: &str) -> &mut Self {
        let (row, column) = self
            .text()
            .lines()
            .enumerate()
            .find_map(|(row, line)| Some((row + 1, line[..line.find(phrase)?].chars().count() + 1)))
            .unwrap();
        self.keys(&[&format!("\x1b[<0;{column};{row}M\x1b[<0;{column};{row}m")])
    }

    pub fn resize(&mut self, (cols, rows): (u16, u16)) -> &mut Self {
        self.seen.0.lock().unwrap().parser.screen_mut().set_size(rows.try_into().unwrap(), cols.try_into().unwrap());
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    pub fn id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn signal(&mut self, name: &str) -> &mut Self {
        assert!(
            std::process::Command::new("sh")
                .args(["-c", &format!("kill -{name} {}", self.id())])
                .status()
                .unwrap()
                .success()
        );
        self
    }

    pub fn is_restored(screen: &vt100::Screen) -> bool {
        !screen.alternate_screen()
            && !screen.bracketed_paste()
            && !screen.hide_cursor()
            && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
    }

    pub fn exit_code(&mut self) -> u32 {
        super::eventually("the exit", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap().exit_code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            self.signal("KILL");
            let _ = self.child.wait();
        }
    }
}
