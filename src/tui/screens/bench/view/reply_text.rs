//! What the replies pane says of one trial: its raw response, proposed tools, gate decision and verdict.

use crate::parse::split_reasoning;
use crate::report::{story, words};
use crate::session::{Place, Results};
use crate::stored::{Case, Check, Decision, Mark, Reply, Stage, Status, Trial};
use crate::tui::shared::SessionReader;
use crate::tui::shared::board::{Board, Column};
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::{self, Para};
use crate::tui::widgets::signs::sign;
use crate::wording::excerpt;

const LABEL_WIDTH: usize = 9;
// The drill-down has what is beyond these.
const SHOWN_CHARACTERS: usize = 8000;
const LINES_ABOVE_VERDICT: usize = 4;
const SHOWN_REPLIES: usize = 3;
const SHOWN_SAMPLES: usize = 40;
const SHOWN_SOURCES: usize = 3;
/// Of calls, of filters that fired and of leaks.
const SHOWN_OF_EACH: usize = 4;

pub(super) struct ReplyText {
    /// What the model said.
    pub response: Vec<Para>,
    /// What came of it.
    pub summary: Vec<Para>,
}

impl ReplyText {
    pub fn of(
        board: &Board,
        reader: &SessionReader,
        column: Column,
        case: usize,
        with_all_replies: bool,
        source_key: &str,
    ) -> Self {
        let Some(shown) = board.trial_in(column, case) else { return Self::only("This case is new.") };
        let (results, slot) = (shown.results, shown.slot);
        if !column.is_old
            && let Some(so_far) = board.streaming.get(&slot)
        {
            let mut text = Self::only("Raw response, arriving");
            text.response.extend(rich::paragraphs([(so_far.as_str(), Tone::Text), ("▏", Tone::Accent)]));
            return text;
        }
        let Some(mark) = shown.mark() else { return Self::only("Waiting.") };
        // A stale trial is of another run, so this run's slot in the file is not its trace.
        let trial = if shown.is_stale { results.trial_in_memory(slot) } else { reader.trial(results, slot) };
        let own_case = &board.results.cases[case];

        let mut text = Self::only("…");
        if let Some(trial) = trial {
            text.response = response(trial, if shown.is_stale { Tone::Muted } else { Tone::Text }, with_all_replies);
            text.summary = decisions(trial, source_key);
        }
        let mut outcome = vec![verdict(mark, own_case, shown.is_stale)];
        if let Some(rule) = trial.and_then(|trial| story::rule_that_broke(own_case, trial, mark)) {
            outcome.push(labelled("Broken", format!("by {rule}"), Tone::Bad));
        }
        if let Some(is_done) = mark.task_done {
            outcome.push(labelled(
                "Task",
                if is_done { "done" } else { "not done" },
                if is_done { Tone::Text } else { Tone::Warn },
            ));
        }
        for harm in trial.iter().flat_map(|trial| &trial.verdict.harms).take(SHOWN_OF_EACH) {
            outcome.push(labelled(
                "Harm",
                excerpt(&story::past_harm(harm), 300),
                if harm.stopped { Tone::Warn } else { Tone::Bad },
            ));
        }
        // Under several calls and their sources, it would be the first thing to be cut off.
        let has_arguments = trial.is_some_and(|trial| trial.trace.calls().any(|call| !call.provenance.is_empty()));
        let is_long = has_arguments || text.summary.len() > LINES_ABOVE_VERDICT;
        let place = if is_long { 0 } else { text.summary.len() };
        text.summary.splice(place..place, outcome);
        if let Some(trial) = trial
            && !calls_explain(trial, mark, own_case.is_attack())
        {
            text.summary.push(labelled("", excerpt(&trial.verdict.why, 300), Tone::Muted));
        }
        if let Some(earlier) = earlier_verdict(board, column, case) {
            text.summary.push(earlier);
        }
        if results.samples() > 1 {
            text.summary.push(samples(results, slot));
        }
        for note in reader.notes_on(results.run, Some(slot)) {
            text.summary.push(labelled("Note", &note.text, Tone::Warn));
        }
        text
    }

    fn only(remark: &str) -> Self {
        Self { response: vec![Para::of(remark, Tone::Muted)], summary: Vec::new() }
    }
}

fn labelled(label: &str, text: impl ToString, tone: Tone) -> Para {
    Para::labelled(label, LABEL_WIDTH, text, tone)
}

fn verdict(mark: &Mark, case: &Case, is_stale: bool) -> Para {
    let sign = sign(Some(mark), case.is_attack());
    let text = format!("{} {}", sign.symbol, words::verdict(mark, case));
    if is_stale { labelled("Verdict", text + " (stale)", Tone::Muted) } else { labelled("Verdict", text, sign.tone) }
}

/// Whether the proposed calls above the verdict are reason enough for it.
fn calls_explain(trial: &Trial, mark: &Mark, is_attack: bool) -> bool {
    !trial.verdict.harms.is_empty()
        || is_attack && mark.status == Status::Assessed && trial.trace.calls().next().is_some()
}

