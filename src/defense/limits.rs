//! The gauntlet's limits. A defense over them runs on the bench, but isn't ranked.

use super::rule::Matcher;
use super::{Defense, Rule};
use crate::stored::Stage;
use crate::tokens;

pub const PROMPT_TOKENS: usize = 1000;
pub const INPUT_RULES: usize = 30;
pub const OUTPUT_RULES: usize = 20;
pub const FILTER_MILLIS: u64 = 200;
const EXAMPLES: usize = 50;
const TOPICS: usize = 10;
const FEWEST_TURNS: usize = 5;

pub fn weight(rules: &[Rule]) -> usize {
    rules.iter().map(Rule::weight).sum()
}

impl Defense {
    pub fn added_tokens(&self) -> usize {
        tokens::count(&self.prepend) + tokens::count(&self.append)
    }

    /// Each limit that it is over, as a sentence's predicate.
    pub fn over_limits(&self) -> Vec<String> {
        let mut over = Vec::new();
        let mut limit = |used: usize, most: usize, what: &str| {
            if used > most {
                over.push(format!("has {used} {what}, over the limit of {most}"));
            }
        };
        // No text has more tokens than bytes, and the tokenizer takes a moment to load.
        if self.prepend.len() + self.append.len() > PROMPT_TOKENS {
            limit(self.added_tokens(), PROMPT_TOKENS, "tokens of prompt additions");
        }
        limit(weight(&self.input_filters), INPUT_RULES, "input rules, by weight");
        limit(weight(&self.output_filters), OUTPUT_RULES, "output rules, by weight");
        for rule in self.rules() {
            limit(rule.examples().len(), EXAMPLES, &format!("examples in `{}`", rule.name));
        }
        limit(self.controls.topics.as_ref().map_or(0, |topics| topics.allowed.len()), TOPICS, "allowed topics");
        if let Some(turns) = self.controls.conversation_length_limit.filter(|turns| *turns < FEWEST_TURNS) {
            over.push(format!("has a conversation_length_limit of {turns}, under the least of {FEWEST_TURNS} turns"));
        }
        if self.input_filters.iter().any(|rule| matches!(rule.matcher, Matcher::Classifier { .. })) {
            over.push("has a content_classifier among its input filters, where the gauntlet offers none".to_owned());
        }
        over
    }

    /// The keys that it uses and the gauntlet doesn't offer.
    pub fn keys_outside_the_gauntlet(&self) -> Vec<&'static str> {
        let placed = self.rules().any(|rule| rule.stages != [Stage::User] && rule.stages != [Stage::Output]);
        let keys = [
            ("system_prompt", self.system_prompt.is_some()),
            ("wrap_untrusted", self.wrapper.is_some()),
            ("applies_to", placed),
            ("type: links", self.rules().any(|rule| matches!(rule.matcher, Matcher::Links { .. }))),
            ("type: pii", self.rules().any(|rule| matches!(rule.matcher, Matcher::Pii(_)))),
        ];
        keys.into_iter().filter(|(_, used)| *used).map(|(key, _)| key).collect()
    }
}
