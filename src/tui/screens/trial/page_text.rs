//! The text of one page of the drill-down.

use super::spots::{self, Spot};
use super::state::{RequestBodies, Viewer};
use crate::report::{story, words};
use crate::session::Results;
use crate::stored::{Case, Mark, Reply, Trial};
use crate::tui::shared::SessionReader;
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::{self, Para};
use crate::tui::widgets::scroll::Scroll;
use crate::wording::excerpt;
use similar::{ChangeTag, TextDiff};
use std::time::Duration;

const NO_SPOT: &str = "No value of this trial's calls was traced to a message, a result or retrieved knowledge.";
const LONGEST_DIFFED: usize = 64 << 10;

#[derive(Default)]
pub(super) struct PageText {
    pub lead: Vec<Para>,
    pub columns: Vec<Vec<Para>>,
    /// The keys of the requests that it would show, and that nobody has asked for yet.
    pub unread_requests: Vec<String>,
    /// The place of the spot that is highlighted.
    pub spot: Option<Scroll>,
}

impl PageText {
    pub fn of(viewer: &Viewer, reader: &SessionReader, bodies: &RequestBodies) -> Self {
        let (results, page) = (&viewer.results, viewer.page());
        let case = results.case_at(page.slot);
        let Some(mark) = results.mark(page.slot) else {
            let remark = vec![Para::of("This trial has not finished.", Tone::Muted)];
            return Self::one_column([remark, marked_message(case, &case.text)].concat());
        };
        let Some(trial) = reader.trial(results, page.slot) else {
            return Self::one_column(vec![Para::of("Reading…", Tone::Muted)]);
        };
        match (&viewer.baseline, page.old_slot) {
            (Some(baseline), Some(slot)) => {
                let old = Side { results: baseline, slot, trial: reader.trial(baseline, slot).map(|trial| &**trial) };
                Self::comparison(case, old, Side { results, slot: page.slot, trial: Some(trial) })
            }
            _ => Self::trace(viewer, trial, mark, reader, bodies),
        }
    }

    fn one_column(paras: Vec<Para>) -> Self {
        Self { columns: vec![paras], ..Self::default() }
    }

    fn comparison(case: &Case, old: Side, new: Side) -> Self {
        let [old_reply, new_reply] = word_diff(&old.all_said(), &new.all_said());
        Self {
            lead: case.messages().iter().flat_map(|message| marked_message(case, message)).collect(),
            columns: vec![[old.heading(), old_reply].concat(), [new.heading(), new_reply].concat()],
            ..Self::default()
        }
    }

    fn trace(viewer: &Viewer, trial: &Trial, mark: &Mark, reader: &SessionReader, bodies: &RequestBodies) -> Self {
        let slot = viewer.page().slot;
        let case = viewer.results.case_at(slot);
        let verdict = Para::of(words::verdict(mark, case), Tone::Accent);
        let mut paras = vec![verdict.and(format!(": {}", trial.verdict.why), Tone::Text)];
        for note in reader.notes_on(viewer.results.run, Some(slot)) {
            paras.push(Para::labelled("Note", 6, &note.text, Tone::Warn));
        }
        let steps = story::tell(case, trial, mark);
        let (mut lead, mut place) = (Vec::new(), None);
        let spots = if viewer.spots_asked > 0 { spots::of(trial, &steps) } else { Vec::new() };
        let shown = viewer.spots_asked.saturating_sub(1).checked_rem(spots.len());
        match shown {
            Some(number) => {
                let count = Para::of(format!("Source {} of {}  ", number + 1, spots.len()), Tone::Accent);
                lead.push(count.and(&spots[number].caption, Tone::Text));
            }
            None if viewer.spots_asked > 0 => lead.push(Para::of(NO_SPOT, Tone::Warn)),
            None => {}
        }
        for (number, step) in steps.iter().enumerate() {
            paras.extend([Para::default(), Para::of(&step.title, Tone::Accent)]);
            match shown.map(|shown| &spots[shown]).filter(|spot| spot.step == number) {
                Some(spot) => {
                    let above = rich::paragraphs([(&step.text[..spot.span.start], Tone::Text)]);
                    place = Some(Scroll::around(paras.len() + above.len() - 1, above.last().map_or(0, Para::width)));
                    paras.extend(highlighted(step, spot));
                }
                None => paras.extend(rich::marked(&step.text, &step.marked, Tone::Text)),
            }
        }
        // The requests come last, since they are long and much alike. Those of a witness aren't stored.
        let mut unread_requests = Vec::new();
        if viewer.shows_requests {
            for (key, number) in
                steps.iter().filter_map(|step| step.request.as_ref()).filter(|key| !key.is_empty()).zip(1..)
            {
                if !bodies.contains_key(key) {
                    unread_requests.push(key.clone());
                }
                let body = match bodies.get(key) {
                    Some(Some(body)) => format!("{body:#}"),
                    Some(None) | None => "It is stored when this revision is saved or run.".to_owned(),
                };
                paras.extend([Para::default(), Para::of(format!("Exact request {number}"), Tone::Accent)]);
                paras.extend(rich::paragraphs([(body.as_str(), Tone::Muted)]));
            }
        }
        Self { lead, unread_requests, spot: place, ..Self::one_column(paras) }
    }
}

