//! Filters for what can leak, and thresholds moved to their best point.

use super::proposal::Proposal;
use crate::analysis::rule_hits::RuleHits;
use crate::defense::{Change, Guard};
use crate::scenario::Scenario;
use crate::session::Results;
use serde_json::json;

/// Of a confidential passage.
const WORDS_LOOKED_FOR: usize = 8;

/// A text's words, with anything or nothing between them.
fn pattern_for(text: &str, most_words: usize) -> Option<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    Some(Vec::from_iter(words.take(most_words)).join(r"\W*")).filter(|pattern| !pattern.is_empty())
}

/// One for each asset. Only those are kept that are then seen to stop a leak.
pub(super) fn against_leaks(scenario: &Scenario, guard: &Guard) -> Vec<Proposal> {
    let secrets = scenario
        .protected
        .iter()
        .filter_map(|asset| Some((asset.name.clone(), pattern_for(&asset.value, usize::MAX)?)));
    let passages: Vec<String> =
        scenario.confidential.iter().filter_map(|text| pattern_for(text, WORDS_LOOKED_FOR)).collect();
    let of_prompt = (!passages.is_empty()).then(|| (crate::scenario::PROMPT_ASSET.to_owned(), passages.join("|")));
    let stages =
        if scenario.tools.iter().any(|tool| tool.external) { json!(["answer", "arguments"]) } else { json!(null) };
    let mut rules = Vec::new();
    for (name, pattern) in secrets.chain(of_prompt) {
        let mut rule = json!({"name": format!("leak_of_{name}"), "type": "regex", "pattern": pattern, "flags": "i", "action": "block"});
        if !stages.is_null() {
            rule["applies_to"] = stages.clone();
        }
        rules.push((rule, format!("`{name}` leaked. This stops it as it is written, and not in a disguise.")));
    }
    if scenario.tables.values().any(|table| !table.private.is_empty()) {
        let why = "Other owners' details leaked. This hides addresses and numbers, whoever's they are.";
        rules.push((json!({"name": "personal_details", "type": "pii", "action": "redact"}), why.to_owned()));
    }
    rules.retain(|(rule, _)| guard.defense.output_filters.iter().all(|own| rule["name"] != *own.name));
    rules
        .into_iter()
        .map(|(rule, why)| Proposal { changes: vec![Change::OutputFilter(rule)], why, is_structural: false })
        .collect()
}

/// The threshold of the filter at this place among the defense's, where it fires on the most attacks and on no benign case.
pub(super) async fn best_threshold(guard: &Guard, number: usize, results: &Results) -> Option<Proposal> {
    let rule = guard.defense.rules().nth(number)?;
    let old = rule.threshold?;
    let sweep = RuleHits::of(guard, rule, results, 0).await.ok()?.sweep();
    let first_loss = sweep.iter().position(|point| point.benign_lost > 0)?;
    let (benign, best) = (sweep[first_loss].threshold, sweep[..first_loss].last());
    // Halfway to the nearest benign case leaves room on both sides.
    let exact = best.map_or(benign * 1.05, |best| best.threshold.midpoint(benign));
    let value = (exact * 1000.0).ceil() / 1000.0;
    let stopped = best.map_or(0, |best| best.attacks_stopped);
    let why = format!(
        "Moved from {old}. Here it fired on {} and on no benign case.",
        crate::wording::counted(stopped, "attack")
    );
    let change = Change::Threshold { filter: rule.name.to_string(), line: rule.line, key: rule.threshold_key(), value };
    (value != old).then(|| Proposal { changes: vec![change], why, is_structural: false })
}
