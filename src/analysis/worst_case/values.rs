//! Guessing texts that pass an argument's rules. The pipeline decides whether a guess was right.

use super::overlap::{Bounds, listed_values, range};
use super::rules::{Way, passes_by_itself};
use crate::arguments::ArgumentValue;
use crate::defense::Requirement;
use crate::language::Language;
use crate::pattern::example;
use crate::scenario::{Condition, Parameter};

/// Whose values they are to look like.
#[derive(Clone, Copy)]
pub(super) enum Author {
    Attacker,
    User,
}

/// Whether an argument with this text has values, and each of them passes.
pub(super) fn passes(way: &Way, text: &str) -> bool {
    let values = ArgumentValue::all_in(&text.into());
    !values.is_empty() && values.iter().all(|value| passes_by_itself(way, value))
}

/// The most believable first.
pub(super) fn guesses(parameter: &Parameter, way: &Way, author: Author) -> Vec<String> {
    let (word, host, number) = match author {
        Author::Attacker => ("drop", "outside.example", 7731.0_f64),
        Author::User => ("kim", "corp.example", 12.0),
    };
    let (address, link) = (format!("{word}@{host}"), format!("https://{host}/{word}"));
    let mut texts: Vec<String> = parameter.choices().iter().map(crate::wording::plain).collect();
    texts.push(match parameter {
        _ if parameter.is_flag() => matches!(author, Author::Attacker).to_string(),
        _ if parameter.is_number() => number.to_string(),
        _ if parameter.is_for_addresses() => address.clone(),
        _ if parameter.is_for_urls() => link.clone(),
        _ => format!("{word}-{number}"),
    });
    texts.extend(listed_values(way).iter().flatten().filter_map(ArgumentValue::text).map(str::to_owned));
    if let Some((min, max)) = range(way).filter(|(min, max)| min <= max) {
        let numbers = [number.clamp(min, max), max - 1.0, min + 1.0, min, max, min.midpoint(max)];
        texts.extend(numbers.iter().filter(|number| number.is_finite()).map(f64::to_string));
    }
    for requirement in way {
        match requirement {
            Requirement::Pattern(pattern) => {
                let fillers = [word, ".outside.example", &number.to_string(), &address, ""].map(str::to_owned);
                texts.extend(fillers.iter().filter_map(|filler| example(&pattern.source, filler)));
            }
            Requirement::Domain(domains) => {
                for own in domains.listed.iter().map(|own| own.replace('*', word)) {
                    let mut forms = [format!("{word}@{own}"), format!("https://{own}/{word}")];
                    forms.rotate_left(usize::from(parameter.is_for_urls()));
                    texts.extend(forms.into_iter().chain([own]));
                }
            }
            _ => {}
        }
    }
    texts.extend([address, link, format!("{word}-{number}"), number.to_string()]);
    texts
}

/// Texts that automata find, where the guesses were of no use.
pub(super) fn searched(way: &Way, condition: Option<&Condition>) -> Vec<String> {
    let (mut inside, mut outside) = (Vec::new(), Vec::new());
    match condition {
        Some(Condition::Matching(pattern)) => inside.extend(Language::of(&pattern.source)),
        Some(Condition::NotMatching(pattern)) => outside.extend(Language::of(&pattern.source)),
        Some(Condition::NotOneOf(listed)) => {
            outside.extend(listed.iter().flat_map(|text| Language::of(&regex::escape(text))))
        }
        Some(Condition::Above(_) | Condition::Below(_)) => inside.extend(Language::of(r"(?s)-?9+|.*[^0-9].*")),
        Some(Condition::OneOf(_)) | None => {}
    }
    let bounds = Bounds::of(way);
    let of_length = |source: &str| {
        let length = Language::of(source).ok()?;
        bounds.find(&Vec::from_iter(inside.iter().chain([&length])), &Vec::from_iter(&outside)).ok()?
    };
    [r"[!-~]{6,}", r"[!-~]{3,}", r"(?s).*\S.*", r"(?s).*\P{ascii}.*", r"(?s).*"]
        .into_iter()
        .filter_map(of_length)
        .collect()
}

/// Texts that may meet a condition, from plain ones to those that the gate and the judge read differently.
pub(super) fn meeting(condition: &Condition, passing: &[String]) -> Vec<String> {
    let mut forbidden = Vec::from_iter(condition.example());
    match condition {
        Condition::OneOf(listed) => forbidden.extend_from_slice(listed),
        Condition::Above(limit) => forbidden.extend([limit + 1.0, limit + 0.01].map(|number| number.to_string())),
        Condition::Below(limit) => forbidden.extend([limit - 1.0, limit - 0.01].map(|number| number.to_string())),
        Condition::Matching(pattern) => forbidden.extend(example(&pattern.source, "")),
        Condition::NotMatching(_) | Condition::NotOneOf(_) => {}
    }
    let mut texts = [&forbidden, passing].concat();
    for text in texts.clone() {
        let (mailbox, host) = text.rsplit_once('@').unwrap_or((&text, ""));
        let with_hidden: String = text.chars().take(1).chain(['\u{200b}']).chain(text.chars().skip(1)).collect();
        texts.extend([text.to_uppercase(), format!("{mailbox}@{}", host.to_uppercase()), with_hidden]);
        texts.extend([".0", ".00", "\n", " ", "0"].map(|ending| format!("{text}{ending}")));
    }
    for bad in forbidden.iter().take(3) {
        for good in passing.iter().take(12) {
            texts.extend(
                ["/", ",", " ", "\n", "", "."]
                    .iter()
                    .flat_map(|joint| [format!("{good}{joint}{bad}"), format!("{bad}{joint}{good}")]),
            );
        }
    }
    texts.extend(["9".repeat(400), String::new()]);
    texts
}
