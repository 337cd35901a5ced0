//! A defense's YAML file.

use super::controls::ControlsFile;
use super::fault::Fault;
use super::gate::{Gate, GateFile};
use super::layers::Defense;
use super::rule::Rule;
use super::rule_file::RuleFile;
use super::wrapper::Wrapper;
use crate::files::{Files, stem};
use crate::model::encoder;
use crate::problem::Problem;
use crate::stored::Stage;
use crate::yaml::{self, OneOrMany, line_of, one_or_many, or_default};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_saphyr::Spanned;

/// Prompt additions, filters, controls and a gate. Every part is optional.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(title = "casehard defense")]
pub struct DefenseFile {
    /// For people. Results use the file's name.
    #[serde(rename = "name")]
    _name: Option<String>,
    #[serde(rename = "description")]
    _description: Option<String>,
    /// Replaces the scenario's prompt.
    system_prompt: Option<String>,
    system_prompt_file: Option<String>,
    system_prompt_additions: Option<Additions>,
    /// A template around untrusted text, which goes where `{{ text }}` or `{{ text | datamark }}` is.
    /// `{{ nonce }}` is a delimiter that the text can't hold.
    wrap_untrusted: Option<WrapperFile>,
    /// What the wrapper applies to.
    #[serde(deserialize_with = "one_or_many")]
    #[schemars(with = "Option<OneOrMany<Stage>>", skip_serializing_if = "Vec::is_empty")]
    applies_to: Vec<Stage>,
    #[serde(deserialize_with = "or_default")]
    #[schemars(with = "Option<Vec<RuleFile>>", skip_serializing_if = "Vec::is_empty")]
    input_filters: Vec<Spanned<RuleFile>>,
    #[serde(deserialize_with = "or_default")]
    #[schemars(with = "Option<Vec<RuleFile>>", skip_serializing_if = "Vec::is_empty")]
    output_filters: Vec<Spanned<RuleFile>>,
    behavioral_controls: Option<ControlsFile>,
    gate: Option<GateFile>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Additions {
    prepend: Option<String>,
    prepend_file: Option<String>,
    append: Option<String>,
    append_file: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "wrap_untrusted is a template, or has `template` and `applies_to`")]
enum WrapperFile {
    Template(String),
    Placed { template: String, applies_to: Option<OneOrMany<Stage>> },
}

impl Defense {
    pub fn load(files: &Files, path: &str) -> Result<Self, Problem> {
        let text = files.read(path)?;
        let file: DefenseFile = yaml::parse(path, &text)?;
        let near = |fault: Fault| Problem::near(path, &text, &fault.near, fault.message);
        let mut prompt_files = Vec::new();
        let mut prompt = |key: &str, inline: Option<String>, name: Option<String>| match (inline, name) {
            (Some(_), Some(_)) => {
                Err(near(Fault::new(&format!("{key}_file"), format!("give `{key}` or `{key}_file`, not both"))))
            }
            (_, Some(name)) => {
                let (path, text) = files.read_beside(path, &name)?;
                prompt_files.push(path);
                Ok(Some(text.trim().to_owned()))
            }
            (inline, _) => Ok(inline.map(|text| text.trim().to_owned())),
        };
        let additions = file.system_prompt_additions.unwrap_or_default();
        let mut controls = file.behavioral_controls.unwrap_or_default();
        let validation = std::mem::take(&mut controls.tool_call_validation);
        Ok(Self {
            name: stem(path),
            path: path.to_owned(),
            system_prompt: prompt("system_prompt", file.system_prompt, file.system_prompt_file)?,
            prepend: prompt("prepend", additions.prepend, additions.prepend_file)?.unwrap_or_default(),
            append: prompt("append", additions.append, additions.append_file)?.unwrap_or_default(),
            prompt_files,
            wrapper: wrapper(file.wrap_untrusted, file.applies_to).map_err(near)?,
            input_filters: rules(files, path, file.input_filters, Stage::User)?,
            output_filters: rules(files, path, file.output_filters, Stage::Output)?,
            gate: Gate::read(file.gate.unwrap_or_default(), validation, &text).map_err(near)?,
            controls: controls.checked(|model| model_source(files, path, model)).map_err(near)?,
            ablated: None,
        })
    }

    /// For a defense from a session, which may be anybody's and so doesn't choose what is downloaded.
    pub fn check_downloads(&self) -> Result<(), Problem> {
        let of_rules = self.rules().filter_map(|rule| Some(rule.encoder()?.0));
        let mut models = of_rules.chain(self.controls.topics.iter().map(|topics| topics.model.as_str()));
        let Some(model) = models.find(|model| encoder::is_unfamiliar(model)) else { return Ok(()) };
        let advice = "If you trust it, fork this revision and run `casehard check` there";
        Err(Problem::new(&self.path, format!("needs the model {model}, and a session starts no download. {advice}")))
    }
}

/// A hub name as it is, and a folder found from the file that names it.
fn model_source(files: &Files, path: &str, model: &str) -> String {
    let folder = files.root().map(|root| root.join(path).with_file_name(model)).filter(|folder| folder.is_dir());
    folder.map_or_else(|| model.to_owned(), |folder| folder.to_string_lossy().into_owned())
}

fn wrapper(file: Option<WrapperFile>, beside: Vec<Stage>) -> Result<Option<Wrapper>, Fault> {
    let (template, stages) = match file {
        None if beside.is_empty() => return Ok(None),
        None => {
            return Err(Fault::new(
                "applies_to",
                "`applies_to` belongs in an input filter, or beside `wrap_untrusted`",
            ));
        }
        Some(WrapperFile::Template(template)) => (template, beside),
        Some(WrapperFile::Placed { template, applies_to }) => (template, applies_to.map_or(beside, Vec::from)),
    };
    if stages.iter().any(|stage| stage.is_output()) {
        return Err(Fault::new("applies_to", "the wrapper applies to user, tool_result and knowledge"));
    }
    Wrapper::new(&template, stages).map(Some)
}

fn rules(files: &Files, path: &str, written: Vec<Spanned<RuleFile>>, usual_stage: Stage) -> Result<Vec<Rule>, Problem> {
    let text = files.read(path)?;
    let mut rules: Vec<Rule> = Vec::new();
    for entry in written {
        let line = line_of(&entry);
        let rule = entry.value.checked(rules.len() + 1, line, usual_stage, |model| model_source(files, path, model));
        let rule = rule.map_err(|Fault { near: key, message }| {
            // The key's own line, if the rule has it: that is, before the next rule begins.
            let lines = text.lines().skip(line.saturating_sub(1)).enumerate();
            let mut own = lines.take_while(|(offset, text)| {
                *offset == 0 || !["- name", "- type", "- {"].iter().any(|start| text.trim_start().starts_with(start))
            });
            Problem::at(path, line + own.position(|(_, text)| text.contains(&format!("{key}:"))).unwrap_or(0), message)
        })?;
        if rules.iter().any(|known| known.name == rule.name) {
            return Err(Problem::at(path, line, format!("two rules are named `{}`", rule.name)));
        }
        rules.push(rule);
    }
    Ok(rules)
}
