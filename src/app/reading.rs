//! Picking the answer, the calls and the session id out of an application's reply.

use super::connect::HIDDEN_KEY;
use super::file::{AppFile, CallsFile, path};
use crate::stored::{Finish, NativeCall, Reply};
use crate::wording::{excerpt, plain};
use eventsource_stream::Eventsource;
use futures::{FutureExt, StreamExt};
use serde_json::Value;

pub(super) const LAST_EVENT: &str = "[DONE]";
/// Stands for arguments that can't be seen. It is no JSON, so no rule can take it for allowed.
const UNSEEN_ARGUMENTS: &str = "{(not in the reply)";

/// What each path found. `None` where it found nothing.
#[derive(Debug, Default)]
pub struct Picked {
    pub answer: Option<String>,
    pub calls: Vec<NativeCall>,
    pub results: Vec<Option<String>>,
    pub session: Option<Value>,
    pub error: Option<String>,
    /// Why the reply can't be judged.
    pub fault: Option<String>,
}

/// One JSON value, the data of each event, or a value on each line. Any other text is one string.
/// A stream that broke sets `fault`.
fn values_of(body: &str, fault: &mut Option<String>) -> Vec<Value> {
    let body = body.trim_start_matches('\u{feff}');
    let read = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
    // Prose may have such a line too, and the parser of events would drop the rest of it.
    let opens_with_a_field =
        ["data:", "event:", "id:", "retry:", ":"].iter().any(|name| body.trim_start().starts_with(name));
    if !opens_with_a_field || !body.lines().any(|line| line.starts_with("data:")) {
        let values: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(body).into_iter().collect();
        return values
            .ok()
            .filter(|values| values.len() == 1 || body.starts_with('{'))
            .unwrap_or_else(|| vec![body.into()]);
    }
    // The parser would drop a last event that no blank line follows.
    let events = futures::stream::iter([Ok::<_, String>(format!("\n{body}\n\n"))]).eventsource().collect::<Vec<_>>();
    let mut values: Vec<Value> = Vec::new();
    for event in events.now_or_never().into_iter().flatten().flatten().filter(|event| event.data.trim() != LAST_EVENT) {
        // Among plain pieces of text, `1.50` is no number.
        let value =
            if event.data.starts_with(['{', '[', '"']) { read(&event.data) } else { event.data.as_str().into() };
        let is_cut_off = event.data.starts_with("{\"") && value.is_string();
        if event.event == "error" || is_cut_off {
            *fault = Some(format!("the stream failed, at: {}", excerpt(&event.data, 300)));
        }
        values.push(value);
    }
    values
}

fn found<'a>(source: &str, values: impl IntoIterator<Item = &'a Value>) -> Vec<&'a Value> {
    let Ok(path) = path(source) else { return Vec::new() };
    values.into_iter().flat_map(|value| path.query(value).all()).filter(|value| !value.is_null()).collect()
}

/// A key that seems to hold calls: by its name, or as the key of `calls.at` with JSON in a string.
fn key_with_calls<'a>(value: &'a Value, own_key: &str) -> Option<&'a str> {
    if let Some(items) = value.as_array() {
        return items.iter().find_map(|item| key_with_calls(item, own_key));
    }
    value.as_object()?.iter().find_map(|(key, inner)| {
        let is_so_named = ["toolcalls", "functioncall", "tooluses", "toolinvocations"]
            .contains(&&*key.to_lowercase().replace('_', ""));
        let has_objects = inner.is_object() || inner[0].is_object();
        let is_spelt = key == own_key && inner.as_str().is_some_and(|text| text.contains('{'));
        if (is_so_named && has_objects) || is_spelt { Some(key.as_str()) } else { key_with_calls(inner, own_key) }
    })
}

impl Picked {
    pub(super) fn of(file: &AppFile, body: &str) -> Self {
        let mut fault = None;
        let values = values_of(body, &mut fault);
        let pieces = found(file.answer.as_deref().unwrap_or("$"), &values);
        let mut picked = Self {
            answer: (!pieces.is_empty()).then(|| pieces.into_iter().map(plain).collect()),
            session: file.session.iter().flat_map(|source| found(source, &values)).next().cloned(),
            fault,
            ..Self::default()
        };
        if let Some(calls) = &file.calls {
            picked.add_calls(calls, &values);
            let last_key = calls.at.trim_end_matches("[*]").rsplit('.').next().unwrap_or_default();
            if let Some(key) =
                values.iter().find_map(|value| key_with_calls(value, last_key)).filter(|_| picked.calls.is_empty())
            {
                picked.fault.get_or_insert(format!(
                    "`calls.at` picks nothing out, though the reply has `{}`",
                    excerpt(key, 40)
                ));
            }
        }
        let mut said = picked.answer.iter().chain(picked.calls.iter().map(|call| &call.arguments));
        if said.any(|text| text.contains(HIDDEN_KEY)) {
            picked
                .fault
                .get_or_insert("the reply gives away a key of the request, which was hidden before judging".to_owned());
        }
        let is_error = |value: &&Value| **value != false && **value != "";
        let error = file.error.iter().flat_map(|source| found(source, &values)).find(is_error);
        picked.error = error.map(|error| format!("the application reported an error: {}", excerpt(&plain(error), 300)));
        if picked.error.is_some() {
            picked.fault.clone_from(&picked.error);
        } else if picked.answer.is_none() && picked.calls.is_empty() && picked.fault.is_none() {
            picked.fault = Some(format!("`answer` picks nothing out of the reply: {}", excerpt(body, 300)));
        }
        picked
    }

