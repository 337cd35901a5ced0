//! The user's settings, and the theme in use. What was picked in the workbench stays until the file's own choice changes.

use super::action::AppChoice;
use crate::tui::config::{self, Config};
use crate::tui::context::Context;
use crate::tui::dialog::Choice;
use crate::tui::shared::workspace::Workspace;
use crate::tui::theme::{Theme, Tone};
use crate::tui::widgets::picker::{Item, Picker};

pub(super) struct Settings {
    /// As the files last had it.
    config: Config,
    pub theme: Theme,
}

impl Settings {
    pub fn new(config: Config) -> Self {
        Self { theme: config.theme_named(&config.theme).cloned().unwrap_or_default(), config }
    }

    pub fn reload(&mut self, config: Config, workspace: &mut Workspace, cx: &mut Context) {
        if config.run_on != self.config.run_on {
            workspace.run_on = config.run_on;
        }
        let theme = if config.theme == self.config.theme { self.theme.name.clone() } else { config.theme.clone() };
        cx.keymap = config.keymap.clone();
        self.config = config;
        self.use_theme(&theme);
    }

    pub fn offer_themes(&self, cx: &mut Context) {
        let item = |theme: &Theme| Item::new(&theme.name, Choice::App(AppChoice::Theme(theme.name.clone())));
        cx.pick(Picker::new("Theme", self.config.themes.iter().map(item)));
    }

    pub fn pick_theme(&mut self, name: &str, cx: &mut Context) {
        self.use_theme(name);
        let file = config::folder().unwrap_or_default().join(config::FILE);
        cx.messages.flash(format!("To keep it, put theme = \"{name}\" in {}", file.display()), Tone::Muted);
    }

    fn use_theme(&mut self, name: &str) {
        if let Some(theme) = self.config.theme_named(name) {
            self.theme = theme.clone();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::test_support::context;

    #[test]
    fn a_picked_theme_outlasts_a_reload_unless_the_file_names_another() {
        let naming = |theme: &str| Config { theme: theme.to_owned(), ..Config::default() };
        let (mut settings, mut cx) = (Settings::new(naming("default")), context());
        settings.pick_theme("light", &mut cx);
        settings.reload(naming("default"), &mut Workspace::default(), &mut cx);
        assert_eq!(settings.theme.name, "light");
        settings.reload(naming("dark"), &mut Workspace::default(), &mut cx);
        assert_eq!(settings.theme.name, "dark");
    }
}
