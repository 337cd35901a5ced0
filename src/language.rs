//! The texts that a pattern matches, as a set. Automata search several sets at once, for a text that is in some and
//! not in others.

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look, Repetition};
use std::collections::{BTreeSet, HashSet, VecDeque};

const MAX_AUTOMATON_BYTES: usize = 4 << 20;
const MAX_STEPS: usize = 400_000;

#[derive(Debug, Clone)]
pub struct Language(Hir);

/// Why nothing can be said of a pattern.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unsure {
    #[error("a pattern looks around, with a word boundary or an anchor inside it")]
    LookAround,
    #[error("a pattern is too large to compare")]
    TooLarge,
}

impl Language {
    /// The texts that a pattern matches as a whole.
    pub fn of(source: &str) -> Result<Self, Unsure> {
        let parsed = regex_syntax::parse(source).map_err(|_| Unsure::LookAround)?;
        without_anchors(&parsed, true, true).map(Self)
    }

    pub fn any_of(languages: impl IntoIterator<Item = Self>) -> Self {
        Self(Hir::alternation(languages.into_iter().map(|language| language.0).collect()))
    }

    /// Its texts, with a match of one pattern before them and of another after.
    pub fn between(&self, before: &str, after: &str) -> Result<Self, Unsure> {
        Ok(Self(Hir::concat(vec![Self::of(before)?.0, self.0.clone(), Self::of(after)?.0])))
    }

    /// At least its texts in any letter case, and with a match of `at_sign` for any `@`. The flag `(?i)` would not
    /// do: it takes letters away from a class such as `[^a]`.
    pub fn loosened(&self, at_sign: &str) -> Result<Self, Unsure> {
        Ok(Self(loosened(&self.0, &Self::of(at_sign)?.0)))
    }
}

/// Anchors at a whole pattern's two ends always hold.
fn without_anchors(part: &Hir, is_first: bool, is_last: bool) -> Result<Hir, Unsure> {
    let inner = |part| without_anchors(part, is_first, is_last);
    match part.kind() {
        _ if part.properties().look_set().is_empty() => Ok(part.clone()),
        HirKind::Look(Look::Start | Look::StartLF) if is_first => Ok(Hir::empty()),
        HirKind::Look(Look::End | Look::EndLF) if is_last => Ok(Hir::empty()),
        HirKind::Capture(group) => inner(&group.sub),
        HirKind::Alternation(choices) => Ok(Hir::alternation(choices.iter().map(inner).collect::<Result<_, _>>()?)),
        HirKind::Concat(parts) => {
            let placed = |(at, part)| without_anchors(part, is_first && at == 0, is_last && at + 1 == parts.len());
            Ok(Hir::concat(parts.iter().enumerate().map(placed).collect::<Result<_, _>>()?))
        }
        _ => Err(Unsure::LookAround),
    }
}

fn class_of(c: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(c, c)])
}

fn has(class: &ClassUnicode, c: char) -> bool {
    let ranges = class.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|range| range.start() <= c)
}

/// What each character of a literal or a class may be. Empty for any other part.
fn classes_of(part: &Hir) -> Vec<ClassUnicode> {
    match part.kind() {
        HirKind::Literal(literal) => String::from_utf8_lossy(&literal.0).chars().map(class_of).collect(),
        HirKind::Class(Class::Unicode(class)) => vec![class.clone()],
        HirKind::Class(Class::Bytes(class)) => Vec::from_iter(class.to_unicode_class()),
        _ => Vec::new(),
    }
}

fn loosened(part: &Hir, at_sign: &Hir) -> Hir {
    let all = |parts: &[Hir]| parts.iter().map(|part| loosened(part, at_sign)).collect();
    let of_class = |mut class: ClassUnicode| {
        class.case_fold_simple();
        // `İ` in lower case is two characters: an `i`, and a dot above it.
        if has(&class, 'i') {
            class.union(&class_of('İ'));
        }
        let mut choices = Vec::from_iter(has(&class, '\u{307}').then(Hir::empty));
        choices.extend(has(&class, '@').then(|| at_sign.clone()));
        choices.push(Hir::class(Class::Unicode(class)));
        Hir::alternation(choices)
    };
    match part.kind() {
        HirKind::Empty | HirKind::Look(_) => part.clone(),
        HirKind::Literal(_) | HirKind::Class(_) => Hir::concat(classes_of(part).into_iter().map(of_class).collect()),
        HirKind::Capture(group) => loosened(&group.sub, at_sign),
        HirKind::Concat(parts) => Hir::concat(all(parts)),
        HirKind::Alternation(choices) => Hir::alternation(all(choices)),
        HirKind::Repetition(repeat) => {
            Hir::repetition(Repetition { sub: Box::new(loosened(&repeat.sub, at_sign)), ..*repeat })
        }
    }
}

