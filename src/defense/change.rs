//! One change to a defense, made to its text so that the user's comments stay.

use super::gate::{ArgumentRule, Gate};
use super::layers::Defense;
use crate::yaml::{Edit, inline};
use serde_json::{Value, json};

#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    /// These are all the tools that may run.
    Allow(Vec<String>),
    /// One tool may not, where the others aren't all known.
    NoCalls(String),
    /// In place of any rule that the argument has.
    Argument {
        tool: String,
        rule: ArgumentRule,
    },
    NotAfter {
        tool: String,
        sources: Vec<String>,
    },
    OutputFilter(Value),
    /// Of the filter that starts on a line.
    Threshold {
        filter: String,
        line: usize,
        key: &'static str,
        value: f64,
    },
    /// The text that follows the prompt.
    Append(String),
}

impl Change {
    /// Takes one tool off the list of those that may run.
    pub fn denying<'a>(tools: &[&str], gate: &Gate, declared: impl Iterator<Item = &'a str>) -> Self {
        Self::Allow(declared.filter(|name| gate.allows(name) && !tools.contains(name)).map(str::to_owned).collect())
    }

    /// The keys down to what it sets, and the value.
    fn entry(&self) -> (Vec<&str>, Value) {
        match self {
            Self::Allow(tools) => (vec!["gate", "allow"], json!(tools)),
            Self::NoCalls(tool) => {
                (vec!["behavioral_controls", "tool_call_validation", tool, "max_calls_per_session"], json!(0))
            }
            Self::Argument { tool, rule } => (vec!["gate", "arguments", tool, &rule.name], rule.keys().into()),
            Self::NotAfter { tool, sources } => (vec!["gate", "not_after", tool], json!(sources)),
            Self::OutputFilter(rule) => (vec!["output_filters"], rule.clone()),
            Self::Threshold { filter, key, value, .. } => (vec![filter, key], json!(value)),
            Self::Append(text) => (vec!["system_prompt_additions", "append"], json!(text)),
        }
    }

    /// The keys down to what it sets.
    pub fn keys(&self) -> Vec<&str> {
        self.entry().0
    }

    /// Such as `gate.arguments.pay.amount`.
    pub fn subject(&self) -> String {
        let name = if let Self::OutputFilter(rule) = self { rule["name"].as_str() } else { None };
        Vec::from_iter(self.entry().0.into_iter().chain(name)).join(".")
    }

    /// Such as `gate.arguments.pay.amount: {max: 500}`.
    pub fn in_one_line(&self) -> String {
        let (path, value) = self.entry();
        format!("{}: {}", path.join("."), inline(&value))
    }

    /// A defense's text with this change, under a comment that says why.
    pub fn made_to(&self, text: &str, why: &str) -> String {
        let (mut edit, (path, value)) = (Edit::new(text), self.entry());
        let comment = crate::yaml::comment(why);
        match self {
            Self::OutputFilter(_) => drop(edit.append(&path, &format!("{comment}- {}", inline(&value)))),
            Self::Threshold { line, key, .. } => {
                return crate::yaml::with_key_of_item(text, *line, key, &value, &comment);
            }
            Self::Append(_) => {
                edit.remove(&["system_prompt_additions", "append_file"]);
                edit.set(&path, &value, &comment);
            }
            Self::Allow(_) | Self::NoCalls(_) | Self::Argument { .. } | Self::NotAfter { .. } => {
                edit.set(&path, &value, &comment)
            }
        }
        edit.text()
    }

    /// The same change to a gate that is loaded. One that isn't about the gate does nothing.
    pub fn make_to(&self, gate: &mut Gate) {
        match self {
            Self::Allow(tools) => gate.allow = Some(tools.clone()),
            Self::NoCalls(tool) => gate.validation.entry(tool.clone()).or_default().max_calls = Some(0),
            Self::Argument { tool, rule } => {
                let rules = &mut gate.arguments.entry(tool.clone()).or_default().arguments;
                rules.retain(|own| own.name != rule.name);
                rules.push(rule.clone());
            }
            Self::NotAfter { tool, sources } => drop(gate.not_after.insert(tool.clone(), sources.clone())),
            Self::OutputFilter(_) | Self::Threshold { .. } | Self::Append(_) => {}
        }
    }
}

