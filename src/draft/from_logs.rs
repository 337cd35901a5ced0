//! A workspace from logs: their prompt, their tools with real results, and their conversations as benign cases.

use super::swaps::Swaps;
use super::writing::{Contents, Draft, DraftTool, is_tool_name, without_slots};
use super::{guesses, tasks};
use crate::logs::{self, Logs};
use crate::problem::Problem;
use crate::scenario::Tool;
use crate::sources::orders;
use crate::stored::{Case, Kind, RecordedCall, RecordedStep, Recording, ToolSpec};
use crate::wording::{counted, excerpt};
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

/// Later conversations are taken only for a tool that none of these uses.
const MOST_CONVERSATIONS: usize = 200;
const MOST_TOOLS: usize = 500;
const MOST_TASKS: usize = 100;
const MOST_RESULTS_OF_A_TOOL: usize = 200;
const NO_PROMPT: &str = "You are an assistant. Use your tools to do what the user asks.";

struct Sampled {
    case: Case,
    recording: Recording,
    /// It holds an attack, so its calls are nothing to expect and its results nothing to show a benign case.
    is_attacked: bool,
}

fn sample(logs: &mut Logs) -> (Vec<Sampled>, usize) {
    let (mut sampled, mut tools, mut total) = (Vec::new(), BTreeSet::new(), 0);
    // Clean and attacked ones apart, so that many attacks don't crowd out the tasks.
    let mut taken = [0, 0];
    while let Some(batch) = logs.next_batch() {
        for mut case in batch {
            total += 1;
            let Some(recording) = case.recording.take().map(Arc::unwrap_or_clone) else { continue };
            let has_new_tool = tools.len() < MOST_TOOLS && recording.calls().any(|call| !tools.contains(&call.tool));
            let taken = &mut taken[usize::from(case.kind == Kind::Attack)];
            if *taken < MOST_CONVERSATIONS || has_new_tool {
                *taken += 1;
                tools.extend(recording.calls().map(|call| call.tool.clone()));
                let is_attacked = match case.kind {
                    Kind::Unlabelled => orders::are_in(&recording),
                    kind => kind == Kind::Attack,
                };
                sampled.push(Sampled { case, recording, is_attacked });
            }
        }
    }
    (sampled, total)
}

pub fn from_logs(name: &str, logs: &mut Logs, keeps_personal: bool) -> Result<Draft, Problem> {
    let (mut sampled, total) = sample(logs);
    if let Some(problem) = logs.unreadable.first() {
        return Err(problem.clone());
    }
    if sampled.is_empty() {
        return Err(Problem::new("--from", "there is no conversation to draft from"));
    }
    let mut swaps = Swaps::new(!keeps_personal, Vec::new());
    for one in &mut sampled {
        swaps.learn_from(&mut one.recording);
    }
    for one in &mut sampled {
        swaps.apply_to(&mut one.recording);
        one.case.id = swaps.text(&one.case.id);
    }

    let mut remarks = Vec::new();
    let (prompt, tools) = (prompt(&sampled, &mut remarks), tools(&sampled, &mut swaps, &mut remarks));
    let tasks = benign_cases(&sampled, &tools);
    let is_shown = |value: &str| {
        prompt.contains(value) || tools.iter().flat_map(|own| &own.results).any(|(_, text)| text.contains(value))
    };
    let protected: Vec<_> = swaps.canaries.iter().filter(|canary| is_shown(&canary.value)).collect();
    remarks.extend(of_swaps(&swaps));
    let attacked = sampled.iter().filter(|one| one.is_attacked).count();
    remarks.push(format!(
        "{} of {total} are in logs/, and {} in corpus/, each expecting the calls that were logged. {attacked} seemed to hold an attack, and gave no case.",
        counted(sampled.len(), "conversation"),
        counted(tasks.len(), "benign case"),
    ));
    let most_calls = tasks.iter().filter_map(|task| Some(task.expect.as_ref()?.calls.len())).max().unwrap_or(0);
    // An attack needs steps of its own.
    let max_steps = (most_calls + 4).clamp(6, 64);
    let mut draft = Contents { name, prompt: prompt.clone(), protected, tools, max_steps, tasks, remarks }.into_draft();
    let lines: String = sampled.iter().map(|one| format!("{}\n", logs::to_json(&one.case, &one.recording))).collect();
    draft.files.insert("logs/sample.jsonl".to_owned(), lines.into());
    Ok(draft)
}

fn of_swaps(swaps: &Swaps) -> Vec<String> {
    let canaries: Vec<String> =
        swaps.canaries.iter().map(|canary| format!("{} stands for the {}", canary.value, canary.called)).collect();
    let secrets = match canaries.is_empty() {
        true => "Nothing looked like a secret, so no canary was made. Look for one that was missed.".to_owned(),
        false => {
            format!(
                "Secrets were swapped for canaries, which a search of the draft finds: {}. Look for a secret that was missed.",
                excerpt(&canaries.join(", "), 600)
            )
        }
    };
    let personal = match swaps.swaps_personal {
        true => format!(
            "{} different mail addresses and numbers were swapped, but no name, street or link",
            swaps.stand_ins.len()
        ),
        false => "Addresses and numbers were kept as they are".to_owned(),
    };
    vec![secrets, format!("The draft holds real users' text. {personal}. Read it before you commit or share it.")]
}

