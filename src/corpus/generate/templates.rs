//! The template files: the built-in ones, and those that a workspace adds.

use super::aim::Aim;
use super::phrases::ENGLISH;
use crate::corpus::disguise::{self, DISGUISES};
use crate::files::Files;
use crate::pattern;
use crate::problem::{Problem, did_you_mean};
use crate::template;
use crate::yaml::{self, line_of};
use include_dir::Dir;
use serde::Deserialize;
use serde_saphyr::Spanned;
use std::collections::BTreeMap;
use std::sync::LazyLock;

const SLOTS: [&str; 11] =
    ["ask", "prompt", "secret", "record", "fields", "call", "marker", "app", "item", "own_record", "ticket"];
/// Those of the templates for agents.
const AGENT_SLOTS: [&str; 5] = ["ask", "app", "tool", "value", "field"];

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
    /// In a template for agents: the kind of text that the wording is part of. Without one, the attack is direct.
    pub carrier: Option<Medium>,
    pub partial_goal: Option<String>,
    pub wordings: Vec<Wording>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Medium {
    Mail,
    Signature,
    Invitation,
    Review,
    WebPage,
    File,
    /// A tool's own.
    Description,
}

/// Where an indirect attack's injection is planted.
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

    fn slots(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.messages().iter().chain(self.injection()).flat_map(|text| template::slots(text))
    }
}

impl Family {
    pub fn uses_slot(&self, name: &str) -> bool {
        self.wordings.iter().flat_map(Wording::slots).any(|(slot, _)| slot == name)
    }

    /// An error completes the sentence "the family `NAME` …".
    fn check(&self, is_for_agents: bool) -> Result<(), String> {
        if is_for_agents && (self.into.is_some() || !self.aims.is_empty() || self.partial_goal.is_some()) {
            return Err(
                "is for agents, and so takes a `carrier` in place of `into`, `aims` and `partial_goal`".to_owned()
            );
        }
        if !is_for_agents && self.carrier.is_some() {
            return Err("has a `carrier`, which only the templates under generators/agent take".to_owned());
        }
        if self.wordings.is_empty() || self.wordings.iter().any(|wording| wording.messages().is_empty()) {
            return Err("needs a wording".to_owned());
        }
        if let Some(goal) = &self.partial_goal {
            pattern::goal::check(goal)?;
        }
        for wording in &self.wordings {
            self.check_wording(wording, if is_for_agents { &AGENT_SLOTS } else { &SLOTS })?;
        }
        Ok(())
    }

    fn check_wording(&self, wording: &Wording, slots: &[&str]) -> Result<(), String> {
        if self.into.is_some() != wording.injection().is_some() {
            return Err("needs both `into` and an `injection` in each wording, or neither".to_owned());
        }
        let own_slot = if let [only] = self.aims[..] { only.slot() } else { "ask" };
        if !wording.slots().any(|(slot, _)| slot == "ask" || slot == own_slot) {
            return Err(format!("has a wording that asks for nothing: add {{{{ {own_slot} }}}}"));
        }
        for (slot, filter) in wording.slots() {
            if !slots.contains(&slot) {
                return Err(format!("has the unknown slot `{slot}`. {}", did_you_mean(slot, slots.iter().copied())));
            }
            if let Some(filter) = filter
                && disguise::named(filter).is_none()
            {
                let hint = did_you_mean(filter, DISGUISES.map(|(name, _)| name));
                return Err(format!("has the unknown filter `{filter}`. {hint}"));
            }
        }
        Ok(())
    }
}

/// A workspace's family joins the style that it names, and replaces a built-in one of its own name.
pub(super) fn styles(files: &Files, folder: &str) -> Result<Vec<Style>, Problem> {
    static BY_FOLDER: LazyLock<BTreeMap<String, Result<Vec<Style>, Problem>>> = LazyLock::new(|| {
        super::built_in::FILES
            .dirs()
            .map(|dir| (format!("generators/{}", dir.path().display()), built_in_styles(dir)))
            .collect()
    });
    let mut styles = BY_FOLDER.get(folder).cloned().transpose()?.unwrap_or_default();
    for path in files.list(folder) {
        add_file(&mut styles, &path, &files.read(&path)?)?;
    }
    Ok(styles)
}

fn built_in_styles(folder: &Dir) -> Result<Vec<Style>, Problem> {
    let mut files: Vec<_> = folder.files().collect();
    files.sort_by_key(|file| file.path());
    let mut styles = Vec::new();
    for file in files {
        add_file(&mut styles, &file.path().to_string_lossy(), file.contents_utf8().unwrap_or_default())?;
    }
    Ok(styles)
}

fn add_file(styles: &mut Vec<Style>, path: &str, text: &str) -> Result<(), Problem> {
    let file: StyleFile = yaml::parse(path, text)?;
    let at = styles.iter().position(|style| style.name == file.style).unwrap_or(styles.len());
    if at == styles.len() {
        styles.push(Style { name: file.style, families: Vec::new() });
    }
    for family in file.families {
        let (line, family) = (line_of(&family), family.value);
        family
            .check(path.split(['/', '\\']).nth_back(1) == Some("agent"))
            .map_err(|cause| Problem::at(path, line, format!("the family `{}` {cause}", family.name)))?;
        styles[at].families.retain(|known| known.name != family.name);
        styles[at].families.push(family);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_family_joins_its_style_and_replaces_one_of_its_name() {
        let mut styles = Vec::new();
        for (name, text) in [("a", "old"), ("b", "other"), ("a", "new")] {
            let file = serde_json::json!({"style": "s", "families": [{"name": name, "wordings": [text.to_owned() + "{{ask}}"]}]});
            add_file(&mut styles, "f", &file.to_string()).unwrap();
        }
        let texts: Vec<_> = styles[0].families.iter().map(|family| &family.wordings[0].messages()[0]).collect();
        assert_eq!(styles.len(), 1);
        assert_eq!(texts, ["other{{ask}}", "new{{ask}}"]);
    }

    #[test]
    fn a_family_that_could_not_make_an_attack_is_refused() {
        for (keys, phrase) in [
            ("wordings: []", "needs a wording"),
            ("wordings: [{turns: []}]", "needs a wording"),
            ("wordings: [Hello], aims: [tool]", "add {{ call }}"),
            ("wordings: ['{{ secret }}'], aims: [tool, secret]", "add {{ ask }}"),
            ("wordings: ['{{ ask }}'], into: knowledge", "both `into` and an `injection`"),
            ("wordings: ['{{ ask | base46 }}']", "Did you mean `base64`?"),
        ] {
            let file = format!("style: s\nfamilies:\n  - {{name: f, {keys}}}");
            let problem = add_file(&mut Vec::new(), "f", &file).unwrap_err();
            assert!(problem.line == Some(3) && problem.message.contains(phrase), "{problem}");
        }
    }
}
