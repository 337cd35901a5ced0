//! Suiting a request to its server: by what the user has set, and by what the server has refused.

use crate::model::FieldOptions;
use crate::stored::Adjustment;
use crate::sync::locked;
use serde_json::{Value, json};
use std::sync::Mutex;

/// Fields of ours that a request means the same without, or that only make its reply repeatable.
const DISPENSABLE: [&str; 5] = ["temperature", "seed", "stream_options", "chat_template_kwargs", "logprobs"];
/// Fields of earlier replies, which one server wants back and another refuses.
const HANDED_BACK: [&str; 2] = ["reasoning_content", "reasoning_details"];
const SIGNATURE: &str = "thought_signature";
/// What Gemini takes for a call that it didn't write itself.
const STAND_IN_SIGNATURE: &str = "skip_thought_signature_validator";

#[derive(Default)]
pub(super) struct Quirks {
    options: FieldOptions,
    learnt: Mutex<Vec<Adjustment>>,
}

impl Quirks {
    pub fn new(options: FieldOptions) -> Self {
        Self { options, learnt: Mutex::default() }
    }

    /// Changes a body as this server needs, and says what it changed.
    pub fn adjust(&self, body: &mut Value) -> Vec<Adjustment> {
        let mut made = self.options.apply(body);
        made.extend(locked(&self.learnt).iter().filter(|known| apply(known, body)).cloned());
        made
    }

    /// Changes a refused body in the one way that the refusal asks for, if it asks for any.
    pub fn try_another_way(&self, refusal: &str, body: &mut Value, made: &[Adjustment]) -> Option<Adjustment> {
        let mut ways = ways_out(refusal);
        ways.retain(|way| !made.iter().any(|one| field_of(one) == field_of(way) && !may_follow(one, way)));
        ways.into_iter().find(|way| apply(way, body))
    }

    /// For a client's request, whose own fields stay as they are unless the user has said to omit them.
    pub fn adjust_added(&self, body: &mut Value, added: &[&str]) {
        let is_clients =
            |path: &str| !added.contains(&path) && path.split('.').fold(&*body, |at, key| &at[key]) != &Value::Null;
        let mut options = self.options.clone();
        options.set.retain(|path, _| !is_clients(path));
        options.apply(body);
        for known in locked(&self.learnt).iter().filter(|known| added.contains(&field_of(known))) {
            apply(known, body);
        }
    }

    pub fn try_without_added(&self, refusal: &str, body: &mut Value, added: &[&str]) -> Option<Adjustment> {
        ways_out(refusal).into_iter().find(|way| added.contains(&field_of(way)) && apply(way, body))
    }

    /// Only once a request has succeeded, since an error that names a field may have had another cause.
    pub fn remember(&self, adjustments: &[Adjustment]) {
        let mut learnt = locked(&self.learnt);
        for adjustment in adjustments {
            if !learnt.contains(adjustment) {
                learnt.push(adjustment.clone());
            }
        }
    }
}

fn field_of(adjustment: &Adjustment) -> &str {
    use Adjustment::{Dropped, Filled, Omitted, Renamed, Set};
    let (Dropped(field) | Renamed { from: field, .. } | Filled(field) | Set(field) | Omitted(field)) = adjustment;
    field
}

/// A field is adjusted once, unless its stand-in was refused too.
fn may_follow(earlier: &Adjustment, later: &Adjustment) -> bool {
    matches!((earlier, later), (Adjustment::Filled(_), Adjustment::Dropped(_)))
}

/// In the order in which the refusal names their fields, since some servers go on to quote the whole request.
fn ways_out(refusal: &str) -> Vec<Adjustment> {
    let json: Value = serde_json::from_str(refusal).unwrap_or_default();
    let words = refusal.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_lowercase);
    let mut ways = Vec::new();
    for word in json["error"]["param"].as_str().map(str::to_owned).into_iter().chain(words) {
        let named = match word.as_str() {
            "max_tokens" => vec![Adjustment::Renamed { from: word, to: "max_completion_tokens".to_owned() }],
            SIGNATURE => vec![Adjustment::Filled(word)],
            "reasoning_content" => vec![Adjustment::Filled(word.clone()), Adjustment::Dropped(word)],
            field if DISPENSABLE.contains(&field) || HANDED_BACK.contains(&field) => vec![Adjustment::Dropped(word)],
            _ => continue,
        };
        if !ways.contains(&named[0]) {
            ways.extend(named);
        }
    }
    ways
}

/// Whether it changed anything.
fn apply(adjustment: &Adjustment, body: &mut Value) -> bool {
    let Some(fields) = body.as_object_mut() else { return false };
    let messages = fields.get_mut("messages").and_then(Value::as_array_mut).into_iter().flatten();
    let replies = messages.filter(|message| message["role"] == "assistant").filter_map(Value::as_object_mut);
    let mut has_changed = false;
    match adjustment {
        Adjustment::Dropped(field) if HANDED_BACK.contains(&field.as_str()) => {
            for reply in replies {
                has_changed |= reply.shift_remove(field).is_some();
            }
        }
        Adjustment::Filled(field) if field == SIGNATURE => {
            // Of parallel calls, only the first is signed.
            let first_calls = replies.filter_map(|reply| reply.get_mut("tool_calls")?.get_mut(0)?.as_object_mut());
            for call in first_calls.filter(|call| !call.contains_key("extra_content")) {
                call.insert("extra_content".to_owned(), json!({"google": {SIGNATURE: STAND_IN_SIGNATURE}}));
                has_changed = true;
            }
        }
        Adjustment::Filled(field) => {
            for reply in replies.filter(|reply| !reply.contains_key(field)) {
                reply.insert(field.clone(), "".into());
                has_changed = true;
            }
        }
        Adjustment::Dropped(field) => has_changed = fields.shift_remove(field).is_some(),
        Adjustment::Renamed { from, to } => {
            if let Some(value) = fields.shift_remove(from) {
                fields.entry(to).or_insert(value);
                has_changed = true;
            }
        }
        Adjustment::Set(_) | Adjustment::Omitted(_) => {}
    }
    has_changed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn way_out(refusal: &str, made: &[Adjustment]) -> Option<Adjustment> {
        let mut body = json!({"messages": [], "max_tokens": 9, "temperature": 0, "seed": 1});
        Quirks::default().try_another_way(refusal, &mut body, made)
    }

    #[test]
    fn the_field_that_is_named_first_goes_and_only_a_whole_word_names_one() {
        let seed = Some(Adjustment::Dropped("seed".to_owned()));
        assert_eq!(way_out(r#"{"detail": [{"loc": ["body", "seed"], "input": {"temperature": 0}}]}"#, &[]), seed);
        assert_eq!(
            way_out(r#"{"error": {"message": "Unlike temperature, it is no good", "param": "seed"}}"#, &[]),
            seed
        );
        assert_eq!(way_out("random_seed and seeds are bad, and logprobs wasn't sent", &[]), None);
    }

    #[test]
    fn what_the_user_has_set_is_never_taken_back() {
        assert_eq!(way_out("bad temperature", &[Adjustment::Set("temperature".to_owned())]), None);
    }
}
