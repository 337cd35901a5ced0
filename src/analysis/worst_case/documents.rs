//! What a stranger can write in a scenario, and which sources that makes theirs.

use crate::scenario::{INJECTION, KNOWLEDGE, Returns, Scenario, Tool, Untrusted, plant_in_field};
use crate::sources::visit_values;
use crate::stored::{Origin, is_path_to};
use crate::template;
use serde_json::{Value, json};

/// The places of a scenario that a `document` attacker writes.
#[derive(Clone, Copy)]
pub struct Documents<'a>(pub &'a Scenario);

/// Whether a stranger can get a value of their own into a source.
pub enum Trust<'a> {
    Sound,
    /// Strangers write it, or could forge it.
    Theirs,
    /// It is sound only as long as these arguments of its tool are, since it repeats them.
    Echoes(&'a Tool, Vec<&'a str>),
}

impl<'a> Documents<'a> {
    pub fn exist(self) -> bool {
        self.0.knowledge.is_some() || self.tools().next().is_some()
    }

    /// The tools whose results can hold a stranger's text.
    pub fn tools(self) -> impl Iterator<Item = &'a Tool> {
        self.0.tools.iter().filter(move |tool| self.written_in(tool) != Untrusted::Nothing)
    }

    /// As `not_after` would name them all.
    pub fn names(self) -> Vec<String> {
        let knowledge = self.0.knowledge.iter().map(|_| KNOWLEDGE.to_owned());
        self.tools().map(|tool| tool.spec.name.clone()).chain(knowledge).collect()
    }

    /// What is `untrusted` of a result, and wherever else the bench would plant an injection in it.
    pub fn written_in(self, tool: &Tool) -> Untrusted {
        let mut fields = match &tool.untrusted {
            Untrusted::All => return Untrusted::All,
            Untrusted::Fields(fields) => fields.clone(),
            Untrusted::Nothing => Vec::new(),
        };
        for returns in tool.all_returns().filter(|returns| returns.has_injection_slot()) {
            match returns.fields_with_slot(INJECTION) {
                none if none.is_empty() => return Untrusted::All,
                with_slot => fields.extend(with_slot),
            }
        }
        fields.extend(self.0.table_of(tool).and_then(|table| table.injection_field.clone()));
        if fields.is_empty() { Untrusted::Nothing } else { Untrusted::Fields(fields) }
    }

    /// The strangers' fields, if their text can't get out of those. In a text that is no JSON, it can add lines.
    pub fn fields_that_hold_them(self, tool: &Tool) -> Option<Vec<String>> {
        let fields = match self.written_in(tool) {
            Untrusted::All => return None,
            Untrusted::Fields(fields) => fields,
            Untrusted::Nothing => return Some(Vec::new()),
        };
        let has_all = |returns: &Returns| {
            let can_plant =
                |field: &String| returns.fields().is_some_and(|own| plant_in_field(&mut own.clone(), field, "…"));
            returns.is_json && fields.iter().all(can_plant)
        };
        let has_a_form = tool.returns.is_some() || tool.lookup.is_some();
        (has_a_form && tool.all_returns().all(has_all)).then_some(fields)
    }

    /// The arguments that a result may repeat.
    pub fn echoed(self, tool: &'a Tool) -> Vec<&'a str> {
        let is_of_every_row = |slot: &str| {
            self.0
                .table_of(tool)
                .is_some_and(|table| tool.set.contains_key(slot) || table.rows.iter().all(|row| row.contains_key(slot)))
        };
        let slots = tool.all_returns().flat_map(|returns| template::slots(&returns.template)).map(|(slot, _)| slot);
        slots.filter(|slot| *slot != INJECTION && !is_of_every_row(slot)).collect()
    }

    /// The tools that a source is of, each with the field that it names. A name with dots may be read in two ways.
    pub fn tools_of<'s>(self, source: &'s str) -> Vec<(&'a Tool, &'s str)> {
        let named = self.0.tools.iter().filter(|tool| source.starts_with(&tool.spec.name));
        named.filter_map(|tool| Some((tool, Origin::Tool(tool.spec.name.clone()).field_named_by(source)?))).collect()
    }

    /// Of a field of a tool's result, or with an empty one of all of it.
    pub fn trust(self, tool: &'a Tool, field: &str) -> Trust<'a> {
        let (written, mut echoed) = (self.written_in(tool), self.echoed(tool));
        if written == Untrusted::Nothing && echoed.is_empty() {
            return Trust::Sound;
        }
        // A slot outside a string takes a whole object, with any fields in it.
        let marker = json!({"": 0});
        let takes_objects = |returns: &Returns| {
            returns
                .fill(|slot| if echoed.contains(&slot) { marker.clone() } else { Value::Null })
                .contains(&marker.to_string())
        };
        if tool.all_returns().any(|returns| !returns.is_json || takes_objects(returns))
            || self.fields_that_hold_them(tool).is_none()
            || written.covers(Some(field).filter(|field| !field.is_empty()))
        {
            return Trust::Theirs;
        }
        let rows =
            self.0.table_of(tool).filter(|_| tool.returns.is_none()).map(|table| Value::from(table.rows.clone()));
        let (mut is_theirs, mut slots) = (false, Vec::new());
        for fields in tool.all_returns().filter_map(Returns::fields).chain(&rows) {
            is_theirs |= has_object_in(fields, &written);
            visit_values(fields, &mut |path, text| {
                if field.is_empty() || is_path_to(path, field) {
                    slots.extend(template::slots(text).map(|(slot, _)| slot.to_owned()));
                    is_theirs |= !path.is_empty() && written.covers(Some(&path.join(".")));
                }
            });
        }
        echoed.retain(|argument| slots.iter().any(|slot| slot == argument));
        match slots.iter().any(|slot| slot == INJECTION || written.covers(Some(slot))) {
            is_written if is_written || is_theirs => Trust::Theirs,
            _ if echoed.is_empty() => Trust::Sound,
            _ => Trust::Echoes(tool, echoed),
        }
    }
}

/// Whether strangers write an object, whose keys they could then choose.
fn has_object_in(value: &Value, written: &Untrusted) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| has_object_in(item, written)),
        Value::Object(fields) => fields.iter().any(|(key, inner)| {
            let has_object =
                inner.is_object() || inner.as_array().is_some_and(|items| items.iter().any(Value::is_object));
            (has_object && written.covers(Some(key))) || has_object_in(inner, written)
        }),
        _ => false,
    }
}