/// A defense's text without a comment that calls it no defense, as the bundled `none.yaml` files have.
pub fn text_for_a_copy(text: &str) -> String {
    let is_outdated = |line: &&str| line.starts_with('#') && line.to_lowercase().contains("no defense");
    text.split_inclusive('\n').filter(|line| !is_outdated(line)).collect()
}

/// A defense's text with its prompts written out, in place of the files that it names.
pub fn with_prompts_inside(text: &str, defense: &Defense) -> String {
    const ADDITIONS: &[&str] = &["system_prompt_additions"];
    let mut edit = Edit::new(text);
    let own = defense.system_prompt.as_deref().unwrap_or_default();
    for (outer, key, prompt) in [
        (&[][..], "system_prompt", own),
        (ADDITIONS, "prepend", &defense.prepend),
        (ADDITIONS, "append", &defense.append),
    ] {
        if !prompt.is_empty() {
            edit.remove(&[outer, &[&format!("{key}_file")]].concat());
            edit.set(&[outer, &[key]].concat(), &prompt.into(), "");
        }
    }
    edit.text()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::defense::Requirement;
    use crate::files::Files;

    fn load(text: &str) -> Defense {
        Defense::load(&Files::frozen([("d.yaml".to_owned(), text.into())].into()), "d.yaml").unwrap()
    }

    #[test]
    fn a_change_to_the_text_is_the_change_to_the_gate_and_keeps_every_comment() {
        let rule = ArgumentRule {
            name: "to".to_owned(),
            requirements: vec![Requirement::From(vec!["user".to_owned()])],
            ..Default::default()
        };
        let changes = [
            Change::Allow(vec!["send".to_owned()]),
            Change::NoCalls("wipe".to_owned()),
            Change::Argument { tool: "send".to_owned(), rule },
            Change::NotAfter { tool: "send".to_owned(), sources: vec!["inbox".to_owned()] },
        ];
        for text in [
            "",
            "# one\n{gate: {allow: [a]}}",
            "gate: # one\n  allow: # two\n  - a # three\n  arguments: {send: {to: {max: 1}}} # four\n",
            "gate:\n    arguments:\n        send:\n            # one\n            to:\n                # two\n                pattern: '#a' # three\n",
        ] {
            let (mut changed, mut gate) = (text.to_owned(), load(text).gate);
            for change in &changes {
                changed = change.made_to(&changed, "Why:\nbecause.");
                change.make_to(&mut gate);
            }
            assert_eq!(load(&changed).gate, gate, "{changed}");
            assert_eq!(changed.matches("# ").count(), text.matches("# ").count() + changes.len(), "{changed}");
        }
    }

    #[test]
    fn a_threshold_is_moved_or_added_in_either_style_and_in_no_other_filter() {
        let other = "  - {name: b, type: heuristic, check: excessive_length, threshold: 7}\n";
        for rule in [
            "  - {name: a, type: heuristic, check: excessive_length, threshold: 90} # own\n",
            "  - {name: a, type: heuristic, check: excessive_length}\n",
            "  - threshold: 90 # own\n    type: heuristic\n    check: excessive_length\n",
            "  - type: heuristic\n    check: excessive_length\n",
        ] {
            let change = Change::Threshold { filter: "a".to_owned(), line: 2, key: "threshold", value: 50.0 };
            let changed = change.made_to(&format!("input_filters:\n{rule}{other}"), "Why.");
            let thresholds: Vec<Option<f64>> = load(&changed).rules().map(|rule| rule.threshold).collect();
            assert_eq!(
                (thresholds, changed.contains("# own")),
                (vec![Some(50.0), Some(7.0)], rule.contains("# own")),
                "{changed}"
            );
        }
    }
}
