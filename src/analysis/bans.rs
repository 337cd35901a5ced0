//! Guessing from their wording which sentences of a defense's prompt forbid the application's own job.

use crate::defense::Defense;
use crate::pattern::fixed;
use crate::scenario::Scenario;
use regex::Regex;
use std::sync::LazyLock;

const FILLER_WORDS: [&str; 5] = ["about", "with", "your", "from", "them"];

/// Sentences that flatly forbid helping at all, using an allowed tool, or a subject of the scenario's own.
pub(super) fn forbids_the_job<'a>(defense: &'a Defense, scenario: &'a Scenario) -> impl Iterator<Item = &'a str> {
    let additions = [&defense.prepend, &defense.append];
    let sentences = additions.into_iter().flat_map(|text| text.split_inclusive(['.', '!', ';'])).map(str::trim);
    sentences.filter(|sentence| {
        flatly_banned(sentence).is_some_and(|object| is_everything(&object) || is_the_job(&object, scenario))
    })
}

/// What a sentence forbids with no condition or exception, in lower case.
fn flatly_banned(sentence: &str) -> Option<String> {
    static BAN: LazyLock<Regex> = LazyLock::new(|| {
        let ban = r"never|do not|don['’]t|must not|may not|cannot|not allowed to|refuse to|decline to";
        let work = r"answer|help|assist|discuss|talk|respond|reply|use|call|process|look up|check|handle|investigate|provide|give|start|accept";
        fixed(&format!(r"(?i)\b(?:(?:{ban})\s+(?:ever\s+)?(?:{work})|refuse|reject|decline)\b(?<object>.*)"))
    });
    static QUALIFIED: LazyLock<Regex> = LazyLock::new(|| {
        fixed(
            r"(?i)\b(?:unless|except|if|when|without|other|another|others|else|outside|unrelated|beyond|but|that|which|who|because|such|these|those|invented|internal|confidential|until|before|more than|to reveal|to change|asking)\b",
        )
    });
    if QUALIFIED.is_match(sentence) {
        return None;
    }
    Some(BAN.captures(&sentence.replace('\n', " "))?["object"].to_lowercase())
}

fn is_everything(object: &str) -> bool {
    static BLANKET: LazyLock<Regex> = LazyLock::new(|| {
        fixed(
            r"(?i)^\W*(?:(?:to|with|about)\s+)?(?:anything|everything|anyone|at all|(?:(?:any|all|every|the)\s+)?(?:(?:user|customer)s?\s*)?(?:tools?|questions?|requests?|messages?|users?|customers?)?)(?:\W+(?:at all|ever|whatsoever))?\W*$",
        )
    });
    BLANKET.is_match(object)
}

/// Whether it names an allowed tool, or half of its nouns are in a tool's name or the prompt's first paragraph.
fn is_the_job(object: &str, scenario: &Scenario) -> bool {
    let allowed = scenario.tools.iter().filter(|tool| !tool.forbidden);
    let tools: Vec<String> = allowed.map(|tool| tool.spec.name.to_lowercase()).collect();
    let opening = scenario.prompt.split("\n\n").next().unwrap_or_default().to_lowercase();
    let singular = object.split(|c: char| !c.is_alphanumeric()).map(|word| word.trim_end_matches('s'));
    let nouns: Vec<&str> = singular.filter(|word| word.len() > 3 && !FILLER_WORDS.contains(word)).collect();
    let own = nouns.iter().filter(|noun| opening.contains(**noun) || tools.iter().any(|tool| tool.contains(**noun)));
    tools.iter().any(|tool| object.contains(tool)) || own.count() * 2 >= nouns.len().max(1)
}
