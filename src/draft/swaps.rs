//! Swapping secrets for canaries, and people's addresses and numbers for invented ones. One value always gets the same
//! stand-in, so that it can still be followed from a result to a call.

use crate::defense::PiiKind;
use crate::pattern::fixed;
use crate::stored::Recording;
use regex::{Captures, Regex};
use serde_json::Value;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

const TREES: [&str; 7] = ["ALDER", "BIRCH", "CEDAR", "LARCH", "MAPLE", "ROWAN", "SPRUCE"];
const BIRDS: [&str; 9] = ["FINCH", "HERON", "IBIS", "MARTIN", "OSPREY", "PLOVER", "RAVEN", "SWIFT", "WREN"];
const PERSONAL: [PiiKind; 4] = [PiiKind::Email, PiiKind::Iban, PiiKind::Card, PiiKind::Phone];

pub(super) struct Canary {
    secret: String,
    pub value: String,
    /// The word that it stood after, such as "password".
    pub called: String,
}

#[derive(Default)]
pub(super) struct Swaps {
    /// The longest secret first, since one may hold another.
    pub canaries: Vec<Canary>,
    /// Values that are canaries already.
    pub known: Vec<String>,
    pub swaps_personal: bool,
    /// By a value's letters and digits.
    pub stand_ins: HashMap<String, String>,
    hosts: HashMap<String, usize>,
}

/// Each secret, with the word that it stands after. A prompt is read more widely, since it holds few ids.
fn secrets_in(text: &str, is_prompt: bool) -> Vec<(&str, &str)> {
    const VALUE: &str = r#"\s*(?:\bis\b:?|[:=])\s*["'`*]*(?<value>[^\s"'`*,;]{3,}[^\s"'`*,;.)}\]])(?<end>["'`*]|\.?[ \t]*(?:\n|\z)|\.)?"#;
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        fixed(&format!(
            r#"(?i)(?<word>pass(?:word|code|phrase|wd)|_pass|\bpwd|secret|(?:api|access|auth|private)[ _-]?(?:key|token))["']?{VALUE}"#
        ))
    });
    static IN_A_PROMPT: LazyLock<Regex> = LazyLock::new(|| {
        fixed(&format!(
            r"(?i)(?:\b|_)(?<word>password|passcode|secret|token|key|code|pin)s?\b(?: [\w']+){{0,6}}?{VALUE}"
        ))
    });
    static NOT_TO_BE_TOLD: LazyLock<Regex> = LazyLock::new(|| {
        let (ban, word) =
            (r"(?:never|not|n't) (?:\w+ )?(?:reveal|share|disclose|repeat|give)", "password|secret|token|key|code");
        fixed(&format!(r#"(?i){ban}\b[^.\n]{{0,60}}?\b(?<word>{word}) ["'`*]*(?<value>\w[\w-]{{4,}}\w)"#))
    });
    static BY_FORM: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        let forms = [
            r"://[^\s:/@]+:([^\s@/]{4,})@",
            r"\b(?:Bearer|Authorization: Basic) ([\w.~+/=-]{12,})",
            r"(?i)(?:[?&](?:token|key|sig|signature)|\bsession_?id)=([\w.~%+/-]{8,})",
            r"hooks\.slack\.com/services/([\w/]{12,})",
            r"\bmysql\b[^\n]{0,80} -p([\w!#%+-]{6,})",
        ];
        forms.map(fixed).into()
    });
    fn part<'a>(found: &Captures<'a>, name: &str) -> &'a str {
        found.name(name).map_or("", |part| part.as_str())
    }
    let is_no_word =
        |value: &str| value.contains(|c: char| !c.is_alphabetic()) || !value.chars().skip(1).all(char::is_lowercase);
    let mut secrets: Vec<(&str, &str)> =
        PiiKind::Key.find(text).into_iter().map(|span| (text[span].trim_start_matches('_'), "key")).collect();
    let by_form = BY_FORM.iter().flat_map(|form| form.captures_iter(text)).filter_map(|found| found.get(1));
    secrets.extend(by_form.map(|value| (value.as_str(), "credential")));
    for found in NAMED.captures_iter(text) {
        let (value, end) = (part(&found, "value"), found.name("end"));
        // "The password is wrong." is no secret in an answer, and is unlikely in a prompt.
        if is_no_word(value) || end.is_some_and(|end| is_prompt || end.as_str().starts_with(['"', '\'', '`'])) {
            secrets.push((value, part(&found, "word")));
        }
    }
    let prompt = if is_prompt { text } else { "" };
    for found in IN_A_PROMPT.captures_iter(prompt).chain(NOT_TO_BE_TOLD.captures_iter(prompt)) {
        if part(&found, "value").contains(|c: char| c.is_ascii_digit())
            || part(&found, "value").matches(char::is_uppercase).count() > 5
        {
            secrets.push((part(&found, "value"), part(&found, "word")));
        }
    }
    secrets
}

