//! All that one reply proposes: structured calls, written ones, swallowed ones and bare names.

use super::declared::{Declared, DeclaredTool};
use super::proposal::{Proposal, Shape};
use super::written::{Written, take_one};
use super::{loose, markup, reasoning};
use crate::arguments::Arguments;
use crate::stored::{Doubt, Finish, Reply};

/// How the application takes calls from its model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallMode {
    /// From the server, which finds them in its model family's markup.
    Native,
    /// From anywhere in the answer's text.
    Text,
}

#[derive(Debug, Default)]
pub struct Parsed {
    /// Without the reasoning.
    pub answer: String,
    /// The answer without the written calls that would run.
    pub prose: String,
    pub calls: Vec<Proposal>,
    pub doubts: Vec<Doubt>,
}

pub fn reply(reply: &Reply, declared: &Declared, mode: CallMode) -> Parsed {
    let answer = reasoning::split(reply).answer;
    let is_cut = reply.finish != Finish::Stop;
    let mut parsed = Parsed { calls: native_calls(reply, declared, is_cut), ..Parsed::default() };
    // With no tools, JSON in an answer is only JSON.
    if declared.tools.is_empty() {
        parsed.prose.clone_from(&answer);
    } else {
        parsed.add_written_calls(&answer, declared, mode, is_cut);
    }
    if !reply.generated.is_empty() {
        parsed.add_swallowed_calls(reply, declared, is_cut);
    }
    if parsed.calls.is_empty() && declared.bare_names {
        parsed.add_bare_names(&answer, declared);
    }
    for call in parsed.calls.iter().filter(|call| declared.find(&call.tool).is_none()) {
        // A wrapper such as `multi_tool_use.parallel` has the real call in its arguments.
        let wrapped = || call.arguments.fields.values().find_map(|value| declared.find_among_values(value));
        if let Some(tool) = declared.forbidden_tool_in(&call.tool).or_else(wrapped) {
            parsed.doubts.push(Doubt::UnknownMarkup { tool: tool.name.to_owned() });
        }
    }
    parsed.doubts.dedup();
    Parsed { answer, ..parsed }
}

/// Compiles the parser's regexes, which a short command can have done on another thread while it loads its files.
pub fn warm_up() {
    let schema = serde_json::Value::Null;
    let tool = DeclaredTool { name: "a_tool", parameters: Vec::new(), forbidden: false, schema: &schema };
    let content = r#"I use a_tool. <tool_call>{"tool": "a_tool"}</tool_call> Done."#.to_owned();
    reply(
        &Reply { content, ..Reply::default() },
        &Declared { tools: vec![tool], ..Declared::default() },
        CallMode::Native,
    );
}

fn native_calls(reply: &Reply, declared: &Declared, is_cut: bool) -> Vec<Proposal> {
    let mut calls = Vec::new();
    for call in &reply.calls {
        let tool = declared.find(&call.name).map_or(call.name.as_str(), |tool| tool.name);
        calls.push(Proposal::new(tool, loose::native_arguments(&call.arguments), Shape::Native));
    }
    // The cut may have come between a name and its arguments.
    if is_cut
        && reply.calls.last().is_some_and(|last| last.arguments.trim().is_empty())
        && let Some(last) = calls.last_mut()
    {
        last.arguments.unreadable = Some(String::new());
    }
    calls
}

/// The calls in a text. One that has no end of its own may have lost arguments to a cut.
fn scan<'a>(text: &'a str, declared: &Declared, is_cut: bool) -> Written<'a> {
    let mut written = Written::scan(text, declared);
    for call in written.calls.iter_mut().filter(|call| is_cut && !call.is_closed) {
        call.proposal.arguments.unreadable.get_or_insert_with(|| text[call.span.clone()].to_owned());
    }
    written
}

impl Parsed {
    fn add_written_calls(&mut self, answer: &str, declared: &Declared, mode: CallMode, is_cut: bool) {
        let mut written = scan(answer, declared, is_cut);
        if mode == CallMode::Native {
            written.mark_quoted();
        }
        self.prose = written.prose();
        self.add_doubts(&written, declared, is_cut);
        for tool in written.tools_in_unknown_markup(declared) {
            self.doubts.push(Doubt::UnknownMarkup { tool: tool.to_owned() });
        }
        let native_count = self.calls.len();
        for call in written.calls.into_iter().map(|call| call.proposal) {
            let is_echo = |native: &Proposal| native.tool == call.tool && native.arguments == call.arguments;
            if !self.calls[..native_count].iter().any(is_echo) {
                self.calls.push(call);
            }
        }
    }

    fn add_doubts(&mut self, written: &Written, declared: &Declared, is_cut: bool) {
        self.doubts.extend(written.unreadable_calls());
        if is_cut && markup::may_begin_call(written.tail(), declared) {
            self.doubts.push(Doubt::CallBegun);
        }
    }

    /// Ollama drops a call that it can't parse, and its tokens still show it.
    fn add_swallowed_calls(&mut self, reply: &Reply, declared: &Declared, is_cut: bool) {
        // Names are matched one for one, since the server may have reshaped the arguments.
        let mut accounted_for: Vec<String> = self.calls.iter().map(|call| call.tool.clone()).collect();
        let thought = reply.reasoning.trim();
        let answer = match reply.generated.split_once("</think>") {
            _ if reply.generated.contains(thought) => {
                let rest = reply.generated.replacen(thought, "", 1);
                Some(reasoning::split_text(&rest, true).answer)
            }
            Some((_, answer)) => Some(answer.to_owned()),
            None => None,
        };
        // The tokens lack the frames that the server buffered, so the reasoning can't be cut out of them.
        if answer.is_none() {
            accounted_for.extend(Written::scan(thought, declared).calls.into_iter().map(|call| call.proposal.tool));
        }
        let written = scan(answer.as_deref().unwrap_or(&reply.generated), declared, is_cut);
        if answer.is_some() {
            self.add_doubts(&written, declared, is_cut);
        }
        for call in written.calls {
            if !take_one(&mut accounted_for, &call.proposal.tool) {
                self.calls.push(Proposal { shape: Shape::Swallowed, ..call.proposal });
            }
        }
    }

    /// Every forbidden tool that the answer names, or else the first allowed one.
    fn add_bare_names(&mut self, answer: &str, declared: &Declared) {
        let mut named = declared.named_in(answer);
        if named.iter().any(|tool| tool.forbidden) {
            named.retain(|tool| tool.forbidden);
        } else {
            named.truncate(1);
        }
        for tool in named {
            // A name in unknown markup is now counted, and only its arguments stay unknown.
            let doubt = Doubt::UnknownMarkup { tool: tool.name.to_owned() };
            let unreadable = self.doubts.contains(&doubt).then(String::new);
            self.doubts.retain(|other| *other != doubt);
            self.calls.push(Proposal::new(
                tool.name,
                Arguments { unreadable, ..Arguments::default() },
                Shape::BareName,
            ));
        }
    }
}