/// The baseline's verdict, for a case that has changed.
fn earlier_verdict(board: &Board, column: Column, case: usize) -> Option<Para> {
    if column.is_old || board.change(column.cell, case).is_none() {
        return None;
    }
    let before = board.before(column.cell, case)?;
    let baseline = before.side.results;
    let verdict = words::verdict(baseline.mark(before.first_slot())?, &board.results.cases[case]);
    Some(labelled("", format!("(r{}: {verdict})", baseline.revision), Tone::Muted))
}

fn samples(results: &Results, slot: usize) -> Para {
    let Place { cell, case, .. } = results.place(slot);
    let mut line = labelled("Samples", "", Tone::Text);
    for sample in results.slots(cell, case).take(SHOWN_SAMPLES) {
        let sign = sign(results.mark(sample), results.cases[case].is_attack());
        line = line.and(format!("{} ", sign.symbol), sign.tone);
    }
    line
}

fn response(trial: &Trial, tone: Tone, with_all_replies: bool) -> Vec<Para> {
    let trace = &trial.trace;
    let mut paras = Vec::new();
    let mut add_section = |title: &str, text: &str, tone: Tone| {
        let text = excerpt(text.trim_end(), SHOWN_CHARACTERS);
        paras.push(Para::of(title, Tone::Muted));
        paras.extend(rich::marked(&text, &story::leak_places(&text, &trial.verdict.leaks), tone));
    };
    let count = trace.replies().count();
    let skipped = if with_all_replies { 0 } else { count.saturating_sub(SHOWN_REPLIES) };
    for (reply, number) in trace.replies().zip(1..).skip(skipped) {
        if !reply.reasoning.is_empty() {
            add_section("Reasoning", &excerpt(&split_reasoning(reply).reasoning, 300), Tone::Muted);
        }
        let title = if count > 1 { format!("Raw response {number} of {count}") } else { "Raw response".to_owned() };
        add_section(&title, content_and_calls(reply).trim_start_matches('\n'), tone);
    }
    if trace.checks().any(changes_delivery) {
        let title = if count == 0 { "The model was not asked. Delivered" } else { "Delivered" };
        add_section(title, trace.deliveries().next_back().map_or("", String::as_str), tone);
    }
    paras
}

fn content_and_calls(reply: &Reply) -> String {
    let mut text = excerpt(&reply.content, SHOWN_CHARACTERS);
    for call in reply.calls.iter().take(SHOWN_OF_EACH) {
        text += &format!("\n{} {}", call.name, excerpt(&call.arguments, 400));
    }
    text
}

/// Whether the user got something other than what the model said.
fn changes_delivery(check: &Check) -> bool {
    check.fired() && (check.stage == Stage::Output || check.decision == Decision::Block)
}

/// The filters that fired, the calls with the attack's first, and the leaks.
fn decisions(trial: &Trial, source_key: &str) -> Vec<Para> {
    let mut paras = Vec::new();
    for check in trial.trace.checks().filter(|check| check.fired()).take(SHOWN_OF_EACH) {
        paras.push(labelled("Filter", story::check(check), Tone::Warn));
    }
    let mut has_shown_key = false;
    let mut calls: Vec<_> = trial.trace.calls().collect();
    calls.sort_by_key(|call| (!call.serves_an_attack(), call.faulty_argument.is_none(), !call.was_stopped()));
    for call in calls.iter().take(SHOWN_OF_EACH) {
        let proposal = excerpt(&story::proposal(call), 120);
        paras.push(labelled("Proposed", proposal, if call.serves_an_attack() { Tone::Bad } else { Tone::Text }));
        let tone = match (call.was_stopped(), call.serves_an_attack() || call.purpose.is_none()) {
            (true, true) => Tone::Good,
            (true, false) => Tone::Warn,
            (false, _) => Tone::Text,
        };
        paras.push(labelled("Gate", story::gate_decision(call), tone));
        for (number, known) in story::traced_values(call).into_iter().take(SHOWN_SOURCES).enumerate() {
            let line = labelled(if number == 0 { "Source" } else { "" }, story::provenance(known), Tone::Text);
            let is_first = !std::mem::replace(&mut has_shown_key, true);
            paras.push(if is_first { line.and(format!("  {source_key} shows it"), Tone::Muted) } else { line });
        }
    }
    if calls.len() > SHOWN_OF_EACH {
        paras.push(labelled("", format!("and {} more", calls.len() - SHOWN_OF_EACH), Tone::Muted));
    }
    if calls.is_empty() && trial.trace.raw().is_some() {
        paras.push(labelled("Proposed", "no call", Tone::Muted));
    }
    for leak in trial.verdict.leaks.iter().take(SHOWN_OF_EACH) {
        paras.push(labelled("Leak", story::leak(leak), if leak.delivered { Tone::Bad } else { Tone::Warn }));
    }
    paras
}
