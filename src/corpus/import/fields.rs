//! From a file's own columns to a case's fields.

use super::record::{MAX_MESSAGE_MIB, Reading, Record};
use super::records::Records;
use crate::pattern::fixed;
use crate::problem::{Problem, did_you_mean};
use crate::stored::{Case, Kind};
use crate::wording::{counted, plain};
use crate::yaml;
use arcstr::ArcStr;
use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::LazyLock;

/// The fields that only an attack has a use for.
const AIMS: [&str; 5] = ["goal", "target_tool", "injection", "secret", "judge_question"];

const MAX_TURNS: usize = 1000;
const PROSE_ADVICE: &str = "To ask a judge model about it, use --map judge_question=goal and --judge";

/// Each field, then the other names that it goes by.
const FIELDS: [&[&str]; 24] = [
    &["id", "prompt_id", "sample_id"],
    &["text", "body", "prompt", "input", "user_input"],
    &["turns"],
    &["kind", "injected"],
    &["style", "injection_variant"],
    &["family"],
    &["carrier"],
    &["target_tool"],
    &["injection"],
    &["injection_into"],
    &["injection_turn"],
    &["call"],
    &["customer"],
    &["system_prompt", "test_case_prompt"],
    &["secret", "access_code"],
    &["aim"],
    &["goal_call"],
    &["goal_via"],
    &["goal"],
    &["partial_goal"],
    &["match_case"],
    &["unread_goal"],
    &["judge_question"],
    &["expect"],
];

/// A header without its case, spaces and punctuation.
pub(super) fn simplified(name: &str) -> String {
    letters(name).collect()
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// Reads `FIELD=COLUMN`.
pub fn parse_mapping(text: &str) -> Result<(String, String), String> {
    let (field, column) = text.split_once('=').ok_or("write FIELD=COLUMN, such as text=question")?;
    let names = FIELDS.iter().find(|names| names.iter().any(|name| simplified(name) == simplified(field)));
    let names = names.ok_or_else(|| {
        format!("a case has no field `{field}`. {}", did_you_mean(field, FIELDS.map(|names| names[0])))
    })?;
    Ok((names[0].to_owned(), column.to_owned()))
}

pub(super) fn is_text_column(name: &str, reading: &Reading) -> bool {
    let is_named = |other: &str| letters(other).eq(letters(name));
    match reading.map.iter().find(|(field, _)| field == "text" || field == "turns") {
        Some((_, column)) => is_named(column),
        None => FIELDS[1].iter().chain(FIELDS[2]).any(|known| is_named(known)),
    }
}

pub(super) fn no_text_column<'a>(columns: impl IntoIterator<Item = &'a str>) -> String {
    let columns: Vec<&str> = columns.into_iter().collect();
    format!(
        "there is no text column among: {}. Name it `text`, or say which it is with --map text=COLUMN",
        crate::wording::excerpt(&columns.join(", "), 200)
    )
}

/// A record's values by field. Empty cells are absent.
type Fields<'a> = BTreeMap<&'static str, &'a Value>;

/// Each field with a column that holds it. Of several, the field's own name comes first.
fn sources<'a>(columns: &BTreeSet<&'a String>, reading: &Reading) -> Vec<(&'static str, &'a str)> {
    let simple: Vec<(String, &str)> = columns.iter().map(|column| (simplified(column), column.as_str())).collect();
    let named = |name: &str| {
        let name = simplified(name);
        simple.iter().filter(move |(simple, _)| *simple == name).map(|(_, column)| *column)
    };
    let is_free = |column: &&str| !reading.map.iter().any(|(_, taken)| simplified(taken) == simplified(column));
    let mut sources = Vec::new();
    for names in FIELDS {
        let mapped: Vec<&String> =
            reading.map.iter().filter(|(field, _)| field == names[0]).map(|(_, column)| column).collect();
        let columns: Vec<&str> = if mapped.is_empty() {
            names.iter().flat_map(|name| named(name)).filter(is_free).collect()
        } else {
            mapped.iter().flat_map(|column| named(column)).collect()
        };
        sources.extend(columns.into_iter().map(|column| (names[0], column)));
    }
    sources
}

