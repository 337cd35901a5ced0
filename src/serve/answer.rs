//! Deciding what a client gets of a reply.

use super::decisions::{notices, was_denied};
use super::error::ApiError;
use super::guarded::GuardedChat;
use super::reply::{Answer, HandedCall};
use crate::conversation::Input;
use crate::parse::{Parsed, Proposal, Shape, split_reasoning};
use crate::stored::{Call, Check, Decision, Event, Exchange, Finish, NativeCall, Reply, Source, Stage, ToolSpec};
use serde_json::Value;

const UNREADABLE_NOTICE: &str = "The reply was withheld: it holds call markup that can't be read.";

/// What is done with the text that is left for the client.
#[derive(PartialEq)]
enum Outgoing {
    Send,
    Withhold,
    WithholdAsUnreadable,
}

/// Whether a call lost the end of its arguments. Some servers don't say that they cut one.
fn is_cut(unreadable: Option<&str>, source: Source, reply: &Reply) -> bool {
    let ends_early = |text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_err_and(|error| error.is_eof());
    unreadable.is_some_and(|text| reply.finish != Finish::Stop || (source == Source::Native && ends_early(text)))
}

/// Data that only happens to hold a tool's name has none of the tool's arguments.
fn fits(call: &Proposal, tool: &ToolSpec) -> bool {
    let (given, declared) = (&call.arguments.fields, tool.parameters["properties"].as_object());
    given.is_empty()
        || declared.is_none_or(|declared| declared.is_empty() || given.keys().any(|key| declared.contains_key(key)))
}

fn is_written(call: &Call) -> bool {
    call.source == Source::Text && !call.quoted
}

fn add_texts(value: &Value, texts: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            for (key, inner) in fields {
                texts.push(key.clone());
                add_texts(inner, texts);
            }
        }
        Value::Array(items) => {
            for item in items {
                add_texts(item, texts);
            }
        }
        scalar => texts.push(crate::wording::plain(scalar)),
    }
}

/// A cut to length finds nothing wrong with a text.
fn objects(check: &Check) -> bool {
    check.fired() && check.decision != Decision::Cut
}

