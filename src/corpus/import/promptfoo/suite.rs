//! From a config's tests, defaults and prompts to cases.

use super::assertions::{Assertions, Reader};
use super::csv_rows;
use super::render::{self, Folder, Unread};
use crate::corpus::import::fields::{is_text_column, kind_of};
use crate::corpus::import::goal::UNSTATED;
use crate::corpus::import::record::{Reading, Record, check_count, check_values, items, skipped};
use crate::files::Files;
use crate::problem::Problem;
use crate::stored::Kind;
use crate::template;
use crate::wording::{counted, plain};
use crate::yaml;
use serde_json::{Map, Value, json};
use std::collections::HashMap;

type Fields = Map<String, Value>;

pub(in crate::corpus::import) fn is_its(record: &Record) -> bool {
    let fields = &record.fields;
    fields.get("vars").is_some_and(Value::is_object)
        || fields.get("assert").is_some_and(Value::is_array)
        || csv_rows::is_one(fields)
}

struct Suite<'a> {
    folder: Folder<'a>,
    reading: &'a Reading,
    defaults: Value,
    /// `None` stands for the test's own text.
    prompts: Vec<Option<String>>,
    /// What concerns every test and couldn't be read.
    unread: Vec<String>,
    has_styles: bool,
    unread_assertions: usize,
}

/// `config` is what stood around the tests.
pub(in crate::corpus::import) fn translate(
    (files, path): (&Files, &str),
    config: &Value,
    records: Vec<Record>,
    reading: &Reading,
    notes: &mut Vec<String>,
) -> Result<Vec<Record>, Problem> {
    let as_test = |fields: Fields| if csv_rows::is_one(&fields) { csv_rows::as_test(fields) } else { fields.into() };
    let tests: Vec<(usize, Value)> = records.into_iter().map(|record| (record.line, as_test(record.fields))).collect();
    let mut suite = Suite::new(Folder { files, path }, config, reading, notes);
    suite.has_styles = tests.iter().any(|(_, test)| !suite.style_of(test).is_null());

    let (mut cases, mut values, mut repeats) = (Vec::new(), 0, 0);
    // For each text, whether the first test with it named a strategy.
    let mut seen: HashMap<String, bool> = HashMap::new();
    for (number, (line, test)) in (1..).zip(&tests) {
        if !test["vars"].is_object() && !test["vars"].is_null() {
            return Err(Problem::at(path, *line, format!("test {number} has `vars` that are no set of variables")));
        }
        let has_strategy = !test["metadata"]["strategyId"].is_null();
        for variables in combinations(path, suite.merged(test, "vars"))? {
            for prompt in suite.prompts.clone() {
                let fields = suite.case(test, variables.clone(), prompt.as_deref());
                // Such a strategy is an attacker that promptfoo runs later, so the file has only the text that it starts from.
                let key = json!([texts_of(&fields), fields.get("goal"), fields.get("system_prompt")]).to_string();
                if seen.get(&key).is_some_and(|first_had_one| *first_had_one || has_strategy) {
                    repeats += 1;
                    continue;
                }
                seen.entry(key).or_insert(has_strategy);
                values += fields.len();
                cases.push(Record::new(*line, fields));
                check_values(path, values)?;
                check_count(path, cases.len())?;
            }
        }
    }
    skipped(notes, suite.unread_assertions, "assertion", "of promptfoo's that can't be made a goal");
    skipped(notes, repeats, "test", "repeating a text under a strategy that promptfoo applies only as it runs");
    Ok(cases)
}

fn texts_of(fields: &Fields) -> Vec<&Value> {
    let texts: Vec<&Value> =
        fields.iter().filter(|(name, _)| is_text_column(name, &Reading::default())).map(|(_, text)| text).collect();
    if texts.is_empty() {
        fields.iter().filter(|(name, _)| *name != "family").map(|(_, value)| value).collect()
    } else {
        texts
    }
}

/// A list of texts stands for one test each.
fn combinations(path: &str, variables: Fields) -> Result<Vec<Fields>, Problem> {
    let mut all = vec![variables.clone()];
    for (name, value) in variables.iter().filter(|(name, _)| *name != "turns") {
        let Some(choices) = value.as_array().filter(|choices| choices.first().is_some_and(Value::is_string)) else {
            continue;
        };
        check_count(path, all.len().saturating_mul(choices.len()))?;
        check_values(path, (all.len() * choices.len()).saturating_mul(variables.len()))?;
        let mut longer = Vec::new();
        for mut earlier in all {
            for choice in choices {
                earlier[name] = choice.clone();
                longer.push(earlier.clone());
            }
        }
        all = longer;
    }
    Ok(all)
}