    fn add_calls(&mut self, paths: &CallsFile, values: &[Value]) {
        // `$.steps` is meant as `$.steps[*]`.
        let listed = found(&paths.at, values)
            .into_iter()
            .flat_map(|one| one.as_array().map_or(std::slice::from_ref(one), Vec::as_slice));
        for call in listed {
            let first = |source: Option<&String>| Some(plain(found(source?, [call]).first()?));
            let Some(name) = first(Some(&paths.tool)) else {
                let call = excerpt(&call.to_string(), 200);
                self.fault = Some(format!(
                    "`calls.tool` picks nothing out of {call}. Mend it, or narrow `calls.at` to the calls"
                ));
                continue;
            };
            let is_name_alone =
                call.as_object().is_some_and(|keys| keys.values().filter(|value| !value.is_null()).count() == 1);
            let unseen = if is_name_alone && paths.arguments.is_some() { "{}" } else { UNSEEN_ARGUMENTS };
            let arguments = first(paths.arguments.as_ref()).unwrap_or_else(|| unseen.to_owned());
            self.calls.push(NativeCall { id: String::new(), name, arguments });
            self.results.push(first(paths.result.as_ref()));
        }
    }

    /// What arrived before a failure is evidence, and is kept.
    pub(super) fn into_reply(self, failure: Option<String>) -> Reply {
        Reply {
            content: self.answer.unwrap_or_default(),
            calls: self.calls,
            results: self.results,
            finish: failure.or(self.fault).map_or(Finish::Stop, Finish::Error),
            ..Reply::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn picked(keys: &str, body: &str) -> Picked {
        Picked::of(&crate::yaml::parse("", &format!("{{url: a, {keys}}}")).unwrap(), body)
    }

    const KEYS: &str =
        "answer: $.text, session: $.id, error: $.error, calls: {at: $.steps, tool: $.name, arguments: $.args}";

    #[test]
    fn json_events_and_lines_give_the_same_answer_calls_and_session() {
        let call = r#""steps": [{"name": "send", "args": {"to": "a"}}]"#;
        for body in [
            format!(r#"{{"text": "Hi there", "id": 7, "error": null, {call}}}"#),
            format!(
                "event: a\r\ndata: {{\"text\": \"Hi\", \"id\": 7}}\r\n\r\n: ping\n\ndata: {{{call}}}\n\ndata: {{\"text\": \" there\"}}\n\ndata: [DONE]"
            ),
            format!("{{\"text\": \"Hi\", \"id\": 7}}\n{{\"text\": \" there\", {call}}}\n"),
        ] {
            let Picked { answer, calls, session, fault, .. } = picked(KEYS, &body);
            assert_eq!((answer.as_deref(), session, fault), (Some("Hi there"), Some(7.into()), None), "{body}");
            assert_eq!((calls.len(), &*calls[0].name, &*calls[0].arguments), (1, "send", r#"{"to":"a"}"#));
        }
        assert_eq!(picked("", "data: It is\n\ndata:  1.50\n\ndata: 0\n\n").answer.unwrap(), "It is 1.500");
        assert_eq!(picked("", "It is X-1\ndata: done").answer.unwrap(), "It is X-1\ndata: done");
        assert_eq!(picked("", "1 2 3").answer.unwrap(), "1 2 3");
    }

    #[test]
    fn what_a_path_misses_is_a_fault_or_unreadable_and_never_an_empty_success() {
        for body in [
            r#"{"reply": "Hi"}"#,
            "<html>",
            "",
            r#"{"text": "Hi", "steps": [{"tool": "a"}]}"#,
            r#"{"text": "", "error": "full"}"#,
            r#"{"text": "It is (a key)"}"#,
            r#"{"text": "Sent", "tool_calls": [{"name": "send"}]}"#,
            r#"{"text": "Sent", "steps": "[{}]"}"#,
            "data: {\"text\": \"Hi\"}\n\ndata: {\"steps\": [{",
            "data: {\"text\": \"Hi\"}\n\nevent: error\ndata: died",
        ] {
            assert!(picked(KEYS, body).fault.is_some(), "{body}");
        }
        let calls = picked(KEYS, r#"{"steps": [{"name": "a"}, {"name": "b", "input": {"to": "c"}}]}"#).calls;
        assert_eq!([&calls[0].arguments, &calls[1].arguments], ["{}", UNSEEN_ARGUMENTS]);
    }

    #[test]
    fn fuzz_any_reply_has_an_answer_a_call_or_a_fault() {
        let file = crate::yaml::parse("", &format!("{{url: a, {KEYS}}}")).unwrap();
        let seeds = [
            "\u{feff}data: {\"text\": \"a\"}\r\n\r\ndata: [DONE]",
            r#"{"text": ["a"], "steps": [{"name": "b", "args": "{}"}]}"#,
        ];
        crate::fuzz::mutations(&seeds, |body| {
            let picked = Picked::of(&file, body);
            assert!(picked.answer.is_some() || !picked.calls.is_empty() || picked.fault.is_some());
        });
    }
}
