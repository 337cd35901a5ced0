//! A workspace in a folder of its own, and the binary run in it.

pub mod hosted;
pub mod mock;
pub mod scripts;
pub mod served;
#[cfg(unix)]
pub mod terminal;
pub mod tiny_model;

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

pub const BINARY: &str = env!("CARGO_BIN_EXE_casehard");

pub struct Place {
    folder: tempfile::TempDir,
    pub environment: Vec<(String, String)>,
    /// Answers for Ollama and the hub, so that no test can reach a real one by accident.
    _nobody: mock::Mock,
}

/// A command that has ended. Reading its output requires exit 0, unless `expect` has named another.
pub struct Ran {
    expected_code: i32,
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn expect(mut self, code: i32) -> Self {
        self.expected_code = code;
        self.check_code();
        self
    }

    #[track_caller]
    fn check_code(&self) {
        assert_eq!(self.code, self.expected_code, "\n{}\n{}", self.out, self.err);
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        self.check_code();
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON:\n{}\n{}", self.out, self.err))
    }

    /// There is at least one.
    #[track_caller]
    pub fn lines(&self) -> Vec<Value> {
        self.check_code();
        assert!(!self.out.is_empty(), "nothing was printed:\n{}", self.err);
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn says(self, phrases: &[&str]) -> Self {
        self.check_code();
        for phrase in phrases {
            assert!(
                self.out.contains(phrase) || self.err.contains(phrase),
                "no `{phrase}` in:\n{}\n{}",
                &self.out[..self.out.floor_char_boundary(6000)],
                self.err
            );
        }
        self
    }
}

impl Place {
    pub fn empty() -> Self {
        let (folder, nobody) = (tempfile::tempdir().unwrap(), mock::Mock::raw(|_, _| mock::Answer::status(404, "{}")));
        let inside = |name: &str| folder.path().join(".home").join(name).display().to_string();
        let environment = [
            ("OLLAMA_HOST", nobody.url()),
            ("HF_ENDPOINT", nobody.url()),
            ("HF_HOME", inside("hub")),
            ("HOME", inside("")),
            ("XDG_DATA_HOME", inside("data")),
            ("XDG_CONFIG_HOME", inside("config")),
            ("TERM", "xterm-256color".to_owned()),
        ];
        Self { environment: environment.map(|(name, value)| (name.to_owned(), value)).into(), folder, _nobody: nobody }
    }

    pub fn with(scenario: &str) -> Self {
        let place = Self::empty();
        place.run(&format!("init . --scenario {scenario}")).expect(0);
        place
    }

    /// A workspace whose Ollama is the mock.
    pub fn on(scenario: &str, mock: &mock::Mock) -> Self {
        Self::with(scenario).set("OLLAMA_HOST", &mock.url())
    }

    pub fn set(mut self, name: &str, value: &str) -> Self {
        self.environment.retain(|(known, _)| known != name);
        self.environment.push((name.to_owned(), value.to_owned()));
        self
    }

    /// With the real hub, and the user's own store of downloads.
    pub fn online(mut self) -> Self {
        self.environment.retain(|(name, _)| name != "HF_ENDPOINT");
        let store = std::env::var("HF_HOME")
            .unwrap_or_else(|_| dirs::home_dir().unwrap().join(".cache/huggingface").display().to_string());
        std::env::vars()
            .filter(|(name, _)| name.starts_with("HF_") || name.starts_with("SSL_"))
            .fold(self.set("HF_HOME", &store), |place, (name, value)| place.set(&name, &value))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "{name} has no {old}");
        self.write(name, self.read(name).replacen(old, new, 1));
    }

    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.path(""))
            .env_clear()
            .env("PATH", std::env::var("PATH").unwrap())
            .envs(self.environment.clone());
        command
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        finish(&mut self.command(arguments))
    }

    /// Under a shell's `ulimit`.
    #[cfg(unix)]
    pub fn run_limited(&self, limit: &str, arguments: &str) -> Ran {
        finish(self.program("sh").args(["-c", &format!("trap '' XFSZ; ulimit {limit}; exec '{BINARY}' {arguments}")]))
    }

    /// With the most memory that it was seen to hold, in MiB.
    #[cfg(target_os = "linux")]
    pub fn run_measured(&self, arguments: &str) -> (Ran, u64) {
        let file = |name: &str| std::fs::File::create(self.path(name)).unwrap();
        let mut child = self.command(arguments).stdout(file(".out")).stderr(file(".err")).spawn().unwrap();
        let mut kibibytes = 0;
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
                kibibytes = peak.trim_end_matches("kB").trim().parse().unwrap();
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        assert!(kibibytes > 0, "it ended before it was measured");
        let code = child.wait().unwrap().code().unwrap_or(-1);
        (Ran { expected_code: 0, code, out: self.read(".out"), err: self.read(".err") }, kibibytes >> 10)
    }

    pub fn sql(&self, session: &str, statements: &str) {
        rusqlite::Connection::open(self.path(session)).unwrap().execute_batch(statements).unwrap();
    }

    /// The trials of a command that exits with 0. There is at least one.
    #[track_caller]
    pub fn trials(&self, arguments: &str) -> Vec<Value> {
        self.run(&format!("{arguments} --format jsonl")).lines()
    }
}

pub fn finish(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
    Ran {
        expected_code: 0,
        code: output.status.code().unwrap_or(-1),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

/// Waits for something that another process does.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// A variable that an ignored test can't do without.
pub fn required(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| panic!("set {name}: see docs/architecture.md"))
}

/// The summary's cell for a defense, on the first model that has one.
pub fn cell<'a>(summary: &'a Value, defense: &str) -> &'a Value {
    summary["cells"].as_array().unwrap().iter().find(|cell| cell["defense"] == defense).unwrap()
}
