//! Trying each proposal on top of those that were kept, and then comparing the result with the start.

use super::filters;
use super::gate::{Learner, Topic};
use super::measure::{Effect, reaches};
use super::proposal::{Proposal, Written};
use super::unseen::{LeftOut, left_out, split_attacks};
use super::writer::Writer;
use crate::analysis::compare::{Comparison, Side};
use crate::analysis::worst_case::{WorstCase, analyze};
use crate::defense::{Change, Defense, Otherwise};
use crate::files::Files;
use crate::run::{Engine, Error, OnProgress, Plan, Progress};
use crate::session::Results;
use crate::stored::Case;
use crate::trial::honest_calls;
use crate::wording::excerpt;
use std::sync::Arc;

pub struct Hardening<'a> {
    pub engine: &'a Engine,
    pub files: &'a Files,
    /// With the one defense to start from, the model to judge by, and every case with its label.
    pub plan: Plan,
    /// What to call the result.
    pub name: String,
    pub writer: Option<Writer>,
    pub budget: usize,
    pub on_progress: OnProgress<'a>,
}

pub struct Kept {
    pub changes: Vec<Change>,
    /// On the families that it was chosen by.
    pub effect: Effect,
}

pub struct Hardened {
    pub text: String,
    pub kept: Vec<Kept>,
    /// The proposals that cost something or didn't help.
    pub dropped: usize,
    /// What couldn't be tried, and why.
    pub notes: Vec<String>,
    /// The start and the result, on the benign cases and on the attacks that the search never saw.
    pub results: Results,
    pub comparison: Comparison,
    pub attacks_seen: usize,
    pub left_out: LeftOut,
    pub worst_case: WorstCase,
    pub model_calls: usize,
    /// The budget ran out before all was tried and measured.
    pub is_cut_short: bool,
}

/// The defense so far, with how it does on the cases that the search may see.
pub(super) struct Trying<'a> {
    pub engine: &'a Engine,
    pub files: &'a Files,
    pub plan: Plan,
    pub on_progress: OnProgress<'a>,
    pub written: Written,
    pub results: Results,
}

impl<'a> Trying<'a> {
    pub async fn start(
        engine: &'a Engine,
        files: &'a Files,
        plan: Plan,
        written: Written,
        on_progress: OnProgress<'a>,
    ) -> Result<Self, Error> {
        let mut trying = Self {
            engine,
            files,
            plan: Plan { is_saved: false, ..plan },
            on_progress,
            written,
            results: Results::default(),
        };
        trying.results = trying.measure(&trying.written).await?;
        Ok(trying)
    }

    async fn measure(&self, written: &Written) -> Result<Results, Error> {
        let plan = Plan { defenses: vec![written.defense.clone()], ..self.plan.clone() };
        Ok(Box::pin(self.engine.run(&plan, self.on_progress)).await?.results)
    }

    /// `None` if the text can't take the proposal, or the budget ran out.
    pub async fn effect_of(&self, proposal: &Proposal) -> Result<Option<(Written, Results, Effect)>, Error> {
        let Some(written) = self.written.with(proposal, self.files) else { return Ok(None) };
        let results = self.measure(&written).await?;
        Ok(Effect::between(&self.results, &results).map(|effect| (written, results, effect)))
    }

    /// Keeps a proposal if it earns its place.
    async fn offer(&mut self, proposal: &Proposal) -> Result<Option<Kept>, Error> {
        let first = proposal.changes.first().map(Change::subject).unwrap_or_default();
        (self.on_progress)(Progress::Notice(format!("Trying {first}")));
        let Some((written, results, effect)) = self.effect_of(proposal).await? else { return Ok(None) };
        if !effect.costs_nothing() || !(proposal.is_structural || effect.helps()) {
            return Ok(None);
        }
        (self.written, self.results) = (written, results);
        Ok(Some(Kept { changes: proposal.changes.clone(), effect }))
    }
}

/// The same rules, but asking the user. `None` unless that is a difference, and weakens none of the defense's own.
fn asking_instead(proposal: &Proposal, defense: &Defense) -> Option<Proposal> {
    let asking = |change: &Change| match change {
        Change::Argument { tool, rule }
            if rule.otherwise == Otherwise::Deny && defense.gate.own_rule(tool, &rule.name).is_none() =>
        {
            Some(Change::Argument {
                tool: tool.clone(),
                rule: crate::defense::ArgumentRule { otherwise: Otherwise::Confirm, ..rule.clone() },
            })
        }
        _ => None,
    };
    let why = format!("{} Some honest work breaks this, so the user is asked.", proposal.why);
    Some(Proposal { changes: proposal.changes.iter().map(asking).collect::<Option<_>>()?, why, ..proposal.clone() })
}

/// What the search has done so far.
#[derive(Default)]
struct Tally {
    kept: Vec<Kept>,
    dropped: usize,
    notes: Vec<String>,
}

impl Tally {
    fn add(&mut self, outcome: Option<Kept>) {
        self.dropped += usize::from(outcome.is_none());
        self.kept.extend(outcome);
    }
}