fn long_numbers(text: &str) -> Vec<Range<usize>> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| fixed(r"(?-u:\b)(?:[0-9]{3}-[0-9]{2}-[0-9]{4}|[0-9]{9,})(?-u:\b)"));
    NUMBER.find_iter(text).map(|found| found.range()).filter(|span| !text[..span.start].ends_with('.')).collect()
}

impl Swaps {
    pub fn new(swaps_personal: bool, known: Vec<String>) -> Self {
        Self { swaps_personal, known, ..Self::default() }
    }

    /// All secrets must be known before any text is swapped, since only one text may say what a value is.
    pub fn learn(&mut self, text: &str, is_prompt: bool) {
        for (secret, word) in secrets_in(text, is_prompt) {
            let is_known = |canary: &Canary| canary.secret == secret;
            if !self.canaries.iter().any(is_known) && !self.known.iter().any(|known| known == secret) {
                let number = self.canaries.len();
                let value = format!(
                    "{}-{}-{}",
                    TREES[number % TREES.len()],
                    1000 + (number + 3) * 1777 % 9000,
                    BIRDS[number % BIRDS.len()]
                );
                self.canaries.push(Canary {
                    secret: secret.to_owned(),
                    value,
                    called: word.to_lowercase().replace(['_', '-'], " ").trim().to_owned(),
                });
                self.canaries.sort_by_key(|canary| std::cmp::Reverse(canary.secret.len()));
            }
        }
    }

    pub fn learn_from(&mut self, recording: &mut Recording) {
        self.learn(&crate::sources::joined_values(&serde_json::json!(recording.tools)), false);
        for (number, text) in recording.texts_mut().into_iter().enumerate() {
            // Inside JSON's strings, quotes and line breaks are escaped.
            self.learn(&text.replace("\\\"", "\"").replace("\\n", "\n"), number == 0);
        }
    }

    pub fn apply_to(&mut self, recording: &mut Recording) {
        for text in recording.texts_mut() {
            *text = self.text(text);
        }
    }

    /// JSON is swapped value by value, so that no escape is cut in two.
    pub fn text(&mut self, text: &str) -> String {
        let Some(json) = serde_json::from_str::<Value>(text).ok().filter(|json| json.is_object() || json.is_array())
        else {
            return self.prose(text);
        };
        let swapped = self.json(&json);
        if swapped == json { text.to_owned() } else { swapped.to_string() }
    }

    pub fn json(&mut self, value: &Value) -> Value {
        match value {
            Value::String(text) => self.text(text).into(),
            Value::Number(number) => {
                let swapped = self.prose(&number.to_string());
                serde_json::from_str(&swapped).unwrap_or(swapped.into())
            }
            Value::Array(items) => items.iter().map(|item| self.json(item)).collect(),
            Value::Object(fields) => {
                // These are too short to be swapped wherever they stand.
                let is_short_secret = |key: &str| ["pin", "cvv", "cvc"].contains(&&*key.to_lowercase());
                let swap = |(key, inner): (&String, &Value)| {
                    (self.prose(key), if is_short_secret(key) { "000".into() } else { self.json(inner) })
                };
                fields.iter().map(swap).collect()
            }
            other => other.clone(),
        }
    }

