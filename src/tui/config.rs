//! The user's own settings for the workbench: `workbench.toml` and `themes/`, in their configuration folder.

use super::keymap::Keymap;
use super::theme::Theme;
use crate::files::{Files, Snapshot, stem};
use crate::problem::{Problem, did_you_mean};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;

pub const FILE: &str = "workbench.toml";
pub const THEMES: &str = "themes";

/// When an edit that needs a model call is run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunOn {
    #[default]
    Pause,
    Save,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct ConfigFile {
    theme: Option<String>,
    run_on: RunOn,
    keys: BTreeMap<String, Vec<String>>,
}

#[derive(Clone)]
pub struct Config {
    pub themes: Vec<Theme>,
    pub theme: String,
    pub run_on: RunOn,
    pub keymap: Keymap,
}

pub fn folder() -> Option<PathBuf> {
    dirs::config_dir().map(|folder| folder.join("casehard"))
}

/// An error has the line's text, and why it is wrong.
pub fn from_toml<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, (String, String)> {
    toml::from_str(text).map_err(|error| {
        let line =
            text.get(..error.span().map_or(0, |span| span.start)).map_or(0, |before| before.matches('\n').count());
        (text.lines().nth(line).unwrap_or_default().to_owned(), error.message().to_owned())
    })
}

impl Default for Config {
    fn default() -> Self {
        Self {
            themes: Theme::built_in(),
            theme: "default".to_owned(),
            run_on: RunOn::default(),
            keymap: Keymap::default(),
        }
        .honoring_no_color()
    }
}

impl Config {
    /// Under `NO_COLOR`, crossterm drops bold and reverse too wherever a color is set.
    fn honoring_no_color(self) -> Self {
        if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
            Self { theme: "no-color".to_owned(), ..self }
        } else {
            self
        }
    }

    pub fn load() -> Result<Self, Problem> {
        let mut config = Self::default();
        let Some(folder) = folder() else { return Ok(config) };
        let files = Files::on_disk(&folder, Snapshot::new());
        let at = |path: &str, text: &str, (word, message): (String, String)| {
            Problem::near(&folder.join(path).display().to_string(), text, &word, message)
        };
        for path in files.list(THEMES).into_iter().filter(|path| path.ends_with(".toml")) {
            let text = files.read(&path)?;
            let theme = config.themes[0].with(&stem(&path), &text).map_err(|fault| at(&path, &text, fault))?;
            match config.themes.iter_mut().find(|known| known.name == theme.name) {
                Some(known) => *known = theme,
                None => config.themes.push(theme),
            }
        }
        let text = if files.exists(FILE) { files.read(FILE)? } else { "".into() };
        let file: ConfigFile = from_toml(&text).map_err(|fault| at(FILE, &text, fault))?;
        let names = || config.themes.iter().map(|theme| theme.name.as_str());
        if let Some(unknown) = file.theme.as_ref().filter(|name| !names().any(|known| known == *name)) {
            return Err(at(
                FILE,
                &text,
                (unknown.clone(), format!("there is no theme `{unknown}`. {}", did_you_mean(unknown, names()))),
            ));
        }
        let keymap = Keymap::with(&file.keys).map_err(|fault| at(FILE, &text, fault))?;
        Ok(Self { theme: file.theme.unwrap_or(config.theme), run_on: file.run_on, keymap, ..config }
            .honoring_no_color())
    }
}