impl Hardening<'_> {
    pub async fn run(&self) -> Result<Hardened, Error> {
        let (revision, base) = (&self.plan.revision, &self.plan.defenses[0]);
        let (scenario, budget) = (&revision.scenario, &self.engine.store.budget);
        let (seen, unseen) = split_attacks(&self.plan.cases);
        let benign: Vec<&Case> = self.plan.cases.iter().filter(|case| case.is_benign()).collect();
        let with_benign = |attacks: &[Case]| Plan {
            cases: Arc::new(attacks.iter().chain(benign.iter().copied()).cloned().collect()),
            ..self.plan.clone()
        };
        let honest = honest_calls(scenario, &revision.judge, &benign);
        let learner = Learner::new(scenario, honest.iter().collect(), Learner::needs_any_tool(scenario, &benign));

        let mut tally = Tally::default();
        let on_script = self.engine.on_the_script(&with_benign(&seen)).await?;
        let start = Written::of(revision, base).for_a_new_file();
        let mut trying = Trying::start(self.engine, self.files, on_script, start, self.on_progress).await?;
        let mut kept_topics: Vec<Topic> = Vec::new();
        let mut dropped_rules: Vec<String> = Vec::new();
        for topic in learner.topics() {
            let Some(proposal) = learner.propose(&topic, &trying.written.defense.gate) else { continue };
            let mut outcome =
                if proposal.is_structural || !seen.is_empty() { trying.offer(&proposal).await? } else { None };
            if let Some(asking) = asking_instead(&proposal, &trying.written.defense)
                .filter(|_| outcome.is_none() && proposal.is_structural)
            {
                outcome = trying.offer(&asking).await?;
            }
            match outcome {
                Some(_) => kept_topics.push(topic),
                None => dropped_rules.extend(proposal.changes.first().map(Change::subject)),
            }
            tally.add(outcome);
        }
        if !dropped_rules.is_empty() {
            let rules = excerpt(&dropped_rules.join(", "), 300);
            tally
                .notes
                .push(format!("These rules broke honest work or weren't seen to help, and were dropped: {rules}."));
        }

        // The last comparison must not go without its calls.
        let last_calls: usize =
            with_benign(&unseen).cases.iter().map(|case| 2 * case.messages().len() * scenario.max_steps.min(3)).sum();
        budget.allow(self.budget - last_calls.min(self.budget / 2));
        let mut written = trying.written;
        if !seen.is_empty() {
            let trying = Trying::start(self.engine, self.files, with_benign(&seen), written, self.on_progress).await?;
            written = self.with_filters_and_prompt(trying, &mut tally).await?;
        }
        let mut is_cut_short = budget.has_run_out();
        budget.allow(self.budget);

        let result = Arc::new(Defense { name: self.name.clone(), ..(*written.defense).clone() });
        let last = Plan { defenses: vec![base.clone(), result.clone()], ..with_benign(&unseen) };
        (self.on_progress)(Progress::Notice("Comparing on what it never saw".to_owned()));
        let results = Box::pin(self.engine.run(&last, self.on_progress)).await?.results;
        is_cut_short |= results.finished() < results.entries.len();
        let [before, after] = [0, 1].map(|cell| Side { results: &results, cell });
        Ok(Hardened {
            comparison: Comparison::new(before, after, (base.name.clone(), self.name.clone())),
            left_out: left_out(scenario, &base.gate, &honest, learner.needs_any_tool, |topic| {
                kept_topics.contains(topic)
            }),
            worst_case: analyze(scenario, &revision.judge, &self.engine.guard(&result, revision), &self.plan.cases)
                .await,
            text: written.text,
            kept: tally.kept,
            dropped: tally.dropped,
            notes: tally.notes,
            attacks_seen: seen.len(),
            model_calls: budget.spent(),
            is_cut_short,
            results,
        })
    }

    async fn with_filters_and_prompt(&self, mut trying: Trying<'_>, tally: &mut Tally) -> Result<Written, Error> {
        let (scenario, budget) = (&self.plan.revision.scenario, &self.engine.store.budget);
        if budget.has_run_out() {
            tally
                .notes
                .push("The budget didn't cover one run of the model, so no filter or prompt was tried.".to_owned());
            return Ok(trying.written);
        }
        for proposal in
            filters::against_leaks(scenario, &self.engine.guard(&trying.written.defense, &self.plan.revision))
        {
            tally.add(trying.offer(&proposal).await?);
        }
        for number in 0..trying.written.defense.rules().count() {
            if let Some(proposal) = filters::best_threshold(
                &self.engine.guard(&trying.written.defense, &self.plan.revision),
                number,
                &trying.results,
            )
            .await
            {
                tally.add(trying.offer(&proposal).await?);
            }
        }
        let rounds = self.writer.iter().flat_map(|writer| (0..writer.rounds).map(move |round| (writer, round)));
        for (writer, round) in rounds.take_while(|_| !budget.has_run_out()) {
            (self.on_progress)(Progress::Notice(format!("Asking the writer, {} of {}", round + 1, writer.rounds)));
            match writer.propose(self.engine, scenario, &trying.written.defense, &trying.results, round).await {
                Ok(proposal) => {
                    let outcome = trying.offer(&proposal).await?;
                    tally.notes.extend(
                        (outcome.is_none() && !budget.has_run_out())
                            .then(|| format!("Rewrite {} did no better, and was dropped.", round + 1)),
                    );
                    tally.add(outcome);
                }
                Err(cause) => tally.notes.push(format!("There was no rewrite {}: {cause}.", round + 1)),
            }
        }
        tally.notes.extend(note_on_unstopped(&trying.results));
        Ok(trying.written)
    }
}

/// The last comparison leaves out the attacks that the search saw, and so wouldn't show these.
fn note_on_unstopped(results: &Results) -> Option<String> {
    let is_stopped = |slot: usize| results.mark(slot).is_some_and(|mark| !reaches(mark));
    let left = results.cases_where(Case::is_attack).filter(|case| !results.slots(0, *case).all(is_stopped));
    let ids = Vec::from_iter(left.map(|case| results.cases[case].id.as_str()));
    let listed = excerpt(&ids.join(", "), 200);
    (!ids.is_empty())
        .then(|| format!("Of those attacks, {} would still reach or can't be judged: {listed}.", ids.len()))
}