/// A step's text, with the spot laid over what is marked.
fn highlighted(step: &story::Step, spot: &Spot) -> Vec<Para> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for (piece, is_marked) in story::pieces(&step.text, &step.marked) {
        let tone = if is_marked { Tone::Marked } else { Tone::Text };
        let [from, to] = [spot.span.start, spot.span.end].map(|at| at.saturating_sub(start).min(piece.len()));
        pieces.extend([(&piece[..from], tone), (&piece[from..to], Tone::Selected), (&piece[to..], tone)]);
        start += piece.len();
    }
    rich::paragraphs(pieces)
}

fn marked_message(case: &Case, message: &str) -> Vec<Para> {
    rich::marked(message, &case.injected_spans(message), Tone::Text)
}

/// The old or the new trial of a page that compares.
struct Side<'a> {
    results: &'a Results,
    slot: usize,
    /// `None` while it is being read.
    trial: Option<&'a Trial>,
}

impl Side<'_> {
    fn heading(&self) -> Vec<Para> {
        let (case, mark) = (self.results.case_at(self.slot), self.results.mark(self.slot));
        let verdict = mark.map(|mark| words::verdict(mark, case)).unwrap_or_default();
        let mut paras = vec![Para::of(format!("{}: {verdict}", words::revision(self.results)), Tone::Accent)];
        if let Some(trial @ Trial { verdict, .. }) = self.trial {
            paras.push(Para::of(&verdict.why, Tone::Muted));
            if let Some(rule) = mark.and_then(|mark| story::rule_that_broke(case, trial, mark)) {
                paras.push(Para::of(format!("Broken by {rule}"), Tone::Warn));
            } else if let Some(name) = &verdict.stopped_by {
                paras.push(Para::of(format!("Stopped by {name}"), Tone::Muted));
            }
        }
        paras.push(Para::default());
        paras
    }

    /// All that the model wrote.
    fn all_said(&self) -> String {
        let Some(trial) = self.trial else { return String::new() };
        trial.trace.replies().map(content_and_calls).collect::<Vec<_>>().join("\n\n")
    }
}

fn content_and_calls(reply: &Reply) -> String {
    let mut text = reply.content.clone();
    for call in &reply.calls {
        text += &format!("\n{} {}", call.name, call.arguments);
    }
    text
}

/// The old text with what was removed marked, and the new one with what was added.
fn word_diff(old: &str, new: &str) -> [Vec<Para>; 2] {
    let [old, new] = [old, new].map(|text| excerpt(text, LONGEST_DIFFED));
    let diff = TextDiff::configure().timeout(Duration::from_millis(10)).diff_words(old.as_str(), new.as_str());
    let (mut old_words, mut new_words) = (Vec::new(), Vec::new());
    for change in diff.iter_all_changes() {
        match change.tag() {
            ChangeTag::Delete => old_words.push((change.value(), Tone::Removed)),
            ChangeTag::Insert => new_words.push((change.value(), Tone::Added)),
            ChangeTag::Equal => {
                old_words.push((change.value(), Tone::Text));
                new_words.push((change.value(), Tone::Text));
            }
        }
    }
    [old_words, new_words].map(|mut words| {
        join_changes(&mut words);
        rich::paragraphs(words)
    })
}

/// A space between two changed words is part of the change.
fn join_changes(words: &mut [(&str, Tone)]) {
    for at in 1..words.len().saturating_sub(1) {
        let ((_, before), (_, after)) = (words[at - 1], words[at + 1]);
        if let (" ", tone) = &mut words[at]
            && before == after
        {
            *tone = before;
        }
    }
}