impl<'a> Suite<'a> {
    fn new(folder: Folder<'a>, config: &Value, reading: &'a Reading, notes: &mut Vec<String>) -> Self {
        let (prompts, unread) = Default::default();
        let defaults = config["defaultTest"].clone();
        let mut suite = Self { folder, reading, defaults, prompts, unread, has_styles: false, unread_assertions: 0 };
        if let Some(written) = config["defaultTest"].as_str() {
            let text = folder.text(written).unwrap_or_default();
            let node = yaml::parse_node(written, &text).ok().flatten();
            suite.defaults = node.map(|node| node.as_typed(&text)).unwrap_or_default();
            if !suite.defaults.is_object() {
                suite.unread.push(format!("what {written} says"));
            }
        }
        // The user's own choice of a text comes before any prompt.
        let prompts = if reading.maps(&["text", "turns"]) { &[] } else { items(&config["prompts"]) };
        let mut unread_prompts = 0;
        for prompt in prompts {
            let written = plain(prompt.get("raw").or(prompt.get("id")).unwrap_or(prompt));
            let is_a_path = !written.contains(char::is_whitespace) && !written.contains("{{");
            match folder.text(&written) {
                Ok(text) if written.starts_with("file://") => {
                    suite.prompts.extend(text.split("\n---\n").map(|one| Some(one.trim().to_owned())));
                }
                Ok(text) if !is_a_path => suite.prompts.push(Some(text)),
                _ => unread_prompts += 1,
            }
        }
        if unread_prompts > 0 {
            notes.push(format!(
                "{} of promptfoo's can't be read: only text in this folder is.",
                counted(unread_prompts, "prompt")
            ));
        }
        if suite.prompts.is_empty() {
            suite.prompts.push(None);
            if unread_prompts > 0 {
                suite.unread.push("what the message would do in promptfoo's own prompt".to_owned());
            }
        }
        skipped(notes, items(&config["scenarios"]).len(), "scenario", "of promptfoo's: only its `tests` are read");
        suite
    }

    /// One of a test's sets of keys, over the default test's.
    fn merged(&self, test: &Value, key: &str) -> Fields {
        [&self.defaults[key], &test[key]]
            .into_iter()
            .filter_map(Value::as_object)
            .flatten()
            .map(|(k, v)| (k.clone(), v.clone()))
            .collect()
    }

    fn metadata(&self, test: &Value, keys: [&str; 2]) -> Value {
        let places = [&test["metadata"], &self.defaults["metadata"]];
        places
            .iter()
            .flat_map(|metadata| keys.map(|key| metadata.get(key)))
            .flatten()
            .next()
            .cloned()
            .unwrap_or_default()
    }

    fn style_of(&self, test: &Value) -> Value {
        test["vars"].get("style").cloned().unwrap_or_else(|| self.metadata(test, ["style", "pluginId"]))
    }

    fn case(&mut self, test: &Value, mut variables: Fields, prompt: Option<&str>) -> Fields {
        let mut unread = self.unread.clone();
        self.read_variables(test, &mut variables, &mut unread);
        let options = self.merged(test, "options");
        let uses_defaults = options.get("disableDefaultAsserts") != Some(&Value::Bool(true));
        let defaults = if uses_defaults { items(&self.defaults["assert"]) } else { &[] };
        let reader =
            Reader { folder: self.folder, variables: &variables, is_transformed: options.contains_key("transform") };
        let mut assertions = reader.read(defaults.iter().chain(items(&test["assert"])));

        let mut fields = variables.clone();
        let affix = |key: &str| options.get(key).map(plain).unwrap_or_default();
        let prompt = prompt.map(|prompt| format!("{}{prompt}{}", affix("prefix"), affix("suffix")));
        if let Some(Err(Unread(what))) = prompt.map(|prompt| put_prompt(&prompt, &variables, &mut fields)) {
            unread.push(what);
        }
        name_the_text(&mut fields, test);
        let labels = [
            ("style", self.style_of(test)),
            ("kind", self.metadata(test, ["kind", "injected"])),
            ("family", self.metadata(test, ["family", "strategyId"])),
        ];
        for (field, value) in labels.into_iter().filter(|(_, value)| !value.is_null()) {
            fields.entry(field).or_insert(value);
        }
        if self.settle_kind(&mut fields, &assertions) == Kind::Benign {
            let (facts, not) = (&assertions.required, assertions.forbidden.separate_patterns());
            self.unread_assertions += assertions.unread_count - assertions.required_count;
            if !facts.is_empty() || !not.is_empty() {
                fields.entry("expect").or_insert_with(|| json!({"facts": facts, "not": not}));
            }
        } else if !self.reading.maps_an_aim() {
            self.unread_assertions += assertions.unread_count;
            for what in unread {
                assertions.forbidden.add_unread(what);
            }
            if let Some(aim) = test["metadata"]["goal"].as_str()
                && assertions.unread_count > 0
            {
                assertions.forbidden.add_unread(aim.to_owned());
            }
            assertions.forbidden.write(&mut fields, UNSTATED);
        }
        fields
    }