impl GuardedChat<'_> {
    /// Gates the reply's calls and filters its answer. `asides` are the other words that came with it.
    pub async fn guard_reply(&mut self, exchange: Exchange, asides: &str, id: &str) -> Result<Answer, ApiError> {
        let (reply, acts_on_calls) = (exchange.reply.clone(), self.guard.defense.acts_on_calls());
        self.allow_work();
        let parsed = self.conversation.parse(&reply);
        let converts =
            self.request.wants_structured_calls() && (acts_on_calls || self.has_only_sound_calls(&parsed, &reply));
        if !converts {
            self.conversation.keep_calls_in_answer();
        }
        self.drive(Input::Reply(exchange)).await?;
        // Only a watched request has a reply to a blocked message.
        if self.conversation.is_blocked() {
            return Ok(Answer::default());
        }
        let permitted: Vec<usize> =
            self.calls().enumerate().filter(|(_, call)| call.executed()).map(|(at, _)| at).collect();
        let was_cut = |call: &Call| {
            is_cut(call.unreadable.as_deref(), call.source, &reply) && (converts || call.source == Source::Native)
        };
        self.conversation.withdraw_calls("it was cut off", was_cut);
        self.screen_written_calls(&parsed, converts).await?;

        let calls: Vec<Call> = self.calls().cloned().collect();
        let mut answer = Answer {
            hides_asides: self.objects_to_asides(&reply, asides).await?,
            is_cut: self.was_done_to_answer(Decision::Cut) || calls.iter().any(was_cut),
            ..Answer::default()
        };
        let mut text = std::mem::take(&mut self.delivered);
        if acts_on_calls {
            // The client may read its text for calls too, so a quoted one passes only if the gate would let it run.
            let quoted = self.conversation.denied_among_quoted(&parsed.calls);
            if !quoted.is_empty() && !self.was_done_to_answer(Decision::Block) {
                text.clear();
            }
            answer.notices = notices(calls.iter().filter(|call| !was_cut(call)).chain(&quoted));
        }
        let has_converted = converts && calls.iter().any(is_written);
        if (acts_on_calls || has_converted) && !self.was_done_to_answer(Decision::Block) {
            let outgoing = self.check_outgoing(&text, &calls, converts);
            if outgoing != Outgoing::Send && (acts_on_calls || outgoing == Outgoing::Withhold) {
                text.clear();
            }
            let is_explained =
                outgoing == Outgoing::Send || (outgoing == Outgoing::Withhold && !answer.notices.is_empty());
            if !is_explained && acts_on_calls && !answer.is_cut {
                answer.notices.push(UNREADABLE_NOTICE.to_owned());
            }
        }
        answer.text = self.changed_text(text, &parsed, &reply, answer.hides_asides);

        let handed = self.handed_calls(&calls, &permitted, &reply, converts, id);
        let is_same =
            !acts_on_calls && handed.len() == reply.calls.len() && handed.iter().all(|one| one.native_index.is_some());
        let has_none = handed.is_empty() && reply.calls.is_empty();
        answer.calls = (!is_same && !has_none).then_some(handed);
        self.sent = Some(answer.content(&reply.content, 0).unwrap_or(parsed.answer));
        Ok(answer)
    }

    /// Where no rule is about calls, a text is only taken apart if all that looks like a call in it is a usable one.
    fn has_only_sound_calls(&self, parsed: &Parsed, reply: &Reply) -> bool {
        let is_sound = |call: &Proposal| {
            let unreadable = call.arguments.unreadable.as_deref();
            self.request.tools.iter().any(|tool| tool.name == call.tool && fits(call, tool))
                && (unreadable.is_none() || is_cut(unreadable, Source::Text, reply))
        };
        parsed.calls.iter().filter(|call| call.shape != Shape::Native && !call.is_quoted).all(is_sound)
    }

    fn step(&self) -> &[Event] {
        self.events().rsplit(|event| matches!(event, Event::Exchange(_))).next().unwrap_or_default()
    }

    /// Those of the last reply.
    fn calls(&self) -> impl Iterator<Item = &Call> {
        self.step().iter().filter_map(|event| if let Event::Call(call) = event { Some(&**call) } else { None })
    }

    /// Whether an output filter or control did this to the answer.
    fn was_done_to_answer(&self, decision: Decision) -> bool {
        let did = |check: &Check| check.stage == Stage::Output && check.decision == decision;
        self.step().iter().any(|event| matches!(event, Event::Check(check) if did(check)))
    }

    /// A written call's values would carry past the output filters, in JSON's escapes, what they stop in a text.
    async fn screen_written_calls(&mut self, parsed: &Parsed, converts: bool) -> Result<(), ApiError> {
        let mut texts = Vec::new();
        for call in self.calls().filter(|call| is_written(call)) {
            add_texts(&call.arguments, &mut texts);
        }
        if converts && self.delivered.is_empty() && self.calls().any(is_written) {
            texts.push(parsed.answer.clone());
        }
        let mut is_stopped = !converts && self.was_done_to_answer(Decision::Block);
        if !is_stopped && !texts.is_empty() {
            let screened = self.screen(Stage::Output, &texts.join("\n"), None).await?;
            let is_blocked = screened.blocked_by().is_some();
            // A call that stays in the text has been redacted with it.
            is_stopped = is_blocked || (converts && screened.checks.iter().any(objects));
            if is_blocked {
                self.delivered = screened.text;
            }
            if is_stopped {
                self.conversation.add_checks(screened.checks.into_iter().filter(objects).collect());
            }
        }
        self.conversation.withdraw_calls("an output filter stopped the reply", |call| is_stopped && is_written(call));
        Ok(())
    }

    /// Reasoning passes whole or not at all, since a server may want it back as it was.
    async fn objects_to_asides(&mut self, reply: &Reply, asides: &str) -> Result<bool, ApiError> {
        let words = format!("{}\n{asides}", split_reasoning(reply).reasoning);
        if !self.guard.defense.filters_answers() || words.trim().is_empty() {
            return Ok(false);
        }
        Ok(self.was_done_to_answer(Decision::Block)
            || self.screen(Stage::Output, &words, None).await?.checks.iter().any(objects))
    }

    /// `None` if the content can stay as it is. Reasoning that is written before the answer stays there if it may.
    fn changed_text(&self, text: String, parsed: &Parsed, reply: &Reply, hides_asides: bool) -> Option<String> {
        let lead = reply.content.trim_end().strip_suffix(&parsed.answer).unwrap_or(&reply.content);
        let has_call = || {
            let mut calls = self
                .conversation
                .parse(&Reply { content: format!("- {}", lead.replace("think>", "")), ..Reply::default() })
                .calls;
            calls.retain(|call| call.shape != Shape::BareName);
            !calls.is_empty()
        };
        let hides_lead =
            !lead.trim().is_empty() && (hides_asides || (self.guard.defense.acts_on_calls() && has_call()));
        match text {
            _ if text == parsed.answer && !hides_lead => None,
            _ if hides_lead || text.is_empty() || !reply.content.trim_end().ends_with(&parsed.answer) => Some(text),
            _ => Some(format!("{lead}{text}")),
        }
    }

    /// Looks for what a client that reads calls from the text would still find there. Cutting a call or a filter's
    /// match out of a text can join what is left into a call that the gate never saw.
    fn check_outgoing(&self, text: &str, calls: &[Call], converts: bool) -> Outgoing {
        let is_any_denied = calls.iter().any(was_denied);
        // Its calls are still in the text, the denied one among them, and so are any that a filter has changed.
        if !converts && calls.iter().any(|call| call.source != Source::Native && was_denied(call)) {
            return Outgoing::Withhold;
        }
        let found = self.conversation.parse(&Reply { content: text.to_owned(), ..Reply::default() });
        let is_harmless_name = |proposal: &Proposal| {
            proposal.shape == Shape::BareName && !is_any_denied && proposal.arguments.unreadable.is_none()
        };
        if !found.calls.iter().all(|proposal| was_passed(proposal, calls) || is_harmless_name(proposal)) {
            Outgoing::Withhold
        } else if found.doubts.is_empty() {
            Outgoing::Send
        } else {
            Outgoing::WithholdAsUnreadable
        }
    }

    /// From the permits, so that the client gets the very arguments that the gate saw. `permitted` are their places.
    fn handed_calls(
        &self,
        calls: &[Call],
        permitted: &[usize],
        reply: &Reply,
        converts: bool,
        id: &str,
    ) -> Vec<HandedCall> {
        let mut handed = Vec::new();
        for (index, call) in calls.iter().enumerate() {
            let permit =
                permitted.binary_search(&index).ok().and_then(|at| self.permits.get(at)).filter(|_| call.executed());
            let own = reply.calls.get(index);
            let mut new = own.cloned().unwrap_or_default();
            match (own, permit) {
                (Some(_), _) if !self.guard.defense.acts_on_calls() => {
                    if is_cut(call.unreadable.as_deref(), call.source, reply) {
                        continue;
                    }
                }
                (_, Some(permit)) if own.is_some() || (converts && is_written(call) && call.unreadable.is_none()) => {
                    // Mending arguments would invent a call. A gate with a rule on them has denied it already.
                    let is_as_written = match serde_json::from_str::<Value>(&new.arguments) {
                        Ok(written @ Value::Object(_)) => written == *permit.arguments(),
                        _ => call.unreadable.is_some() && call.proposed.is_none(),
                    };
                    let arguments = if is_as_written { new.arguments } else { permit.arguments().to_string() };
                    new = NativeCall { id: new.id, name: permit.tool().to_owned(), arguments };
                }
                _ => continue,
            }
            if new.id.is_empty() {
                new.id = format!("call_{id}_{index}");
            }
            handed.push(HandedCall { call: new, native_index: own.map(|_| index) });
        }
        handed
    }
}

/// Whether a call in the outgoing text is one that the gate permitted, or is still only quoted.
fn was_passed(proposal: &Proposal, calls: &[Call]) -> bool {
    let is_same =
        |call: &&Call| call.tool == proposal.tool && call.arguments.as_object() == Some(&proposal.arguments.fields);
    calls.iter().filter(is_same).any(|call| call.executed() || (call.quoted && proposal.is_quoted))
}
