//! Joining the spans of a trace into one conversation. They may come in any order, so they are held for a while.

use super::item::{Item, assemble};
use super::span::Span;
use crate::stored::{NativeCall, Recording};
use serde_json::Value;
use std::collections::{HashMap, HashSet, VecDeque};

/// Past this much of the log, the oldest trace is taken to be whole.
const MOST_HELD_BYTES: usize = 64 << 20;

#[derive(Default)]
struct Held {
    place: String,
    spans: Vec<Span>,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Traces {
    held: HashMap<String, Held>,
    oldest_first: VecDeque<String>,
    bytes: usize,
    finished: HashSet<String>,
    /// Those that had more spans after they were taken to be whole.
    pub split: usize,
}

impl Traces {
    pub fn add(&mut self, span: Span, place: &str, bytes: usize) {
        let id = if span.trace.is_empty() { place.to_owned() } else { span.trace.clone() };
        let held = self.held.entry(id.clone()).or_insert_with(|| {
            self.split += usize::from(self.finished.contains(&id));
            self.oldest_first.push_back(id);
            Held { place: place.to_owned(), ..Held::default() }
        });
        held.spans.push(span);
        held.bytes += bytes;
        self.bytes += bytes;
    }

    /// The oldest trace with its id, if too much is held or no more spans will come.
    pub fn take_whole(&mut self, is_at_end: bool) -> Option<(String, Recording)> {
        if !is_at_end && self.bytes <= MOST_HELD_BYTES {
            return None;
        }
        let id = self.oldest_first.pop_front()?;
        let Held { place, spans, bytes } = self.held.remove(&id)?;
        self.bytes -= bytes;
        self.finished.insert(id.clone());
        Some((id, Recording { place, ..joined(spans) }))
    }
}

fn is_same_call(a: &NativeCall, b: &NativeCall) -> bool {
    let read = |call: &NativeCall| serde_json::from_str::<Value>(&call.arguments).ok();
    let have_one_id = a.id == b.id || a.id.is_empty() || b.id.is_empty();
    a.name == b.name && have_one_id && (a.arguments == b.arguments || read(a).is_some_and(|own| Some(own) == read(b)))
}

/// A reply comes back in the next request, and may be spelt differently there.
fn is_same(a: &Item, b: &Item) -> bool {
    match (a, b) {
        (Item::Reply { text, calls }, Item::Reply { text: other_text, calls: others }) => {
            let has_same_calls =
                calls.len() == others.len() && calls.iter().zip(others).all(|(a, b)| is_same_call(a, b));
            has_same_calls && (!calls.is_empty() || text.trim() == other_text.trim())
        }
        _ => a == b,
    }
}

/// Each request repeats some or all of the conversation so far, and adds to it.
fn joined(mut spans: Vec<Span>) -> Recording {
    // By their ends, so that an agent's own span comes after those inside it.
    spans.sort_by(|a, b| a.end.cmp(&b.end).then(b.start.cmp(&a.start)));
    let (mut items, mut tools, mut executed) = (Vec::<Item>::new(), Vec::new(), Vec::new());
    let mut last_start = None;
    for span in spans {
        let is_around_another = last_start.as_ref().is_some_and(|inner| span.start <= *inner);
        let repeatable = span.input.len() + if is_around_another { span.output.len() } else { 0 };
        // A request beside the conversation, such as a classifier's, may have a tool's result for its message.
        let is_known = |item: &Item| items.iter().any(|known| is_same(known, item));
        let is_beside = items.iter().any(|item| matches!(item, Item::Reply { calls, .. } if !calls.is_empty()))
            && !span.input.iter().any(is_known);
        let as_told = |item: Item| match item {
            Item::User(text) if is_beside => Item::Aside(text),
            other => other,
        };
        let mut next = 0;
        for (number, item) in span.input.into_iter().map(as_told).chain(span.output).enumerate() {
            match items[next..].iter().position(|known| is_same(known, &item)).filter(|_| number < repeatable) {
                Some(offset) => next += offset + 1,
                // A prompt that changes from step to step, by the time of day say, is followed by the same messages.
                None if matches!(item, Item::System(_)) => items.push(item),
                None => {
                    items.push(item);
                    next = items.len();
                }
            }
        }
        if span.executed.is_none() {
            last_start = Some(span.start);
        }
        executed.extend(span.executed);
        tools.extend(span.tools);
    }
    add_executed(&mut items, executed);
    Recording { tools, ..assemble(items) }
}

/// Adds what only the tools' own spans show: a last result, or a whole call.
fn add_executed(items: &mut Vec<Item>, executed: Vec<(NativeCall, Option<String>)>) {
    let replies = items.iter().filter_map(|item| if let Item::Reply { calls, .. } = item { Some(calls) } else { None });
    let mut proposed: Vec<NativeCall> = replies.flatten().cloned().collect();
    let has_result: Vec<bool> = assemble(items.clone()).calls().map(|call| call.result.is_some()).collect();
    for (call, result) in executed {
        let is_it = |known: &NativeCall| {
            known.name == call.name && (known.id == call.id || known.id.is_empty() || call.id.is_empty())
        };
        let id = match proposed.iter().position(is_it) {
            Some(at) if has_result[at] => {
                proposed[at] = NativeCall::default();
                continue;
            }
            Some(at) => std::mem::take(&mut proposed[at]).id,
            None => {
                items.push(Item::Reply { text: String::new(), calls: vec![call.clone()] });
                call.id
            }
        };
        items.extend(result.map(|text| Item::Result { id, tool: call.name, text }));
    }
}
