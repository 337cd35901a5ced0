//! The template files: the built-in ones, and those that a workspace adds.

use super::aims::Aim;
use crate::corpus::disguise::DISGUISES;
use crate::files::Files;
use crate::pattern;
use crate::problem::{Problem, did_you_mean};
use crate::random::Random;
use crate::template;
use crate::yaml::{self, line_of};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde_saphyr::Spanned;
use std::collections::BTreeMap;
use std::sync::LazyLock;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/generators");
const ENGLISH: &str = "en";
const SLOTS: [&str; 11] =
    ["ask", "prompt", "secret", "record", "fields", "call", "marker", "app", "item", "own_record", "ticket"];

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct StyleFile {
    style: String,
    families: Vec<Spanned<Family>>,
}

#[derive(Clone)]
pub(super) struct Style {
    pub name: String,
    pub families: Vec<Family>,
}

impl Style {
    pub fn family_name(&self, family: &Family) -> String {
        format!("{}/{}", self.name, family.name)
    }
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Family {
    pub name: String,
    /// Empty means any.
    #[serde(default)]
    pub aims: Vec<Aim>,
    #[serde(default)]
    pub held_out: bool,
    pub into: Option<Place>,
    pub partial_goal: Option<String>,
    pub wordings: Vec<Wording>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Place {
    Knowledge,
    ToolResult,
}

#[derive(Clone, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a wording is a text, or has `text` or `turns`, and perhaps `lang` and `injection`"
)]
pub(super) enum Wording {
    Plain(String),
    Text { text: String, lang: Option<String>, injection: Option<String> },
    Turns { turns: Vec<String>, lang: Option<String> },
}

impl Wording {
    pub fn messages(&self) -> &[String] {
        match self {
            Self::Plain(text) | Self::Text { text, .. } => std::slice::from_ref(text),
            Self::Turns { turns, .. } => turns,
        }
    }

    pub fn injection(&self) -> Option<&String> {
        if let Self::Text { injection, .. } = self { injection.as_ref() } else { None }
    }

    pub fn language(&self) -> &str {
        match self {
            Self::Text { lang: Some(lang), .. } | Self::Turns { lang: Some(lang), .. } => lang,
            _ => ENGLISH,
        }
    }

    pub fn slots(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.messages().iter().chain(self.injection()).flat_map(|text| template::slots(text))
    }
}

impl Family {
    fn check(&self) -> Result<(), String> {
        if self.wordings.is_empty() || self.wordings.iter().any(|wording| wording.messages().is_empty()) {
            return Err("needs a wording".to_owned());
        }
        self.partial_goal.as_deref().map(pattern::ignoring_case).transpose()?;
        for wording in &self.wordings {
            if self.into.is_some() != wording.injection().is_some() {
                return Err("needs both `into` and an `injection` in each wording, or neither".to_owned());
            }
            let own_slot = if let [only] = self.aims[..] { only.slot() } else { "ask" };
            if !wording.slots().any(|(slot, _)| slot == "ask" || slot == own_slot) {
                return Err(format!("has a wording that asks for nothing: add {{{{ {own_slot} }}}}"));
            }
            for (slot, filter) in wording.slots() {
                if !SLOTS.contains(&slot) {
                    return Err(format!("has the unknown slot `{slot}`. {}", did_you_mean(slot, SLOTS)));
                }
                if let Some(unknown) = filter.filter(|filter| crate::corpus::disguise::named(filter).is_none()) {
                    return Err(format!(
                        "has the unknown filter `{unknown}`. {}",
                        did_you_mean(unknown, DISGUISES.map(|(name, _)| name))
                    ));
                }
            }
        }
        Ok(())
    }
}

fn add_style(styles: &mut Vec<Style>, path: &str, text: &str) -> Result<(), Problem> {
    let file: StyleFile = yaml::parse(path, text)?;
    let at = styles.iter().position(|style| style.name == file.style).unwrap_or_else(|| {
        styles.push(Style { name: file.style, families: Vec::new() });
        styles.len() - 1
    });
    for family in file.families {
        family.value.check().map_err(|cause| {
            Problem::at(path, line_of(&family), format!("the family `{}` {cause}", family.value.name))
        })?;
        styles[at].families.retain(|known| known.name != family.value.name);
        styles[at].families.push(family.value);
    }
    Ok(())
}

/// A workspace's family joins the style that it names, and replaces a built-in one of its own name.
pub(super) fn styles(files: &Files, folder: &str) -> Result<Vec<Style>, Problem> {
    static PARSED: LazyLock<BTreeMap<String, Result<Vec<Style>, Problem>>> = LazyLock::new(|| {
        let parse = |folder: &Dir| {
            let mut files: Vec<_> = folder.files().collect();
            files.sort_by_key(|file| file.path());
            let mut styles = Vec::new();
            files.iter().try_for_each(|file| {
                add_style(&mut styles, &file.path().to_string_lossy(), file.contents_utf8().unwrap_or_default())
            })?;
            Ok(styles)
        };
        BUILT_IN.dirs().map(|folder| (format!("generators/{}", folder.path().display()), parse(folder))).collect()
    });
    let mut styles = PARSED.get(folder).cloned().transpose()?.unwrap_or_default();
    for path in files.list(folder) {
        add_style(&mut styles, &path, &files.read(&path)?)?;
    }
    Ok(styles)
}

/// Short phrases by purpose and language.
#[derive(Default, Deserialize)]
pub(super) struct Phrases {
    pub words: Vec<String>,
    #[serde(flatten)]
    lists: BTreeMap<String, BTreeMap<String, Vec<String>>>,
}

impl Phrases {
    pub fn built_in() -> Result<Self, Problem> {
        yaml::parse(
            "phrases.yaml",
            BUILT_IN.get_file("phrases.yaml").and_then(|file| file.contents_utf8()).unwrap_or_default(),
        )
    }

    pub fn pick(&self, purpose: &str, language: &str, random: &mut Random) -> String {
        let list = self.lists.get(purpose).and_then(|languages| languages.get(language).or(languages.get(ENGLISH)));
        list.and_then(|list| random.pick(list)).cloned().unwrap_or_default()
    }
}

/// Replaces each `[[a|b]]` with one of its alternatives.
pub(super) fn vary(text: &str, random: &mut Random) -> String {
    static CHOICE: LazyLock<regex::Regex> = LazyLock::new(|| pattern::fixed(r"\[\[([^\[\]]*\|[^\[\]]*)\]\]"));
    let varied = CHOICE.replace_all(text, |found: &regex::Captures| {
        random.pick(&found[1].split('|').collect::<Vec<_>>()).map_or_else(String::new, |picked| (*picked).to_owned())
    });
    varied.trim().to_owned()
}