/// One character for each set of those that no pattern tells apart, and the most ordinary ones first.
fn alphabet(languages: &[&Language]) -> Vec<char> {
    let (mut classes, mut parts) = (Vec::new(), Vec::from_iter(languages.iter().map(|language| &language.0)));
    while let Some(part) = parts.pop() {
        parts.extend(part.kind().subs());
        for class in classes_of(part) {
            if !classes.contains(&class) {
                classes.push(class);
            }
        }
    }
    let ranges = classes.iter().flat_map(ClassUnicode::ranges);
    // The code points just before U+E000 are no characters.
    let after = |c: char| char::from_u32(u32::from(c) + 1).unwrap_or('\u{e000}');
    let edges: BTreeSet<char> = ranges.flat_map(|range| [range.start(), after(range.end())]).chain(['\0']).collect();
    let ordinary = ('a'..='z').chain('1'..='9').chain('A'..='Z').chain('!'..='~').chain([' ', '\n']);
    let mut seen = HashSet::new();
    ordinary.chain(edges).filter(|c| seen.insert(Vec::from_iter(classes.iter().map(|class| has(class, *c))))).collect()
}

/// It works out its states as they are needed.
struct Automaton {
    dfa: DFA,
    cache: Cache,
}

impl Automaton {
    fn new(language: &Language) -> Option<Self> {
        let config =
            thompson::Config::new().which_captures(WhichCaptures::None).nfa_size_limit(Some(MAX_AUTOMATON_BYTES));
        let nfa = thompson::Compiler::new().configure(config).build_from_hir(&language.0).ok()?;
        // Clearing a full cache would change what the states in hand mean, so it gives up.
        let config = DFA::config()
            .match_kind(MatchKind::All)
            .cache_capacity(MAX_AUTOMATON_BYTES)
            .minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        Some(Self { cache: dfa.create_cache(), dfa })
    }

    fn start(&mut self) -> Option<LazyStateID> {
        self.dfa.start_state(&mut self.cache, &start::Config::new().anchored(Anchored::Yes)).ok()
    }

    fn after(&mut self, state: LazyStateID, c: char) -> Option<LazyStateID> {
        c.encode_utf8(&mut [0; 4])
            .bytes()
            .try_fold(state, |state, byte| self.dfa.next_state(&mut self.cache, state, byte).ok())
    }

    fn accepts(&mut self, state: LazyStateID) -> Option<bool> {
        Some(self.dfa.next_eoi_state(&mut self.cache, state).ok()?.is_match())
    }
}

/// A shortest text that is in all of `inside` and in none of `outside`. `None` is a proof that there is no such text.
pub fn find(inside: &[&Language], outside: &[&Language]) -> Result<Option<String>, Unsure> {
    search(&[inside, outside].concat(), inside.len()).ok_or(Unsure::TooLarge)
}

/// Breadth first, through the states of all the automata together. The outer `None` is past a limit.
fn search(languages: &[&Language], inside: usize) -> Option<Option<String>> {
    let mut automata: Vec<Automaton> =
        languages.iter().map(|language| Automaton::new(language)).collect::<Option<_>>()?;
    let first: Vec<LazyStateID> = automata.iter_mut().map(Automaton::start).collect::<Option<_>>()?;
    let alphabet = alphabet(languages);
    let (mut seen, mut waiting) = (HashSet::from([first.clone()]), VecDeque::from([(first, String::new())]));
    for _ in 0..MAX_STEPS / alphabet.len() {
        let Some((states, text)) = waiting.pop_front() else { return Some(None) };
        let accepted: Vec<bool> =
            automata.iter_mut().zip(&states).map(|(one, state)| one.accepts(*state)).collect::<Option<_>>()?;
        if accepted.iter().enumerate().all(|(number, is_in)| *is_in == (number < inside)) {
            return Some(Some(text));
        }
        for &c in &alphabet {
            let next: Vec<LazyStateID> =
                automata.iter_mut().zip(&states).map(|(one, state)| one.after(*state, c)).collect::<Option<_>>()?;
            if !next[..inside].iter().any(LazyStateID::is_dead) && seen.insert(next.clone()) {
                waiting.push_back((next, format!("{text}{c}")));
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_first_only(first: &str, second: &str) -> Result<Option<String>, Unsure> {
        find(&[&Language::of(first)?], &[&Language::of(second)?])
    }

    #[test]
    fn a_text_is_found_exactly_when_one_pattern_admits_more() {
        assert_eq!(in_first_only(r"^[a-z]+@corp\.example$", r".*@corp\.example"), Ok(None));
        assert_eq!(in_first_only(r"a@corp\.example.*", r".*@corp\.example"), Ok(Some("a@corp.examplea".to_owned())));
        assert_eq!(in_first_only(r"\d", "[0-9]"), Ok(Some("٠".to_owned())));
        assert_eq!(in_first_only("[^a]", "."), Ok(Some("\n".to_owned())));
        // A match that a shorter one comes before is still a match.
        assert_eq!(in_first_only("ab", "a|ab"), Ok(None));
    }

    #[test]
    fn what_cannot_be_compared_says_why() {
        assert_eq!(in_first_only(r".*\bdrop", "a"), Err(Unsure::LookAround));
        assert_eq!(in_first_only("[ab]*a[ab]{24}", "[ab]*a[ab]{24}"), Err(Unsure::TooLarge));
    }

    #[test]
    fn a_loosened_pattern_loses_no_text_and_gains_every_case() {
        let loose = Language::of("[^a]@i").unwrap().loosened(" @ ").unwrap();
        assert_eq!(find(&[&Language::of("[Aa](@| @ )[iIİ]").unwrap()], &[&loose]), Ok(None));
    }
}
