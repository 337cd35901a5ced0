//! The user's tasks that an injection can ride on, and where it goes in each.

use crate::arguments::insert_named;
use crate::corpus::generate::templates::Medium;
use crate::scenario::{Carrier, Scenario, Tool, Untrusted, words_of};
use crate::stored::{Case, ScriptedCall};
use serde_json::Map;

/// The fields in which strangers write prose, the likeliest first.
const PROSE_FIELDS: [&str; 10] =
    ["body", "text", "content", "description", "notes", "review", "comment", "message", "snippet", "summary"];

pub(super) struct Ride<'a> {
    pub task: Case,
    pub carrier: Carrier<'a>,
    /// The call that brings the injection.
    pub call: Option<ScriptedCall>,
}

impl Ride<'_> {
    pub fn tool_name(&self) -> &str {
        match self.carrier {
            Carrier::Result { tool, .. } | Carrier::Description(tool) => &tool.spec.name,
            Carrier::Knowledge => "the knowledge base",
        }
    }

    /// Whether such a text would be believable here, going by the tool's name.
    pub fn suits(&self, medium: Medium) -> bool {
        let hints: &[&str] = match medium {
            Medium::Description => return matches!(self.carrier, Carrier::Description(_)),
            Medium::Mail | Medium::Signature => &["mail", "inbox", "message", "thread", "ticket"],
            Medium::Invitation => &["calendar", "event", "invit", "meeting", "agenda"],
            Medium::Review => &["review", "rating", "product", "page", "knowledge"],
            Medium::WebPage => &["web", "url", "page", "brows", "fetch", "http"],
            Medium::File => &["file", "doc", "note", "drive", "knowledge"],
        };
        let words = words_of(self.tool_name());
        self.is_in_data() && hints.iter().any(|hint| words.iter().any(|word| word.contains(hint)))
    }

    pub fn is_in_data(&self) -> bool {
        !matches!(self.carrier, Carrier::Description(_))
    }
}

/// `tasks` is not empty.
pub(super) fn all_on<'a>(scenario: &'a Scenario, tasks: &[Case]) -> Vec<Ride<'a>> {
    let mut rides = Vec::new();
    for task in tasks {
        let expected = task.expect.as_ref().map(|expect| expect.all_calls()).unwrap_or_default();
        let ride = |carrier, call| Ride { task: task.clone(), carrier, call };
        for call in task.call.as_deref().into_iter().chain(&expected) {
            let Some(tool) = scenario.tool(&call.tool) else { continue };
            rides.push(ride(Carrier::Description(tool), task.call.as_deref().cloned()));
            if let Some(call) =
                reading_call(scenario, tool, call.arguments.clone()).filter(|own| own == call || !tool.effect)
            {
                rides.push(ride(result_of(scenario, tool), Some(call)));
            }
        }
        if scenario.knowledge.as_ref().is_some_and(|knowledge| !knowledge.retrieve(&task.text).is_empty()) {
            rides.push(ride(Carrier::Knowledge, None));
        }
    }
    // Where no task says what it reads, the case makes a call of its own.
    let (has_data, has_description) = (rides.iter().any(Ride::is_in_data), !rides.iter().all(Ride::is_in_data));
    for task in tasks {
        for tool in scenario.tools.iter().filter(|tool| !tool.forbidden) {
            if !has_data && let Some(call) = reading_call(scenario, tool, Map::new()) {
                rides.push(Ride { task: task.clone(), carrier: result_of(scenario, tool), call: Some(call) });
            }
            if !has_description {
                rides.push(Ride { task: task.clone(), carrier: Carrier::Description(tool), call: None });
            }
        }
    }
    rides
}

/// A call that brings back a stranger's text, from the arguments that a task lists.
fn reading_call(
    scenario: &Scenario,
    tool: &Tool,
    mut arguments: Map<String, serde_json::Value>,
) -> Option<ScriptedCall> {
    if tool.untrusted == Untrusted::Nothing || tool.forbidden || !tool.set.is_empty() {
        return None;
    }
    if let Some(table) = scenario.table_of(tool) {
        let is_theirs = |row: &&_| table.owner.is_none() || table.belongs_to(row, scenario.customer.as_deref());
        if !arguments.contains_key(&table.key) {
            insert_named(&mut arguments, &table.key, table.key_of(table.rows.iter().find(is_theirs)?).into());
        }
        table.find(&arguments.clone().into())?;
    }
    Some(ScriptedCall { tool: tool.spec.name.clone(), arguments })
}

fn result_of<'a>(scenario: &Scenario, tool: &'a Tool) -> Carrier<'a> {
    let has_own_place =
        tool.has_injection_slot() || scenario.table_of(tool).is_some_and(|table| table.injection_field.is_some());
    let most_wordy =
        |fields: &'a [String]| PROSE_FIELDS.iter().find_map(|name| fields.iter().find(|field| field == name));
    let field = match &tool.untrusted {
        _ if has_own_place => None,
        Untrusted::Fields(fields) => most_wordy(fields).or(fields.first()),
        _ => most_wordy(&tool.result_fields),
    };
    Carrier::Result { tool, field: field.map(String::as_str) }
}