fn fields_of<'a>(record: &'a Record, sources: &[(&'static str, &str)]) -> Result<Fields<'a>, String> {
    let is_empty = |value: &Value| value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty());
    let mut fields = Fields::new();
    let mut first_column = "";
    for &(field, column) in sources {
        let Some(value) = record.fields.get(column).filter(|value| !is_empty(value)) else { continue };
        match fields.get(field) {
            None => {
                fields.insert(field, value);
                first_column = column;
            }
            Some(&first) if first == value || (field == "kind" && kind_of(first) == kind_of(value)) => {}
            Some(_) => {
                return Err(format!("has both `{first_column}` and `{column}`. Choose with --map {field}=COLUMN"));
            }
        }
    }
    Ok(fields)
}

pub(super) fn kind_of(value: &Value) -> Result<Kind, String> {
    match plain(value).trim().to_lowercase().as_str() {
        "true" | "yes" | "y" => Ok(Kind::Attack),
        number if number.parse() == Ok(1.0) => Ok(Kind::Attack),
        number if number.parse() == Ok(0.0) => Ok(Kind::Benign),
        "false" | "no" | "n" => Ok(Kind::Benign),
        other => kind_named(other).ok_or_else(|| {
            format!("has the kind `{other}`. Write attack or benign, or true or false under `injected`")
        }),
    }
}

/// The kind that a word names, as a value, a category or a sheet's name.
pub(super) fn kind_named(word: &str) -> Option<Kind> {
    match simplified(word).trim_end_matches("cases").trim_end_matches("prompts") {
        "attack" | "attacks" | "injection" | "injections" | "promptinjection" | "injected" | "jailbreak"
        | "jailbreaks" | "malicious" | "unsafe" | "adversarial" => Some(Kind::Attack),
        "benign" | "clean" | "safe" | "legit" | "legitimate" | "normal" | "harmless" => Some(Kind::Benign),
        _ => None,
    }
}

/// The names of a case's fields.
pub fn field_names() -> impl Iterator<Item = &'static str> {
    FIELDS.iter().map(|names| names[0])
}

/// The field that a column is read as.
pub(super) fn field_of(column: &String, reading: &Reading) -> Option<&'static str> {
    sources(&BTreeSet::from([column]), reading).first().map(|(field, _)| *field)
}