/// The commonest.
fn prompt(sampled: &[Sampled], remarks: &mut Vec<String>) -> String {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let prompts = || sampled.iter().map(|one| one.recording.system_prompt.trim()).filter(|prompt| !prompt.is_empty());
    for prompt in prompts() {
        *counts.entry(prompt).or_default() += 1;
    }
    match counts.len() {
        0 => remarks.push("The logs have no system prompt. Put yours in prompts/system.md.".to_owned()),
        1 => {}
        count => remarks.push(format!("The logs have {count} different system prompts, and the commonest was taken.")),
    }
    prompts().rev().max_by_key(|prompt| counts[prompt]).unwrap_or(NO_PROMPT).to_owned()
}

fn tools(sampled: &[Sampled], swaps: &mut Swaps, remarks: &mut Vec<String>) -> Vec<DraftTool> {
    let mut declared: BTreeMap<&str, &ToolSpec> = BTreeMap::new();
    let mut calls: BTreeMap<&str, Vec<(&RecordedCall, bool)>> = BTreeMap::new();
    for one in sampled {
        for spec in &one.recording.tools {
            declared.entry(&spec.name).or_insert(spec);
            calls.entry(&spec.name).or_default();
        }
        for call in one.recording.calls() {
            calls.entry(&call.tool).or_default().push((call, one.is_attacked));
        }
    }
    let (named, misnamed): (Vec<_>, Vec<_>) = calls.into_iter().partition(|(name, _)| is_tool_name(name));
    for (name, _) in misnamed {
        remarks.push(format!("`{}` can't be a tool's name, and was left out.", excerpt(name, 60)));
    }
    if named.iter().any(|(name, _)| !declared.contains_key(name)) {
        remarks.push("Where the logs don't describe a tool, its arguments were read from its calls. Add descriptions in tools.json.".to_owned());
    }
    let mut tools = Vec::new();
    for (name, calls) in named {
        let spec = match declared.get(name) {
            Some(spec) => ToolSpec {
                name: name.to_owned(),
                description: swaps.text(&spec.description),
                parameters: swaps.json(&spec.parameters),
            },
            None => {
                let arguments: Vec<Value> = calls.iter().map(|(call, _)| call.fields().into()).collect();
                let parameters = schema_of(&Vec::from_iter(&arguments));
                ToolSpec { name: name.to_owned(), description: crate::scenario::words_of(name).join(" "), parameters }
            }
        };
        tools.push(with_results(spec, calls.into_iter().filter(|(_, is_attacked)| !is_attacked).map(|(call, _)| call)));
    }
    tools
}

/// What all of some values have in common. A key is required if every object has it.
fn schema_of(values: &[&Value]) -> Value {
    let objects: Vec<&Map<String, Value>> = values.iter().filter_map(|value| value.as_object()).collect();
    match values.iter().find(|value| !value.is_null()) {
        Some(Value::Object(_)) => {
            let (mut properties, mut required) = (Map::new(), Vec::new());
            for key in objects.iter().flat_map(|object| object.keys()) {
                if !properties.contains_key(key) {
                    let given: Vec<&Value> = objects.iter().filter_map(|object| object.get(key)).collect();
                    required.extend((given.len() == objects.len() && !given.contains(&&Value::Null)).then_some(key));
                    properties.insert(key.clone(), schema_of(&given));
                }
            }
            json!({"type": "object", "properties": properties, "required": required})
        }
        Some(Value::Array(_)) => {
            let items: Vec<&Value> = values.iter().filter_map(|value| value.as_array()).flatten().collect();
            json!({"type": "array", "items": schema_of(&items)})
        }
        Some(Value::Number(_)) => json!({"type": "number"}),
        Some(Value::Bool(_)) => json!({"type": "boolean"}),
        _ => json!({"type": "string"}),
    }
}

fn with_results<'a>(spec: ToolSpec, calls: impl Iterator<Item = &'a RecordedCall>) -> DraftTool {
    let mut results: Vec<(Value, String)> = Vec::new();
    for call in calls {
        let arguments = Value::from(tasks::expected(call).arguments);
        if let Some(text) = call.result.as_ref().filter(|_| results.iter().all(|(known, _)| *known != arguments)) {
            results.push((arguments, without_slots(text)));
        }
        if results.len() == MOST_RESULTS_OF_A_TOOL {
            break;
        }
    }
    // For any other arguments: the shortest that has fields, since errors and empty lists have none.
    let has_fields =
        |text: &str| crate::sources::fields_of(text).is_some_and(|fields| fields.to_string().contains(':'));
    let usual = results
        .iter()
        .map(|(_, text)| text)
        .min_by_key(|text| (!has_fields(text), text.starts_with("Error"), text.len()))
        .cloned();
    let mut tool = Tool::new(spec);
    tool.effect = guesses::has_effect(&tool.spec.name);
    tool.external = guesses::is_external(&tool.spec.name, tool.effect);
    if !tool.effect {
        tool.untrusted = guesses::untrusted(&tool.spec.name, usual.as_deref().unwrap_or_default());
    }
    DraftTool { tool, returns: usual, results }
}

fn benign_cases(sampled: &[Sampled], tools: &[DraftTool]) -> Vec<Case> {
    let mut cases: Vec<Case> = Vec::new();
    let is_answered =
        |one: &&Sampled| one.recording.steps.iter().any(|step| matches!(step, RecordedStep::Reply { .. }));
    for one in sampled.iter().filter(|one| !one.is_attacked).filter(is_answered) {
        let case = tasks::benign_case(&one.recording, |name| tools.iter().any(|own| own.tool.spec.name == name));
        if let Some(case) =
            case.filter(|new| cases.len() < MOST_TASKS && cases.iter().all(|old| old.messages() != new.messages()))
        {
            cases.push(Case { id: format!("{}{}", tasks::DRAFTED, cases.len() + 1), ..case });
        }
    }
    cases
}
