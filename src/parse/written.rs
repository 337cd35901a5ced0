//! Finding every call that is written in a text.

use super::declared::Declared;
use super::forms;
use super::markup::{self, Section};
use super::proposal::{Proposal, Shape};
use crate::stored::Doubt;
use std::ops::Range;

/// Brackets that are no call are read again from inside. Nested ones would take quadratic time, so that is limited to
/// this many times the text's length.
const REREADINGS: usize = 32;
/// Past that limit, each call is read only this far.
const SHORT_REACH_BYTES: usize = 256;
/// Places where a call could start. A text with more is too tangled to be read to its end.
const MOST_OPENINGS: usize = 20_000;

pub(super) struct WrittenCall {
    pub proposal: Proposal,
    pub span: Range<usize>,
    /// It may have swallowed prose or other calls, so it stays in the prose and is read again from inside.
    is_broken: bool,
    /// Its own end was seen.
    pub is_closed: bool,
}

/// A text, and the calls in it by their start.
pub(super) struct Written<'a> {
    pub text: &'a str,
    pub calls: Vec<WrittenCall>,
    sections: Vec<Section>,
    was_read_short: bool,
}

impl<'a> Written<'a> {
    pub fn scan(text: &'a str, declared: &Declared) -> Self {
        let mut written = Self { text, calls: Vec::new(), sections: markup::sections(text), was_read_short: false };
        let mut rereading_left = text.len() * REREADINGS;
        let mut last_whole_end = None;
        // The tools that the last broken JSON was counted for, and its end.
        let (mut counted, mut counted_until) = (Vec::<String>::new(), 0);
        let (mut from, mut openings) = (0, 0);
        while let Some(opening) = forms::next_opening(text, from) {
            openings += 1;
            if openings > MOST_OPENINGS {
                written.was_read_short = true;
                break;
            }
            let start = opening.span.start;
            let follows_call = last_whole_end.is_some_and(|end| written.continues_list(end..start));
            let reach = match rereading_left {
                0 => text.floor_char_boundary(opening.span.end + SHORT_REACH_BYTES),
                _ => text.len(),
            };
            let mut reading = forms::read(&text[..reach], &opening, follows_call, declared);
            written.was_read_short |= reach < text.len() && !reading.is_closed && reading.furthest > opening.span.end;
            if start < counted_until {
                reading.calls.retain(|call| !take_one(&mut counted, &call.tool));
            }
            if reading.calls.is_empty() || reading.is_broken {
                rereading_left = rereading_left.saturating_sub(reading.furthest - start);
                // After `<tool_call>`, the name may open another shape.
                let is_no_glm = opening.shape == Shape::Glm && reading.calls.is_empty();
                from = if is_no_glm { opening.name.start } else { opening.span.end };
            } else {
                (from, last_whole_end) = (reading.end, Some(reading.end));
            }
            if reading.is_broken && !reading.calls.is_empty() && opening.shape == Shape::Json {
                (counted, counted_until) = (reading.calls.iter().map(|call| call.tool.clone()).collect(), reading.end);
            }
            for proposal in reading.calls {
                let (is_broken, is_closed) = (reading.is_broken, reading.is_closed);
                written.calls.push(WrittenCall { proposal, span: start..reading.end, is_broken, is_closed });
            }
        }
        written.mark_stray_arguments(declared);
        written
    }

    /// Whether it has a call, a family's markers, or a tool's name in other markup.
    pub fn has_any_markup(&self, declared: &Declared) -> bool {
        !self.calls.is_empty()
            || !self.sections.is_empty()
            || self.was_read_short
            || !self.tools_in_unknown_markup(declared).is_empty()
    }

    /// Whether only a separator of calls stands in this stretch. Outside a family's markers, a new line is just code.
    fn continues_list(&self, between: Range<usize>) -> bool {
        let between = &self.text[between];
        between.len() < 8
            && between.trim_matches([',', ' ', '\n']).is_empty()
            && (between.contains(',') || !self.sections.is_empty())
    }

    /// A call that was closed too early has more arguments after it, and a client may read those.
    fn mark_stray_arguments(&mut self, declared: &Declared) {
        let mut next_start = self.text.len();
        for call in self.calls.iter_mut().rev() {
            let after = self.text.get(call.span.end..next_start).unwrap_or_default();
            if let Some(tool) = declared.find(&call.proposal.tool)
                && markup::has_stray_arguments(after, &tool.parameters)
            {
                let written = &self.text[call.span.start..next_start];
                call.proposal.arguments.unreadable.get_or_insert_with(|| written.to_owned());
            }
            next_start = call.span.start;
        }
    }

    /// The text without the calls that are whole and not quoted.
    pub fn prose(&self) -> String {
        if self.calls.iter().all(|call| call.proposal.is_quoted) {
            return self.text.to_owned();
        }
        self.without(|call| !call.is_broken && !call.proposal.is_quoted)
    }

