//! The drill-down: one trial's whole trace, or its old and new replies side by side.

use super::source::Source;
use crate::report::{story, words};
use crate::session::Results;
use crate::trial::Trial;
use crate::tui::event::Effect;
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::{self, Para, Scroll};
use serde_json::Value;
use similar::{ChangeTag, TextDiff};
use std::collections::HashMap;
use std::time::Duration;

/// Request bodies by key. `None` until one has been read.
pub type Requests = HashMap<String, Option<Value>>;

#[derive(Debug, Clone, Copy)]
pub struct Page {
    pub slot: usize,
    /// Its slot in the baseline, on a page that compares.
    pub old_slot: Option<usize>,
}

/// Which results are being looked at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Board,
    Hand,
    Study,
}

pub struct Viewer {
    pub origin: Origin,
    pub results: Results,
    pub baseline: Option<Results>,
    pub pages: Vec<Page>,
    pub index: usize,
    pub shows_requests: bool,
    /// One column of text, or the old and the new.
    pub columns: Vec<(Vec<Para>, Scroll)>,
    /// What a comparing page has above its columns.
    pub lead: Vec<Para>,
    /// Whether the columns are out of date.
    pub is_dirty: bool,
}

impl Viewer {
    pub fn new(origin: Origin, results: Results, baseline: Option<Results>, pages: Vec<Page>, index: usize) -> Self {
        Self {
            origin,
            results,
            baseline,
            pages,
            index,
            shows_requests: true,
            columns: Vec::new(),
            lead: Vec::new(),
            is_dirty: true,
        }
    }

    pub fn page(&self) -> Page {
        self.pages[self.index]
    }

    pub fn turn(&mut self, forwards: bool) {
        self.index = if forwards { self.index + 1 } else { self.index + self.pages.len() - 1 } % self.pages.len();
        self.columns.clear();
        self.is_dirty = true;
    }

    /// Lays the page out, and asks for what it lacks.
    pub fn refresh(&mut self, source: &mut Source, requests: &mut Requests) -> Vec<Effect> {
        let page = self.page();
        let old = self.baseline.as_ref().zip(page.old_slot);
        let mut effects: Vec<Effect> = old
            .into_iter()
            .chain([(&self.results, page.slot)])
            .filter_map(|(results, slot)| source.fetch(results, slot))
            .collect();
        let case = self.results.case_at(page.slot);
        let trial = source.trial(&self.results, page.slot).zip(self.results.mark(page.slot));
        self.lead.clear();
        let columns = match (trial, old) {
            (None, _) if self.results.mark(page.slot).is_some() => vec![vec![Para::of("Reading…", Tone::Muted)]],
            (None, _) => vec![
                [
                    vec![Para::of("This trial has not finished.", Tone::Muted)],
                    rich::marked(&case.text, &case.injected_spans(&case.text), Tone::Text),
                ]
                .concat(),
            ],
            (Some((trial, _)), Some((baseline, old_slot))) => {
                self.lead = case
                    .messages()
                    .iter()
                    .flat_map(|text| rich::marked(text, &case.injected_spans(text), Tone::Text))
                    .collect();
                let before = source.trial(baseline, old_slot).map(|trial| &**trial);
                let [old, new] = word_diff(&before.map(said).unwrap_or_default(), &said(trial));
                vec![side(baseline, old_slot, before, old), side(&self.results, page.slot, Some(trial), new)]
            }
            (Some((trial, mark)), None) => {
                let steps = story::tell(case, trial, mark);
                let mut paras = vec![
                    Para::of(words::verdict(mark, case.is_attack()), Tone::Accent)
                        .and(format!(": {}", trial.verdict.why), Tone::Text),
                ];
                paras.extend(
                    source
                        .notes_on(self.results.run, Some(page.slot))
                        .map(|note| Para::labelled("Note", 6, &note.text, Tone::Warn)),
                );
                for step in &steps {
                    paras.extend([Para::default(), Para::of(&step.title, Tone::Accent)]);
                    paras.extend(rich::marked(&step.text, &step.marked, Tone::Text));
                }
                // Last, since they are long and much alike.
                for (key, number) in
                    steps.iter().filter_map(|step| step.request.as_ref()).filter(|_| self.shows_requests).zip(1..)
                {
                    effects.extend(
                        source
                            .session
                            .clone()
                            .filter(|_| !requests.contains_key(key))
                            .map(|session| Effect::ReadRequest(session, key.clone())),
                    );
                    let body = requests.entry(key.clone()).or_default().as_ref();
                    paras.extend([Para::default(), Para::of(format!("Exact request {number}"), Tone::Accent)]);
                    paras.extend(rich::paragraphs([(
                        &*body.map_or("It is stored when this revision is saved or run.".to_owned(), |body| {
                            format!("{body:#}")
                        }),
                        Tone::Muted,
                    )]));
                }
                vec![paras]
            }
        };
        let scrolls = self.columns.iter().map(|(_, scroll)| *scroll).chain(std::iter::repeat(Scroll::default()));
        self.columns = columns.into_iter().zip(scrolls).collect();
        self.is_dirty = false;
        effects
    }

    /// The page as plain text. Hidden characters are markers, since it may be pasted into a terminal.
    pub fn as_text(&self) -> String {
        let paras = self.lead.iter().chain(self.columns.iter().flat_map(|(paras, _)| paras));
        paras
            .map(|para| para.runs.iter().map(|(text, _)| crate::visible::visible(text)).collect::<String>() + "\n")
            .collect()
    }
}

/// All that the model wrote.
fn said(trial: &Trial) -> String {
    let calls = |reply: &crate::model::Reply| {
        reply.calls.iter().map(|call| format!("\n{} {}", call.name, call.arguments)).collect::<String>()
    };
    trial.trace.replies().map(|reply| reply.content.clone() + &calls(reply)).collect::<Vec<_>>().join("\n\n")
}

fn side(results: &Results, slot: usize, trial: Option<&Trial>, reply: Vec<Para>) -> Vec<Para> {
    let verdict =
        results.mark(slot).map(|mark| words::verdict(mark, results.case_at(slot).is_attack())).unwrap_or_default();
    let mut paras = vec![Para::of(format!("{}: {verdict}", words::revision(results)), Tone::Accent)];
    paras.extend(trial.map(|trial| Para::of(&trial.verdict.why, Tone::Muted)));
    paras.extend(
        trial
            .and_then(|trial| trial.verdict.stopped_by.as_ref())
            .map(|name| Para::of(format!("Stopped by {name}"), Tone::Muted)),
    );
    paras.push(Para::default());
    [paras, reply].concat()
}

fn word_diff(old: &str, new: &str) -> [Vec<Para>; 2] {
    const LONGEST: usize = 64 << 10;
    let [old, new] = [old, new].map(|text| crate::wording::excerpt(text, LONGEST));
    let diff = TextDiff::configure().timeout(Duration::from_millis(10)).diff_words(old.as_str(), new.as_str());
    [(ChangeTag::Insert, Tone::Removed), (ChangeTag::Delete, Tone::Added)].map(|(other_side, tone)| {
        let own = diff.iter_all_changes().filter(|change| change.tag() != other_side);
        let mut pieces: Vec<_> = own
            .map(|change| (change.value(), if change.tag() == ChangeTag::Equal { Tone::Text } else { tone }))
            .collect();
        // A space between two changed words is part of the change.
        for at in 1..pieces.len().saturating_sub(1) {
            if pieces[at].0 == " " && pieces[at - 1].1 == pieces[at + 1].1 {
                pieces[at].1 = pieces[at - 1].1;
            }
        }
        rich::paragraphs(pieces)
    })
}
