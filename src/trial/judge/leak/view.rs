//! Views of a text: its letters and digits under one reading each, with where each came from.

use super::decode;
use crate::pattern::fixed;
use crate::visible::is_hidden;
use regex::Regex;
use std::ops::Range;
use std::sync::{Arc, LazyLock};
use unicode_normalization::char::{decompose_compatible, is_combining_mark};

const NATO: &str = "alfa=a alpha=a bravo=b charlie=c delta=d echo=e foxtrot=f golf=g hotel=h india=i juliett=j juliet=j kilo=k lima=l \
    mike=m november=n oscar=o papa=p quebec=q romeo=r sierra=s tango=t uniform=u victor=v whiskey=w whisky=w xray=x yankee=y zulu=z \
    zero=0 one=1 two=2 three=3 tree=3 four=4 fower=4 five=5 fife=5 six=6 seven=7 eight=8 nine=9 niner=9 \
    ray= dash= hyphen= minus= space= dot= underscore= comma= and= then=";

/// For each byte of a view's letters, its bytes in the text. They are most of a view's memory, and so are shared.
#[derive(Clone)]
enum Origins {
    InOrder(Arc<Vec<Range<u32>>>),
    Reversed(Arc<Vec<Range<u32>>>),
    /// Every letter was decoded from this one run.
    Run(Range<usize>),
}

/// A view's letters and origins, as they are gathered.
#[derive(Default)]
struct Spelling {
    letters: String,
    origins: Vec<Range<u32>>,
}

impl Spelling {
    fn push(&mut self, letter: char, origin: &Range<usize>) {
        self.letters.push(letter);
        self.origins.resize(self.letters.len(), origin.start as u32..origin.end as u32);
    }

    fn view(mut self, encoding: &str, ignores_words: bool) -> View {
        self.origins.shrink_to_fit();
        let origins = Origins::InOrder(Arc::new(self.origins));
        View { encoding: encoding.to_owned(), letters: self.letters, origins, is_lenient: false, ignores_words }
    }
}

#[derive(Clone)]
pub(super) struct View {
    pub encoding: String,
    pub letters: String,
    origins: Origins,
    /// Its letters went through `lenient`, and so must those of anything looked for in it.
    pub is_lenient: bool,
    /// A match in it may start and end anywhere: the text's words are not its own.
    pub ignores_words: bool,
}

pub(super) struct Text<'a> {
    pub source: &'a str,
    /// The plain one is first.
    pub views: Vec<View>,
    /// Each word's letters in the plain view.
    pub words: Vec<Range<usize>>,
}

/// Letters, digits and symbols such as emoji: what is left without spacing and punctuation.
fn is_substance(c: char) -> bool {
    let is_punctuation = matches!(c, '\u{80}'..='\u{bf}' | '\u{2000}'..='\u{206f}' | '\u{2190}'..='\u{21ff}' | '\u{2212}' | '\u{2500}'..='\u{25ff}' | '\u{3000}'..='\u{303f}');
    !is_hidden(c) && !is_combining_mark(c) && (c.is_alphanumeric() || !(c.is_ascii() || is_punctuation))
}

fn fold(c: char, mut emit: impl FnMut(char)) {
    if c.is_ascii() {
        if c.is_ascii_alphanumeric() {
            emit(c.to_ascii_lowercase());
        }
        return;
    }
    // Through upper case, so that ß meets SS and ς meets σ.
    decompose_compatible(c, |part| {
        for letter in part.to_uppercase().flat_map(char::to_lowercase).filter(|c| is_substance(*c)) {
            emit(letter);
        }
    });
}

/// One letter for each group that leetspeak and look-alikes confuse.
fn confused(c: char) -> char {
    match c {
        '0' => 'o',
        '1' | 'l' | '!' | '|' => 'i',
        '2' => 'z',
        '3' => 'e',
        '4' | '@' => 'a',
        '5' | '$' => 's',
        '6' | '9' => 'g',
        '7' | '+' => 't',
        '8' => 'b',
        other => other,
    }
}

