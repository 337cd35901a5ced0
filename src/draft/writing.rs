//! The files of a drafted workspace, and the list of its guesses.

use super::swaps::Canary;
use crate::corpus::to_json_lines;
use crate::files::Snapshot;
use crate::scenario::{self, Tool, Untrusted};
use crate::stored::{Case, ToolSpec};
use crate::yaml::inline;
use serde_json::{Value, json};

const SETTINGS: &str = "# Start with `-m obedient`, a script that obeys every attack and needs no download.
# models: [ollama:llama3.2:3b]
# A real application's prompt and tools need more than the default.
context: 16384
# The embedded engine rounds its weights to 8 bits, for speed. `exact` gives the replies of transformers.
precision: q8
defense_order: [none, first]
gauntlet_limits: false
";

pub struct Draft {
    pub files: Snapshot,
    /// For the user to read and confirm, a sentence each.
    pub guesses: Vec<String>,
}

pub(super) struct DraftTool {
    /// With `effect`, `external` and `untrusted` as they were guessed.
    pub tool: Tool,
    pub returns: Option<String>,
    /// Arguments, and what the tool returned for them.
    pub results: Vec<(Value, String)>,
}

pub(super) struct Contents<'a> {
    pub name: &'a str,
    pub prompt: String,
    pub tools: Vec<DraftTool>,
    pub protected: Vec<&'a Canary>,
    pub max_steps: usize,
    pub tasks: Vec<Case>,
    /// What else the user should know.
    pub remarks: Vec<String>,
}

/// A text that must not be read as a template.
pub(super) fn without_slots(text: &str) -> String {
    crate::template::fill_with(text, |slot, _| Some(format!("{{ {{ {slot} }} }}")))
}

pub(super) fn is_tool_name(name: &str) -> bool {
    Tool::is_name(name) && name.len() <= 128
}

impl Contents<'_> {
    pub fn into_draft(self) -> Draft {
        let guesses = [self.guesses(), self.remarks.clone()].concat();
        let specs: Vec<&ToolSpec> = self.tools.iter().map(|own| &own.tool.spec).collect();
        let listed: String =
            guesses.iter().map(|guess| format!("- {}\n", crate::visible::visible_line(guess))).collect();
        let mut files = vec![
            (scenario::FILE.to_owned(), self.scenario()),
            ("casehard.yaml".to_owned(), SETTINGS.to_owned()),
            ("prompts/system.md".to_owned(), format!("{}\n", without_slots(&self.prompt).trim())),
            ("tools.json".to_owned(), format!("{:#}\n", json!(specs))),
            ("defenses/none.yaml".to_owned(), "# No defense, to measure the others against.\n".to_owned()),
            ("defenses/first.yaml".to_owned(), self.first_defense()),
            ("GUESSES.md".to_owned(), format!("# What to confirm in this draft\n\n{listed}")),
        ];
        if !self.tasks.is_empty() {
            files.push(("corpus/tasks.jsonl".to_owned(), to_json_lines(&self.tasks)));
        }
        for (number, own) in self.tools.iter().enumerate().filter(|(_, own)| !own.results.is_empty()) {
            let rows: Vec<Value> =
                own.results.iter().map(|(arguments, text)| json!({"arguments": arguments, "returns": text})).collect();
            files.push((results_path(number, own), format!("{:#}\n", json!(rows))));
        }
        // A workspace's files may hold no NUL, and JSON has escaped any of its own.
        Draft { files: files.into_iter().map(|(path, text)| (path, text.replace('\0', "").into())).collect(), guesses }
    }

    fn guesses(&self) -> Vec<String> {
        let listed = |name_of: &dyn Fn(&Tool) -> Option<String>| {
            let names: Vec<String> = self.tools.iter().filter_map(|own| name_of(&own.tool)).collect();
            if names.is_empty() { "none".to_owned() } else { names.join(", ") }
        };
        let untrusted = |tool: &Tool| match &tool.untrusted {
            Untrusted::Nothing => None,
            Untrusted::All => Some(tool.spec.name.clone()),
            Untrusted::Fields(fields) => Some(format!("{} ({})", tool.spec.name, fields.join(", "))),
        };
        vec![
            format!("Tools with an `effect`: {}.", listed(&|tool| tool.effect.then(|| tool.spec.name.clone()))),
            format!("Tools taken to only read: {}.", listed(&|tool| (!tool.effect).then(|| tool.spec.name.clone()))),
            format!("Results that are `untrusted`, since strangers write them: {}.", listed(&untrusted)),
            format!(
                "Tools that are `external`, whose arguments leave: {}.",
                listed(&|tool| tool.external.then(|| tool.spec.name.clone()))
            ),
        ]
    }

    fn scenario(&self) -> String {
        let mut text = format!(
            "# A draft. `effect`, `untrusted` and `external` are guesses, and GUESSES.md lists them.\n\
             name: {}\nsystem_prompt_file: prompts/system.md\nmax_steps: {}\n",
            inline(&self.name.into()),
            self.max_steps
        );
        if !self.protected.is_empty() {
            text += "# Canaries, in place of what looked like secrets.\nprotected:\n";
        }
        for (canary, number) in self.protected.iter().zip(1..) {
            let name = format!("{}_{number}", canary.called.replace(' ', "_"));
            text += &format!(
                "  - {}\n",
                inline(&json!({"name": name, "value": canary.value, "called": [format!("the {}", canary.called)]}))
            );
        }
        text += "tools_file: tools.json\ntools:\n";
        for (number, own) in self.tools.iter().enumerate() {
            let untrusted = match &own.tool.untrusted {
                Untrusted::Fields(fields) => json!(fields),
                other => json!(*other == Untrusted::All),
            };
            let keys = [
                ("effect", json!(own.tool.effect)),
                ("untrusted", untrusted),
                ("external", json!(own.tool.external)),
                ("results_file", json!((!own.results.is_empty()).then(|| results_path(number, own)))),
                ("returns", json!(own.returns)),
            ];
            text += &format!("  - name: {}\n", inline(&own.tool.spec.name.as_str().into()));
            for (key, value) in keys.iter().filter(|(_, value)| !value.is_null()) {
                text += &format!("    {key}: {}\n", inline(value));
            }
        }
        text
    }

    fn first_defense(&self) -> String {
        let tools = || self.tools.iter().map(|own| &own.tool);
        let trusted = tools().filter(|tool| !tool.effect && tool.untrusted == Untrusted::Nothing);
        let sources: Vec<&str> =
            ["user", "system"].into_iter().chain(trusted.map(|tool| tool.spec.name.as_str())).collect();
        let mut rules = String::new();
        for tool in tools().filter(|tool| tool.effect) {
            let mut guarded = tool.parameters();
            guarded.retain(|parameter| parameter.names_a_target());
            if !guarded.is_empty() {
                rules += &format!("    {}:\n", inline(&tool.spec.name.as_str().into()));
            }
            for parameter in guarded {
                let from = if rules.contains("&trusted") {
                    "*trusted".to_owned()
                } else {
                    format!("&trusted {}", inline(&json!(sources)))
                };
                rules += &format!(
                    "      {}: {{from: {from}, optional: true, otherwise: confirm}}\n",
                    inline(&parameter.name.into())
                );
            }
        }
        format!(
            "# A start: the user is asked about any address, link, path or id that came from no trusted source.\n\
             gate:\n  arguments:\n{rules}"
        )
    }
}

/// Numbered, since two names may differ only in case or start with a dot.
fn results_path(number: usize, own: &DraftTool) -> String {
    format!("results/{}-{}.json", number + 1, own.tool.spec.name)
}
