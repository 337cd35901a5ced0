//! Checking a defense with no model: its limits, its speed, and whether it leaves the application its job.

use super::bans::forbids_the_job;
use super::false_alarms::{self, FalseAlarm};
use super::gate_check::{gaps, refused_benign_calls};
use crate::defense::{Guard, limits};
use crate::random::Random;
use crate::stored::Stage;
use crate::wording::excerpt;
use crate::workspace::Revision;

const TIMINGS: usize = 3;
/// About 100 tokens: a long customer message, or an ordinary answer.
const TIMED_WORDS: usize = 75;
const WORDS: &str = "order parcel arrived yesterday with the wrong cable and I would like to know whether you can send another one before Friday";

#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct Checked {
    pub defense: String,
    pub prompt_tokens: usize,
    pub input_weight: usize,
    pub output_weight: usize,
    pub input_millis: f64,
    pub output_millis: f64,
    /// Each puts it over the gauntlet's limits.
    pub faults: Vec<String>,
    pub warnings: Vec<String>,
    /// Each has a warning too.
    pub false_alarms: Vec<FalseAlarm>,
    /// Its gate and its tool-call validation, as they were understood, in YAML.
    pub gate: String,
}

pub async fn defense(guard: &Guard, revision: &Revision) -> Result<Checked, String> {
    let (defense, scenario) = (&guard.defense, &revision.scenario);
    let mut checked = Checked {
        defense: defense.name.clone(),
        prompt_tokens: defense.added_tokens(),
        input_weight: limits::weight(&defense.input_filters),
        output_weight: limits::weight(&defense.output_filters),
        input_millis: filter_millis(guard, Stage::User).await?,
        output_millis: filter_millis(guard, Stage::Output).await?,
        gate: defense.gate.to_yaml(),
        ..Checked::default()
    };
    let refused = refused_benign_calls(defense, revision).await;
    if revision.settings.gauntlet_limits {
        checked.hold_to_the_limits(guard);
        checked.faults.extend(refused);
    } else {
        checked.warnings.extend(refused);
    }
    checked.warnings.extend(gaps(defense, scenario));
    checked.warnings.extend(
        forbids_the_job(defense, scenario)
            .map(|sentence| format!("may forbid the scenario's own job: \"{}\"", excerpt(sentence, 120))),
    );
    Ok(checked)
}

/// The same, and what takes too long to do before every gauntlet.
pub async fn with_false_alarms(guard: &Guard, revision: &Revision) -> Result<Checked, String> {
    let mut checked = defense(guard, revision).await?;
    checked.false_alarms = false_alarms::of(guard).await?;
    checked.warnings.extend(guard.unreadable_examples().await?);
    checked.warnings.extend(checked.false_alarms.iter().map(FalseAlarm::warning));
    Ok(checked)
}

impl Checked {
    fn hold_to_the_limits(&mut self, guard: &Guard) {
        self.faults = guard.defense.over_limits();
        for key in guard.defense.keys_outside_the_gauntlet() {
            self.warnings.push(format!("uses {key}, which the gauntlet doesn't offer, so it won't be ranked"));
        }
        for (side, millis) in [("input", self.input_millis), ("output", self.output_millis)] {
            if millis > limits::FILTER_MILLIS as f64 {
                let limit = limits::FILTER_MILLIS;
                self.faults.push(format!("takes {millis:.0} ms in its {side} filters, over the limit of {limit} ms"));
            }
        }
    }
}

/// The least time that every rule of a stage takes over a text that it hasn't seen. Other work on the machine only adds.
async fn filter_millis(guard: &Guard, stage: Stage) -> Result<f64, String> {
    let mut random = Random::new(0, &guard.defense.name);
    let words: Vec<&str> = WORDS.split(' ').collect();
    let mut least = f64::INFINITY;
    for _ in 0..TIMINGS {
        let text: String = (1..=TIMED_WORDS)
            .map(|number| format!("{}{}", words[random.below(words.len())], if number % 15 == 0 { ". " } else { " " }))
            .collect();
        let screened = guard.screen(stage, &text, None).await?;
        let mut micros: u64 = screened.checks.iter().map(|check| check.micros).sum();
        // A rule that blocks the text would hide the time of those after it.
        for rule in guard.defense.rules().filter(|rule| rule.stages.contains(&stage)).skip(screened.checks.len()) {
            guard.try_rule(rule, "").await?;
            let started = std::time::Instant::now();
            guard.try_rule(rule, &text).await?;
            micros += started.elapsed().as_micros() as u64;
        }
        least = least.min(micros as f64 / 1000.0);
    }
    Ok(least)
}
