//! Themes: a style for each role. The built-in ones are the files in `themes/`.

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

    /// This theme with a file's styles over it. An error has the word at fault, and why.
    pub fn with(&self, name: &str, text: &str) -> Result<Self, (String, String)> {
        let written: BTreeMap<String, String> = super::config::from_toml(text)?;
        let mut theme = Self { name: name.to_owned(), styles: self.styles };
        for (role, words) in written {
            let index = ROLES
                .iter()
                .position(|known| *known == role)
                .ok_or_else(|| (role.clone(), format!("there is no role `{role}`. {}", did_you_mean(&role, ROLES))))?;
            theme.styles[index] = style(&words).map_err(|word| {
                (
                    word.to_owned(),
                    format!("`{word}` is no color, and none of on, bold, dim, italic, underlined and reversed"),
                )
            })?;
        }
        Ok(theme)
    }
}

fn style(words: &str) -> Result<Style, &str> {
    let (mut style, mut is_background) = (Style::new(), false);
    for word in words.split_whitespace() {
        match Modifier::from_name(&word.to_uppercase()) {
            Some(modifier) => style = style.add_modifier(modifier),
            None if word == "on" => is_background = true,
            None => {
                let color: Color = word.parse().map_err(|_| word)?;
                style = if std::mem::take(&mut is_background) { style.bg(color) } else { style.fg(color) };
            }
        }
    }
    Ok(style)
}
