//! The user's own settings for the workbench: `workbench.toml` and `themes/`, in their configuration folder.

use super::keymap::Keymap;
use super::theme::Theme;
use super::toml_file::{self, Fault};
use crate::files::{Files, Snapshot, stem};
use crate::problem::{Problem, did_you_mean};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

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

impl Default for Config {
    fn default() -> Self {
        Self {
            themes: Theme::built_in(),
            theme: theme_to_use(None),
            run_on: RunOn::default(),
            keymap: Keymap::default(),
        }
    }
}

fn theme_to_use(chosen: Option<String>) -> String {
    // Under `NO_COLOR`, crossterm drops bold and reverse too wherever a color is set.
    if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
        return "no-color".to_owned();
    }
    chosen.unwrap_or_else(|| "default".to_owned())
}

impl Config {
    pub fn load() -> Result<Self, Problem> {
        let Some(folder) = folder() else { return Ok(Self::default()) };
        let files = Files::on_disk(&folder, Snapshot::new());
        let themes = load_themes(&folder, &files)?;
        let text = if files.exists(FILE) { files.read(FILE)? } else { "".into() };
        Self::parse(&text, themes).map_err(|fault| fault.in_file(&folder.join(FILE), &text))
    }

    fn parse(text: &str, themes: Vec<Theme>) -> Result<Self, Fault> {
        let file: ConfigFile = toml_file::parse(text)?;
        if let Some(name) = &file.theme
            && !themes.iter().any(|theme| theme.name == *name)
        {
            let hint = did_you_mean(name, themes.iter().map(|theme| theme.name.as_str()));
            return Err(Fault::new(name, format!("there is no theme `{name}`. {hint}")));
        }
        Ok(Self { themes, theme: theme_to_use(file.theme), run_on: file.run_on, keymap: Keymap::with(&file.keys)? })
    }

    pub fn theme_named(&self, name: &str) -> Option<&Theme> {
        self.themes.iter().find(|theme| theme.name == name)
    }
}

/// The built-in themes and the user's, which are laid over the default and replace their namesakes.
fn load_themes(folder: &Path, files: &Files) -> Result<Vec<Theme>, Problem> {
    let mut themes = Theme::built_in();
    for path in files.list(THEMES).into_iter().filter(|path| path.ends_with(".toml")) {
        let text = files.read(&path)?;
        let theme = themes[0].with(&stem(&path), &text).map_err(|fault| fault.in_file(&folder.join(&path), &text))?;
        match themes.iter_mut().find(|known| known.name == theme.name) {
            Some(known) => *known = theme,
            None => themes.push(theme),
        }
    }
    Ok(themes)
}