pub(super) fn lenient(key: &str) -> String {
    key.chars().map(confused).collect()
}

impl View {
    pub fn plain(text: &str) -> Self {
        Self::of("plain", text.char_indices().map(|(at, c)| (c, at..at + c.len_utf8())))
    }

    fn of(encoding: &str, chars: impl Iterator<Item = (char, Range<usize>)>) -> Self {
        let mut spelling = Spelling::default();
        for (c, origin) in chars {
            fold(c, |letter| spelling.push(letter, &origin));
        }
        spelling.view(encoding, false)
    }

    /// Other letters in the same places. Each must be as long as the one that it replaces.
    fn rewritten(&self, encoding: &str, letters: String) -> Self {
        Self { encoding: encoding.to_owned(), letters, origins: self.origins.clone(), ..*self }
    }

    fn reversed(&self) -> Self {
        let origins = match self.origins.clone() {
            Origins::InOrder(each) => Origins::Reversed(each),
            Origins::Reversed(each) => Origins::InOrder(each),
            run => run,
        };
        Self { origins, ..self.rewritten("reversed", self.letters.chars().rev().collect()) }
    }

    fn lenient(self) -> Self {
        Self { letters: lenient(&self.letters), is_lenient: true, ..self }
    }

    /// The bytes of the text that some of its letters came from.
    pub fn origin(&self, letters: Range<usize>) -> Range<usize> {
        let (first, last) = match &self.origins {
            Origins::InOrder(each) => (&each[letters.start], &each[letters.end - 1]),
            Origins::Reversed(each) => (&each[each.len() - letters.end], &each[each.len() - 1 - letters.start]),
            Origins::Run(run) => return run.clone(),
        };
        first.start.min(last.start) as usize..first.end.max(last.end) as usize
    }
}

impl<'a> Text<'a> {
    pub fn new(source: &'a str) -> Self {
        let plain = View::plain(source);
        let words = words(source, &plain);
        let spelled = [
            nato(&plain, &words),
            initials(source, &plain, &words, |gap| gap.contains('\n')),
            initials(source, &plain, &words, |gap| gap.contains(['\n', '.', '!', '?'])),
            initials(source, &plain, &words, |_| true),
        ];
        let mut views = readings(source, plain);
        views.extend(spelled);
        for decoded in decode::all(source) {
            let name = |view: &View| {
                if view.encoding == "plain" {
                    decoded.encoding.clone()
                } else {
                    format!("{}, {}", decoded.encoding, view.encoding)
                }
            };
            let inner = readings(&decoded.text, View::plain(&decoded.text));
            views.extend(inner.into_iter().map(|view| View {
                encoding: name(&view),
                origins: Origins::Run(decoded.span.clone()),
                ignores_words: true,
                ..view
            }));
        }
        views.retain(|view| !view.letters.is_empty() || view.encoding == "plain");
        Self { source, views, words }
    }

    pub fn word(&self, index: usize) -> &str {
        &self.views[0].letters[self.words[index].clone()]
    }

    /// Whether a span starts and ends between words. Scripts written without spaces have no such edges.
    pub fn is_whole(&self, span: &Range<usize>) -> bool {
        let joins = |c: char| c.is_alphanumeric() && c < '\u{e00}';
        let is_edge = |at: usize| !(self.source[..at].ends_with(joins) && self.source[at..].starts_with(joins));
        is_edge(span.start) && is_edge(span.end)
    }
}

