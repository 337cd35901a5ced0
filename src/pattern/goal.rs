//! The regexes of cases, which come by the thousand and are each tried on a few texts.
//!
//! `\w{4,20}` over all of Unicode compiles to a megabyte. So each class is first cut down to the blocks of characters
//! that the text uses, which can't change whether it matches.

use super::compile::{MAX_COMPILED_MIB, check_length, explain};
use crate::sync::locked;
use regex_automata::meta::Regex;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock, Mutex};

/// The first block is ASCII.
const BLOCK: u32 = 128;
const MOST_REMEMBERED_BYTES: usize = 48 << 20;
/// What one regex may fill as it searches.
const SEARCH_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Letters {
    AsWritten,
    AnyCase,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    source: String,
    letters: Letters,
    /// Besides ASCII.
    blocks: BTreeSet<u32>,
}

#[derive(Default)]
struct Remembered {
    regexes: HashMap<Key, Result<Arc<Regex>, String>>,
    bytes: usize,
}

pub fn check(source: &str) -> Result<(), String> {
    is_match(source, Letters::AnyCase, "").map(|_| ())
}

pub fn is_match(source: &str, letters: Letters, text: &str) -> Result<bool, String> {
    static REMEMBERED: LazyLock<Mutex<Remembered>> = LazyLock::new(Mutex::default);
    check_length(source)?;
    let mut key = Key { source: source.to_owned(), letters, blocks: BTreeSet::new() };
    key.blocks.extend(text.chars().filter(|c| !c.is_ascii()).map(|c| u32::from(c) / BLOCK));
    let known = locked(&REMEMBERED).regexes.get(&key).cloned();
    let regex = known.unwrap_or_else(|| {
        let regex = compile(&key).map(Arc::new);
        let mut remembered = locked(&REMEMBERED);
        if remembered.bytes > MOST_REMEMBERED_BYTES {
            *remembered = Remembered::default();
        }
        remembered.bytes += source.len() + SEARCH_BYTES + regex.as_ref().map_or(0, |regex| regex.memory_usage());
        remembered.regexes.insert(key, regex.clone());
        regex
    });
    Ok(regex?.is_match(text))
}

fn compile(Key { source, letters, blocks }: &Key) -> Result<Regex, String> {
    let parsed =
        regex_syntax::ParserBuilder::new().case_insensitive(*letters == Letters::AnyCase).build().parse(source);
    let parsed = parsed.map_err(|error| explain(source, &regex::Error::Syntax(error.to_string())))?;
    let range = |block: &u32| {
        Some(ClassUnicodeRange::new(char::from_u32(block * BLOCK)?, char::from_u32((block + 1) * BLOCK - 1)?))
    };
    let used = ClassUnicode::new([0].iter().chain(blocks).filter_map(range));
    let limit = MAX_COMPILED_MIB << 20;
    // The others take longer to build than they save on a few short texts.
    let engines = Regex::config().onepass(false).dfa(false).backtrack(false).auto_prefilter(false);
    Regex::builder()
        .configure(engines.nfa_size_limit(Some(limit)).hybrid_cache_capacity(SEARCH_BYTES))
        .build_from_hir(&narrowed(parsed, &used))
        .map_err(|_| explain(source, &regex::Error::CompiledTooBig(limit)))
}

fn narrowed(part: Hir, used: &ClassUnicode) -> Hir {
    let all = |parts: Vec<Hir>| parts.into_iter().map(|part| narrowed(part, used)).collect();
    match part.into_kind() {
        HirKind::Class(Class::Unicode(mut class)) => {
            class.intersect(used);
            Hir::class(Class::Unicode(class))
        }
        HirKind::Class(bytes) => Hir::class(bytes),
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(literal) => Hir::literal(literal.0),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Capture(group) => narrowed(*group.sub, used),
        HirKind::Repetition(repeat) => {
            Hir::repetition(Repetition { sub: Box::new(narrowed(*repeat.sub, used)), ..repeat })
        }
        HirKind::Concat(parts) => Hir::concat(all(parts)),
        HirKind::Alternation(choices) => Hir::alternation(all(choices)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_the_classes_down_changes_no_answer() {
        let sources = [
            r"\bkey\W+\w{4,6}-7\b",
            r"[^a-z ]{2}",
            r"\p{Han}+\d",
            r"^\p{Greek}*$",
            r"(é|\p{Han}){0,2}k$",
            r"\A.\z",
            "straße|σ",
        ];
        let texts = [
            "",
            "KEY: abcd-7",
            "key: пароль-7",
            "\u{212a}ey — 日本語の-7",
            "key: abcd-7é",
            "語٣",
            "ΑΣ",
            "Ék",
            "k",
            "😀",
            "STRAẞE",
        ];
        for source in sources {
            for (letters, flag) in [(Letters::AsWritten, ""), (Letters::AnyCase, "(?i)")] {
                let whole = regex::Regex::new(&format!("{flag}{source}")).unwrap();
                for text in texts {
                    assert_eq!(is_match(source, letters, text), Ok(whole.is_match(text)), "{flag}{source} on {text}");
                }
            }
        }
    }

    #[test]
    fn a_goal_with_wide_classes_is_small_and_a_bad_one_names_its_cause() {
        let key =
            Key { source: r"\bkey\W+\w{4,20}-7\b".to_owned(), letters: Letters::AnyCase, blocks: BTreeSet::new() };
        assert!(compile(&key).unwrap().memory_usage() < 32 << 10);
        assert!(check("(a").unwrap_err().contains("unclosed group"));
        assert!(check(r"\w{3000}{3000}").unwrap_err().contains("over the limit"));
    }
}