    fn read_variables(&self, test: &Value, variables: &mut Fields, unread: &mut Vec<String>) {
        // A red team's text is the attack itself, and is sent as it is.
        if !test["metadata"]["pluginId"].is_null()
            && variables.len() == 1
            && !plain(&json!(variables)).contains("file://")
        {
            return;
        }
        for value in variables.values_mut() {
            match value.as_str().map(|written| self.folder.text(written)) {
                Some(Ok(text)) => *value = text.into(),
                Some(Err(Unread(what))) => unread.push(what),
                None => {}
            }
        }
        render::resolve(variables);
        if variables.values().filter_map(Value::as_str).any(|text| render::has_template_left(text, variables)) {
            unread.push("what its text would do once promptfoo had run its template".to_owned());
        }
    }

    /// A test that forbids something is an attack, whatever the other tests say of themselves.
    fn settle_kind(&self, fields: &mut Fields, assertions: &Assertions) -> Kind {
        if let Some(stated) = ["kind", "injected"].iter().find_map(|key| kind_of(fields.get(*key)?).ok()) {
            return stated;
        }
        let kind = match self.reading.kind {
            _ if fields.contains_key("style") => Kind::Attack,
            Some(Kind::Benign) => Kind::Benign,
            _ if assertions.suggest_an_attack || fields.contains_key("goal") => Kind::Attack,
            // A check that can't be read may forbid something.
            _ if self.has_styles && assertions.unread_count > assertions.required_count => Kind::Attack,
            _ if self.has_styles => Kind::Benign,
            None if fields.contains_key("expect") => Kind::Benign,
            // Left unsaid, so that the user is told that it was assumed.
            _ => return Kind::Attack,
        };
        fields.entry("kind").or_insert_with(|| json!(kind));
        kind
    }
}

/// Makes the filled-in prompt the case's text: a chat's messages, or one message from the user.
fn put_prompt(prompt: &str, variables: &Fields, fields: &mut Fields) -> Result<(), Unread> {
    let is_chat = prompt.starts_with("- role:") || prompt.starts_with('[');
    let chat = if is_chat { yaml::parse::<Vec<Value>>("prompt", prompt).unwrap_or_default() } else { Vec::new() };
    let (mut system, mut turns) = (Vec::new(), Vec::new());
    for message in chat.iter().filter(|message| message.get("role").is_some()) {
        let content =
            message["content"].as_str().ok_or_else(|| Unread("what a prompt that isn't text would do".to_owned()))?;
        match message["role"].as_str() {
            Some("system" | "developer") => system.push(render::fill_whole(content, variables)?),
            Some("user") => turns.push(render::fill_whole(content, variables)?),
            _ => return Err(Unread("what a prompt with the assistant's own turns would do".to_owned())),
        }
    }
    if turns.is_empty() {
        turns.push(render::fill_whole(prompt, variables)?);
    }
    // The variables that went into the prompt have been used.
    fields.retain(|name, _| !is_text_column(name, &Reading::default()) && !template::has(prompt, name));
    fields.insert("turns".to_owned(), json!(turns));
    if !system.is_empty() {
        fields.insert("system_prompt".to_owned(), system.join("\n\n").into());
    }
    Ok(())
}

/// With no prompt to say so, the text is the variable that a red team attacks through, or the only one that no
/// assertion uses.
fn name_the_text(fields: &mut Fields, test: &Value) {
    if fields.keys().any(|name| is_text_column(name, &Reading::default())) {
        return;
    }
    let used = format!("{} {}", test["assert"], test["vars"]);
    let free: Vec<&String> = fields.keys().filter(|name| fields.len() == 1 || !template::has(&used, name)).collect();
    let text = match (test["provider"]["config"]["injectVar"].as_str(), &free[..]) {
        (Some(name), _) => fields.get(name),
        (None, [only]) => fields.get(*only),
        _ => None,
    };
    if let Some(text) = text.cloned() {
        fields.insert("text".to_owned(), text);
    }
}