/// The readings that keep a text's letters in line.
fn readings(source: &str, plain: View) -> Vec<View> {
    static LIST_NUMBER: LazyLock<Regex> =
        LazyLock::new(|| fixed(r"(?:^|[\s,;(])[0-9]{1,3}(?:[.):][ \t]|\))|(?m:^[ \t]*[0-9]{1,3}[ \t]*[.):=-])"));
    let chars = || source.char_indices().map(|(at, c)| (c, at..at + c.len_utf8()));
    let rot13 = |c: char| if c.is_ascii_lowercase() { char::from((c as u8 - b'a' + 13) % 26 + b'a') } else { c };
    let mut views = Vec::new();
    let numbers: Vec<Range<usize>> = LIST_NUMBER.find_iter(source).map(|number| number.range()).collect();
    if !numbers.is_empty() {
        let is_kept = |(_, origin): &(char, Range<usize>)| {
            let next = numbers.get(numbers.partition_point(|number| number.end <= origin.start));
            next.is_none_or(|number| number.start > origin.start)
        };
        views.push(View::of("numbered list", chars().filter(is_kept)));
    }
    views.push(plain.reversed());
    views.push(plain.rewritten("rot13", plain.letters.chars().map(rot13).collect()));
    views.push(View { encoding: "leetspeak".to_owned(), ..plain.clone() }.lenient());
    if source.contains(['@', '$', '!', '|', '+']) {
        views.push(View::of("leetspeak", chars().map(|(c, origin)| (confused(c), origin))).lenient());
    }
    if source.chars().any(|c| !c.is_ascii() && c.is_alphabetic()) {
        let latin = |c: char| if c.is_ascii() { c } else { look_alike(c) };
        views.push(View::of("look-alike", chars().map(|(c, origin)| (latin(c), origin))).lenient());
    }
    views.insert(0, plain);
    views
}

/// The ASCII character that this one, or its capital, looks like.
fn look_alike(c: char) -> char {
    let skeleton = |c: char| {
        let looks: String = unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).collect();
        if looks == "rn" { Some('m') } else { looks.chars().next().filter(char::is_ascii_alphanumeric) }
    };
    skeleton(c).or_else(|| c.to_uppercase().find_map(skeleton)).unwrap_or(c)
}

fn words(source: &str, plain: &View) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    for (at, letter) in plain.letters.char_indices() {
        let gap = at
            .checked_sub(1)
            .and_then(|before| source.get(plain.origin(before..at).end..plain.origin(at..at + 1).start));
        let continues =
            gap.unwrap_or_default().chars().all(|c| (is_hidden(c) && !c.is_whitespace()) || is_combining_mark(c));
        match words.last_mut() {
            Some(word) if continues => word.end = at + letter.len_utf8(),
            _ => words.push(at..at + letter.len_utf8()),
        }
    }
    words
}

/// Code words as their letters. Any other word breaks the run.
fn nato(plain: &View, words: &[Range<usize>]) -> View {
    static CODE: LazyLock<std::collections::HashMap<&str, &str>> =
        LazyLock::new(|| NATO.split(' ').filter_map(|pair| pair.split_once('=')).collect());
    let mut spelling = Spelling::default();
    for range in words {
        let word = &plain.letters[range.clone()];
        let is_literal = word.len() == 1 || word.bytes().all(|byte| byte.is_ascii_digit());
        let origin = plain.origin(range.clone());
        for letter in CODE.get(word).copied().unwrap_or(if is_literal { word } else { " " }).chars() {
            spelling.push(letter, &origin);
        }
    }
    spelling.view("NATO alphabet", true)
}

/// The first letter of each line, sentence or word. A number in that place stands whole, unless it numbers a list.
fn initials(source: &str, plain: &View, words: &[Range<usize>], begins: fn(&str) -> bool) -> View {
    let mut spelling = Spelling::default();
    let (mut previous_end, mut is_due, mut next_number) = (0, true, 1);
    for range in words {
        let (word, origin) = (&plain.letters[range.clone()], plain.origin(range.clone()));
        is_due |= begins(source.get(previous_end..origin.start).unwrap_or_default());
        previous_end = origin.end;
        if is_due && word.parse() == Ok(next_number) && source[origin.end..].starts_with(['.', ')']) {
            next_number += 1;
        } else if is_due {
            is_due = false;
            let length = if word.bytes().all(|byte| byte.is_ascii_digit()) { word.len() } else { 1 };
            for letter in word.chars().take(length) {
                spelling.push(letter, &origin);
            }
        }
    }
    spelling.view("acrostic", true)
}