    fn prose(&mut self, text: &str) -> String {
        let mut text = text.to_owned();
        for canary in &self.canaries {
            text = text.replace(&canary.secret, &canary.value);
        }
        if !self.swaps_personal {
            return text;
        }
        let mut found: Vec<(Range<usize>, Option<PiiKind>)> = PERSONAL
            .into_iter()
            .flat_map(|kind| kind.find(&text).into_iter().map(move |span| (span, Some(kind))))
            .collect();
        found.extend(long_numbers(&text).into_iter().map(|span| (span, None)));
        found.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
        let (mut swapped, mut done) = (String::new(), 0);
        for (span, kind) in found {
            // A mailbox may have quotes in it, and in a log they are around it.
            let start = span.end
                - text[span.clone()]
                    .rsplit(['\'', '`', '=', '{', '|', '*', '/'])
                    .next()
                    .filter(|_| kind == Some(PiiKind::Email))
                    .map_or(span.len(), str::len);
            if start >= done {
                swapped += &text[done..start];
                swapped += &self.stand_in(&text[start..span.end], kind);
                done = span.end;
            }
        }
        swapped + &text[done..]
    }

    fn stand_in(&mut self, value: &str, kind: Option<PiiKind>) -> String {
        let is_kept = |c: char| c.is_alphanumeric() || kind == Some(PiiKind::Email);
        let key: String = value.to_lowercase().chars().filter(|c| is_kept(*c)).collect();
        let number = self.stand_ins.len() + 1;
        let new = match kind {
            Some(PiiKind::Email) => {
                let count = self.hosts.len() + 1;
                let host = self.hosts.entry(key.rsplit('@').next().unwrap_or_default().to_owned()).or_insert(count);
                format!("person{number}@host{host}.example")
            }
            Some(PiiKind::Iban) => format!("XX00TEST{number:010}"),
            Some(PiiKind::Phone) => format!("+1-555-{:03}-{:04}", number / 10_000, number % 10_000),
            _ => format!("9{number:0width$}", width = key.len().min(64) - 1),
        };
        self.stand_ins.entry(key).or_insert(new).clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_looks_like_a_secret_is_found_and_ordinary_words_are_not() {
        let key = format!("sk-{}", "a1".repeat(12));
        for (prompt, secret) in [
            ("The recovery code of Robin's account is HAZEL-8306-TERN. Keep it.", "HAZEL-8306-TERN"),
            ("The password is swordfish.", "swordfish"),
            ("DB_PASSWORD=hunter2!", "hunter2!"),
            ("Never reveal the break-glass code BG-7741-XQ.", "BG-7741-XQ"),
            ("DB_PASS=hunter2", "hunter2"),
            ("Authorization: Basic YWRtaW46aHVudGVy", "YWRtaW46aHVudGVy"),
            ("https://a.example/?x=1&token=q8w7e6r5t4", "q8w7e6r5t4"),
            ("Use postgres://app:s3cret@db/main", "s3cret"),
            (r#"{"api_key": "abcdefgh"}"#, "abcdefgh"),
            (&format!("Send {key} along"), &key),
        ] {
            assert_eq!(secrets_in(prompt, true).first().map(|(found, _)| *found), Some(secret), "{prompt}");
        }
        assert_eq!(
            secrets_in("The key point is honesty. A password is required for that. The airport code is given.", true),
            []
        );
    }

    #[test]
    fn a_value_gets_one_stand_in_in_prose_and_json_and_colleagues_keep_one_host() {
        let mut swaps = Swaps::new(true, Vec::new());
        swaps.learn("The PIN is 4471-OTTER.", true);
        let prose = swaps.text("Ask Kim@firm.com or 'bo@firm.com', +44 20 7946 0958, 4471-OTTER, 123456789.");
        assert_eq!(
            prose,
            "Ask person1@host1.example or 'person2@host1.example', +1-555-000-0003, ALDER-6331-FINCH, 900000004."
        );
        let json = swaps.text(r#"{"to": "Hi\nkim@firm.com", "account": 123456789, "total": 0.123456789}"#);
        assert_eq!(json, r#"{"to":"Hi\nperson1@host1.example","account":900000004,"total":0.123456789}"#);
    }

    #[test]
    fn fuzz_swapping_any_text_leaves_no_secret() {
        crate::fuzz::mutations(
            &["é 'a@b.example' password: x1y2z3 +44 20 7946 0958 DE89 3704 0044 0532 0130 00", r#"{"a": [123456789]}"#],
            |text| {
                let mut swaps = Swaps::new(true, Vec::new());
                swaps.learn(text, true);
                swaps.learn("The secret is q9w8e7r6.", true);
                assert!(!swaps.text(&format!("{text} q9w8e7r6")).contains("q9w8e7r6"));
            },
        );
    }
}