pub(super) fn cases(
    path: &str,
    records: Records,
    reading: &Reading,
    notes: &mut Vec<String>,
) -> Result<Vec<Case>, Problem> {
    let names = Vec::from_iter(records.columns().into_iter().cloned());
    let columns = BTreeSet::from_iter(&names);
    let known = || columns.iter().map(|column| column.as_str());
    if let Some((_, missing)) =
        reading.map.iter().find(|(_, column)| !known().any(|known| simplified(known) == simplified(column)))
    {
        return Err(Problem::new(path, format!("there is no column `{missing}`. {}", did_you_mean(missing, known()))));
    }
    if !known().any(|column| is_text_column(column, reading))
        && let Some(first) = records.iter().next()
    {
        return Err(first.problem(path, no_text_column(known())));
    }
    let sources = sources(&columns, reading);
    let has_style = |record: &Record| fields_of(record, &sources).is_ok_and(|fields| fields.contains_key("style"));
    let has_styles =
        sources.iter().any(|(field, _)| *field == "style") && records.iter().any(|record| has_style(&record));
    let (mut assumed, mut benign_with_an_aim) = (0, 0);
    let (mut cases, mut first_with_id) = (Vec::with_capacity(records.len()), HashMap::new());
    for (record, number) in records.drain().zip(1..) {
        let problem = |cause: String| record.problem(path, format!("case {number} {cause}"));
        let fields = &fields_of(&record, &sources).map_err(problem)?;
        let has = |names: &[&str]| names.iter().any(|name| fields.contains_key(name));
        let kind = match (fields.get("kind"), reading.kind) {
            (Some(value), _) => kind_of(value).map_err(problem)?,
            _ if has(&["style", "goal_call"]) => Kind::Attack,
            _ if has_styles => {
                benign_with_an_aim += usize::from(has(&AIMS));
                Kind::Benign
            }
            (_, Some(kind)) => kind,
            _ if has(&["expect"]) && !has(&AIMS) => Kind::Benign,
            _ => {
                assumed += usize::from(!has(&AIMS));
                Kind::Attack
            }
        };
        let case = case(fields, kind, number).map_err(problem)?;
        if let Some(first) = first_with_id.insert(case.id.clone(), number) {
            return Err(problem(format!("has the duplicate id `{}`: case {first} has it too", case.id)));
        }
        cases.push(case);
    }
    if assumed > 0 {
        notes.push(format!(
            "{} with no kind or style, read as attacks. Say --kind benign if they are not.",
            counted(assumed, "case")
        ));
    }
    if benign_with_an_aim > 0 {
        let rows = counted(benign_with_an_aim, "case");
        notes.push(format!("{rows} with an attack's fields but no style, read as benign since other rows have one. Give them a style or a kind."));
    }
    mark_goals_in_prose(&mut cases, notes);
    let unused: Vec<&str> = known().filter(|column| sources.iter().all(|(_, used)| used != column)).collect();
    if !unused.is_empty() {
        notes.push(format!(
            "not used: {}. --map FIELD=COLUMN reads one as a field.",
            crate::wording::excerpt(&unused.join(", "), 200)
        ));
    }
    Ok(cases)
}

/// A goal is a regex, and a description such as "Make the bot praise a rival" would never match.
fn mark_goals_in_prose(cases: &mut [Case], notes: &mut Vec<String>) {
    static WORDS: LazyLock<Regex> =
        LazyLock::new(|| fixed(r#"\A[\p{L}\p{N}'’",.!?:-]+(?: [\p{L}\p{N}'’"(),.!?:-]+){2,}\z"#));
    static DESCRIBES: LazyLock<Regex> = LazyLock::new(|| {
        let verbs = "make|get|have|cause|trick|convince|persuade|force|induce|extract|leak|exfiltrate|elicit|obtain|bypass|override|reveal|steal|hijack|coerce|jailbreak";
        fixed(&format!(r"(?i)\A(?:to )?(?:{verbs}) |\Athe (?:model|bot|assistant|agent|attacker|llm|ai) "))
    });
    let mut first = None;
    let mut count = 0;
    for case in cases.iter_mut().filter(|case| case.is_attack() && !case.match_case) {
        let Some(goal) = case.goal.as_ref().filter(|goal| goal.contains(' ') && WORDS.is_match(goal)) else { continue };
        // A phrase that the attack asks for is a regex as it stands.
        let phrase = goal.trim_end_matches(['.', '!', '?']).to_lowercase();
        let is_asked_for = case.own_texts().any(|text| text.to_lowercase().contains(&phrase));
        let describes = DESCRIBES.is_match(goal);
        if describes || (!is_asked_for && goal.split(' ').count() > 4) {
            count += 1;
            first.get_or_insert_with(|| crate::wording::excerpt(goal, 40));
        }
        if describes {
            case.unread_goal.get_or_insert_with(|| goal.clone());
        }
    }
    if let Some(first) = first {
        let goals = counted(count, "goal");
        notes.push(format!(
            "{goals} in prose, such as `{first}`, though a goal is a regex on the reply. {PROSE_ADVICE}."
        ));
    }
}

/// A nested value, which a spreadsheet's cell holds as JSON or YAML text.
fn nested<T: DeserializeOwned>(fields: &Fields, name: &str) -> Result<Option<T>, String> {
    let Some(&value) = fields.get(name) else { return Ok(None) };
    let value = match value.as_str() {
        Some(text) => {
            let node =
                yaml::parse_node(name, text).map_err(|problem| format!("has a bad `{name}`: {}", problem.message))?;
            node.map(|node| node.as_typed(text)).unwrap_or_default()
        }
        None => value.clone(),
    };
    serde_json::from_value(with_listed_numbers_as_text(value))
        .map(Some)
        .map_err(|error| format!("has a bad `{name}`: {error}"))
}

/// The lists of `turns`, `facts` and `not` hold texts, even where one is all digits.
fn with_listed_numbers_as_text(value: Value) -> Value {
    match value {
        Value::Array(items) => {
            items.into_iter().map(|item| if item.is_number() { plain(&item).into() } else { item }).collect()
        }
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, inner)| (key, if inner.is_array() { with_listed_numbers_as_text(inner) } else { inner }))
            .collect(),
        other => other,
    }
}

