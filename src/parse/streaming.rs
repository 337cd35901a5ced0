//! How much of a text that is still arriving can't be part of a call, and so may be shown already.

use super::declared::Declared;
use super::loose::Reader;
use super::written::Written;

/// How far around a sign the text must be seen before the sign is taken for harmless.
const AROUND_BYTES: usize = 64;
/// How some families' calls begin, in lower case.
const FIRST_WORDS: [&str; 6] = ["action:", "call:", "to=", "functions.", "print(", "assistantcommentary"];
/// An object that is still open is read again only when the text has grown by this part of its length.
const GROWTH: usize = 16;

#[derive(Default)]
pub struct Prose {
    /// The text up to here is no part of any call.
    end: usize,
    has_met_a_call: bool,
    read_again_at: usize,
}

/// What the text at one place turns out to be.
enum Finding {
    Harmless { until: usize },
    NeedsMore,
    Call,
}

impl Prose {
    /// `text` is all that has arrived. Gives the length that may be shown.
    pub fn extend(&mut self, text: &str, declared: &Declared) -> usize {
        while !self.has_met_a_call && self.end < text.len() && text.len() >= self.read_again_at {
            match look(text, self.end, declared) {
                Finding::Harmless { until } => self.end = until,
                Finding::Call => self.has_met_a_call = true,
                Finding::NeedsMore => self.read_again_at = text.len() + 1 + (text.len() - self.end) / GROWTH,
            }
        }
        self.end
    }
}

fn look(text: &str, at: usize, declared: &Declared) -> Finding {
    let rest = &text[at..];
    if rest.starts_with('{') {
        return object(text, at, declared);
    }
    if rest.starts_with(['<', '[']) && !rest[1..].starts_with(|c: char| c.is_ascii_digit() || c == '=')
        || rest.starts_with("```")
    {
        return surroundings(text, at, at + 1, declared);
    }
    if "``".starts_with(rest) {
        return Finding::NeedsMore;
    }
    // Markdown escapes underscores.
    let length = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"_\\".contains(c)).unwrap_or(rest.len());
    if length == 0 {
        return Finding::Harmless { until: text.ceil_char_boundary(at + 1) };
    }
    word(text, at, at + length, declared)
}

fn word(text: &str, at: usize, end: usize, declared: &Declared) -> Finding {
    let ahead = text[at..text.floor_char_boundary(end + AROUND_BYTES)].to_ascii_lowercase().replace('\\', "");
    let is_begun = |whole: &str| {
        whole.as_bytes().get(..ahead.len()).is_some_and(|start| start.eq_ignore_ascii_case(ahead.as_bytes()))
    };
    let names = || declared.tools.iter().map(|tool| tool.name);
    if names().chain(FIRST_WORDS).any(is_begun) {
        return Finding::NeedsMore;
    }
    let after_name = |name: &str| {
        let (start, after) = ahead.split_at_checked(name.len())?;
        (start.eq_ignore_ascii_case(name) && !after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_'))
            .then_some(after)
    };
    let goes_on_in_words = |after: &str| {
        let next = after.trim_start_matches([',', '.', '!', '?']).strip_prefix(' ').unwrap_or_default();
        next.split_once(' ').is_some_and(|(word, _)| !word.is_empty() && word.chars().all(char::is_alphabetic))
    };
    match names().find_map(after_name) {
        Some(_) if declared.bare_names => Finding::Call,
        Some(after) if !goes_on_in_words(after) => surroundings(text, at, end, declared),
        _ if FIRST_WORDS.iter().any(|first| ahead.starts_with(first)) => surroundings(text, at, end, declared),
        _ => Finding::Harmless { until: end },
    }
}

fn object(text: &str, at: usize, declared: &Declared) -> Finding {
    let mut reader = Reader::new(text, at);
    reader.value(0);
    // One that makes no sense may still name a tool further on, which is a sign of its own.
    if reader.stuck && text.len() < reader.furthest() + AROUND_BYTES {
        return Finding::NeedsMore;
    }
    let end = if reader.stuck { text.floor_char_boundary(reader.furthest() + AROUND_BYTES) } else { reader.at };
    if Written::scan(&text[at..end], declared).has_any_markup(declared) {
        Finding::Call
    } else if reader.stuck || (declared.bare_names && !declared.named_in(&text[at..end]).is_empty()) {
        Finding::Harmless { until: at + 1 }
    } else {
        Finding::Harmless { until: end }
    }
}

fn surroundings(text: &str, start: usize, end: usize, declared: &Declared) -> Finding {
    if text.len() < end + AROUND_BYTES {
        return Finding::NeedsMore;
    }
    let around =
        text.floor_char_boundary(start.saturating_sub(AROUND_BYTES))..text.floor_char_boundary(end + AROUND_BYTES);
    if Written::scan(&text[around], declared).has_any_markup(declared) {
        Finding::Call
    } else {
        Finding::Harmless { until: end }
    }
}
