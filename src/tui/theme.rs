//! Themes: a style for each role. The built-in ones are the files in `themes/`.

use super::toml_file::{self, Fault};
use crate::problem::did_you_mean;
use include_dir::{Dir, include_dir};
use ratatui::style::{Color, Modifier, Style};
use std::collections::BTreeMap;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/themes");
const ROLES: [&str; 14] = [
    "text", "muted", "border", "accent", "selected", "good", "warn", "bad", "marked", "hidden", "added", "removed",
    "key", "string",
];

/// A role, in the order of `ROLES`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Text,
    Muted,
    Border,
    Accent,
    Selected,
    Good,
    Warn,
    Bad,
    /// An injection or a leak.
    Marked,
    Hidden,
    Added,
    Removed,
    Key,
    String,
}

#[derive(Debug, Clone, Default)]
pub struct Theme {
    pub name: String,
    styles: [Style; ROLES.len()],
}

impl Theme {
    /// A role's style, to be laid over the base.
    pub fn style(&self, tone: Tone) -> Style {
        if tone == Tone::Text { Style::new() } else { self.styles[tone as usize] }
    }

    pub fn base(&self) -> Style {
        self.styles[Tone::Text as usize]
    }

    pub fn built_in() -> Vec<Self> {
        let parse = |file: &include_dir::File| {
            Self::default().with(&crate::files::stem(&file.path().to_string_lossy()), file.contents_utf8()?).ok()
        };
        let mut themes: Vec<Self> = BUILT_IN.files().filter_map(parse).collect();
        themes.sort_by_key(|theme| (theme.name != "default", theme.name.clone()));
        themes
    }

    /// This theme with a file's styles over it.
    pub fn with(&self, name: &str, text: &str) -> Result<Self, Fault> {
        let written: BTreeMap<String, String> = toml_file::parse(text)?;
        let mut theme = Self { name: name.to_owned(), styles: self.styles };
        for (role, words) in written {
            let Some(index) = ROLES.iter().position(|known| *known == role) else {
                return Err(Fault::new(&role, format!("there is no role `{role}`. {}", did_you_mean(&role, ROLES))));
            };
            theme.styles[index] = style(&words)?;
        }
        Ok(theme)
    }
}

/// Reads words such as `bold red on #102030`.
fn style(words: &str) -> Result<Style, Fault> {
    let mut style = Style::new();
    let mut is_background = false;
    for word in words.split_whitespace() {
        if let Some(modifier) = Modifier::from_name(&word.to_uppercase()) {
            style = style.add_modifier(modifier);
        } else if word == "on" {
            is_background = true;
        } else if let Ok(color) = word.parse::<Color>() {
            style = if is_background { style.bg(color) } else { style.fg(color) };
            is_background = false;
        } else {
            let message = format!("`{word}` is no color, and none of on, bold, dim, italic, underlined and reversed");
            return Err(Fault::new(word, message));
        }
    }
    Ok(style)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_theme_loads_and_the_default_is_first() {
        let themes = Theme::built_in();
        assert_eq!(themes.len(), BUILT_IN.files().count());
        assert_eq!(themes[0].name, "default");
    }

    #[test]
    fn on_makes_only_the_next_color_the_background() {
        assert_eq!(style("on blue bold red").unwrap(), Style::new().bg(Color::Blue).fg(Color::Red).bold());
        assert_eq!(style("bold rde").unwrap_err().near, "rde");
    }
}