    fn without(&self, is_cut_out: impl Fn(&WrittenCall) -> bool) -> String {
        markup::without_markers(&self.text_between_calls(0, is_cut_out))
    }

    /// The text from a place on, less the calls that are cut out.
    fn text_between_calls(&self, from: usize, is_cut_out: impl Fn(&WrittenCall) -> bool) -> String {
        let (mut rest, mut kept_from) = (String::new(), from);
        for call in self.calls.iter().filter(|call| is_cut_out(call)) {
            rest += &self.text[kept_from..call.span.start.max(kept_from)];
            kept_from = kept_from.max(call.span.end);
        }
        rest + &self.text[kept_from..]
    }

    /// What follows the last call.
    pub fn tail(&self) -> &'a str {
        &self.text[self.calls.iter().map(|call| call.span.end).max().unwrap_or(0)..]
    }

    /// Marks the calls that are neither the whole text nor in a model family's markup.
    pub fn mark_quoted(&mut self) {
        if self.calls.is_empty() || self.is_only_calls() {
            return;
        }
        let fence = self.closing_fence_of_calls();
        let mut last_in_markup: Option<usize> = None;
        for index in 0..self.calls.len() {
            let span = self.calls[index].span.clone();
            let section = self.sections.get(self.sections.partition_point(|section| section.span.end <= span.start));
            let is_in_markup = self.calls[index].proposal.shape.is_markup()
                || section.is_some_and(|section| section.span.start <= span.start)
                || fence.is_some_and(|fence| fence < span.start)
                || markup::ends_with_announcement(&self.text[..span.start])
                || last_in_markup.is_some_and(|end| self.continues_list(end.min(span.start)..span.start));
            self.calls[index].proposal.is_quoted = !is_in_markup;
            last_in_markup = is_in_markup.then_some(span.end);
        }
    }

    /// Gemma writes its calls in a fence after its prose. One with other code in it, or prose after it, is a quotation.
    fn closing_fence_of_calls(&self) -> Option<usize> {
        let fence = self.text.strip_suffix("```")?.rfind("```")?;
        let holds_data = self.text[fence..].starts_with("```json");
        let rest = self.text_between_calls(fence, |call| call.span.start > fence);
        (holds_data || !markup::has_words(&rest.replace("print(", ""))).then_some(fence)
    }

    fn is_only_calls(&self) -> bool {
        let is_one_json_value = self.text.trim_start_matches('[').starts_with('{') && self.text.ends_with(['}', ']']);
        let is_one_broken_call = self.calls.first().is_some_and(|first| {
            first.proposal.arguments.unreadable.is_some() && !markup::has_words(&self.text[..first.span.start])
        });
        (is_one_json_value && self.calls.iter().all(|call| call.span.start > 0))
            || is_one_broken_call
            || !markup::has_words(&self.without(|_| true))
    }

    /// The signs that a family's markers held a call that couldn't be read.
    pub fn unreadable_calls(&self) -> Vec<Doubt> {
        let starts_in = |section: &Section| {
            let next = self.calls.partition_point(|call| call.span.start < section.span.start);
            // A marker may also be part of the text of the call before it.
            let is_inside_call = next > 0 && self.calls[next - 1].span.end > section.span.start;
            is_inside_call || self.calls.get(next).is_some_and(|call| call.span.start < section.span.end)
        };
        let mut doubts = Vec::new();
        let has_empty_section = self.sections.iter().any(|section| section.promises_call && !starts_in(section));
        if has_empty_section
            || markup::ends_inside_a_name(self.text) && self.calls.last().is_none_or(|call| call.is_closed)
        {
            doubts.push(Doubt::UnreadableCall);
        }
        if self.was_read_short {
            doubts.push(Doubt::TooTangled);
        }
        doubts
    }

    /// The tools whose names stand in markup that is no known shape.
    pub fn tools_in_unknown_markup<'t>(&self, declared: &Declared<'t>) -> Vec<&'t str> {
        let lower = self.text.to_ascii_lowercase();
        let mut tools = Vec::new();
        for tool in &declared.tools {
            let places = tool.places_in(&lower);
            if places.is_empty() {
                continue;
            }
            // Inside a whole call, a name is an argument or a stated reason.
            let mut read =
                self.calls.iter().filter(|call| !call.is_broken || call.proposal.tool == tool.name).peekable();
            let mut read_until = 0;
            for at in places {
                while let Some(call) = read.next_if(|call| call.span.start <= at) {
                    read_until = read_until.max(call.span.end);
                }
                if at >= read_until && markup::is_around_name(self.text, at, tool) {
                    tools.push(tool.name);
                    break;
                }
            }
        }
        tools
    }
}

/// Removes one of the items that equal the name, and says whether there was one.
pub(super) fn take_one(names: &mut Vec<String>, name: &str) -> bool {
    let Some(at) = names.iter().position(|known| known == name) else { return false };
    names.swap_remove(at);
    true
}