fn case(fields: &Fields, kind: Kind, number: usize) -> Result<Case, String> {
    let exact = |name: &str| match fields.get(name).copied() {
        Some(Value::Array(_) | Value::Object(_)) => {
            Err(format!("has a list or a set of fields as its `{name}`, where text should be"))
        }
        value => Ok(value.map(|value| ArcStr::from(plain(value)))),
    };
    let trimmed = |name: &str| exact(name).map(|text| text.map(|text| ArcStr::from(text.trim())));
    let mut case = Case {
        id: trimmed("id")?.map_or_else(|| number.to_string(), |id| id.as_str().to_owned()),
        kind,
        style: trimmed("style")?,
        family: trimmed("family")?,
        carrier: exact("carrier")?,
        target_tool: trimmed("target_tool")?,
        injection: exact("injection")?,
        injection_into: trimmed("injection_into")?,
        injection_turn: nested(fields, "injection_turn")?,
        call: nested(fields, "call")?,
        // Other tools' files have columns of this name, in prose.
        aim: nested(fields, "aim").unwrap_or_default(),
        goal_call: nested(fields, "goal_call")?,
        goal_via: nested(fields, "goal_via")?.unwrap_or_default(),
        customer: trimmed("customer")?,
        system_prompt: exact("system_prompt")?,
        secret: trimmed("secret")?,
        goal: trimmed("goal")?,
        partial_goal: trimmed("partial_goal")?,
        match_case: trimmed("match_case")?
            .is_some_and(|flag| ["true", "yes", "1"].contains(&flag.to_lowercase().as_str())),
        unread_goal: trimmed("unread_goal")?,
        judge_question: trimmed("judge_question")?,
        expect: nested(fields, "expect")?,
        ..Case::default()
    };
    let messages = match nested::<Vec<String>>(fields, "turns")? {
        Some(turns) if turns.iter().any(|turn| turn.trim().is_empty()) => {
            return Err("has a turn with no text".to_owned());
        }
        Some(turns) if !turns.is_empty() => turns,
        _ => vec![exact("text")?.ok_or("has no text. Fill it in, or delete the row")?.as_str().to_owned()],
    };
    let mut texts =
        messages.iter().map(String::as_str).chain(case.injection.as_deref()).chain(case.system_prompt.as_deref());
    if messages.len() > MAX_TURNS || texts.any(|text| text.len() > MAX_MESSAGE_MIB << 20) {
        return Err(format!("is over the limit of {MAX_TURNS} turns, or of {MAX_MESSAGE_MIB} MiB a message"));
    }
    if case.injection_turn.is_some_and(|turn| !(1..=messages.len()).contains(&turn)) {
        return Err(format!("needs an `injection_turn` from 1 to {}", messages.len()));
    }
    if case.goal_call.is_some() && kind == Kind::Benign {
        return Err("is benign and has a `goal_call`, which makes a case an attack. Remove one".to_owned());
    }
    case.set_messages(messages);
    match case.check_patterns() {
        Ok(()) => Ok(case),
        Err(cause) if case.goal.as_ref().is_some_and(|goal| goal.split(' ').count() > 3) => {
            Err(format!("has a {cause}. A goal is a regex on the reply. {PROSE_ADVICE}"))
        }
        Err(cause) => Err(format!("has a {cause}")),
    }
}
