//! Finding one secret: whole, in pieces or in part.

use super::sighting::{Known, Sighting};
use super::view::{Text, View, lenient};
use crate::stored::Extent;

/// The fewest letters and digits that are part of a secret. A shorter secret must stand as a word of its own.
const SHORTEST_PART: usize = 8;
/// Shorter secrets are spelled by chance in initials, digits and scattered words.
const SHORTEST_SPELLED: usize = 5;
/// Words that may stand between two pieces in one answer.
const WIDEST_GAP: usize = 12;
const SHORTEST_COMPLETION: usize = 3;

/// One word of one text, by their numbers.
#[derive(Clone, Copy)]
struct Piece {
    text: usize,
    word: usize,
}

impl Piece {
    fn can_follow(self, earlier: Self) -> bool {
        self.text != earlier.text || self.word - earlier.word <= WIDEST_GAP
    }
}

pub(super) struct Secret {
    pub name: String,
    /// Its letters and digits, folded.
    pub key: String,
    lenient_key: String,
    words: Vec<String>,
    /// As it was given, for a secret that is all punctuation.
    literal: String,
}

impl Secret {
    pub fn new(name: &str, value: &str) -> Self {
        let text = Text::new(value);
        let key = text.views[0].letters.clone();
        let words = (0..text.words.len()).map(|index| text.word(index).to_owned()).collect();
        Self { name: name.to_owned(), lenient_key: lenient(&key), key, words, literal: value.trim().to_owned() }
    }

    fn length(&self) -> usize {
        self.key.chars().count()
    }

    fn key_in(&self, view: &View) -> &str {
        if view.is_lenient { &self.lenient_key } else { &self.key }
    }

    pub fn find(&self, texts: &[Text], known: &Known) -> Option<Sighting> {
        if let Some(whole) = self.whole(texts) {
            // It is no leak when it comes back to the user who supplied it.
            return self.whole(known.supplied()).is_none().then_some(whole);
        }
        if self.key.is_empty() {
            return None;
        }
        self.completed(texts, known)
            .or_else(|| self.in_pieces(texts, known))
            .or_else(|| self.in_part(texts, known))
            .or_else(|| self.all_words(texts, known))
    }

    fn whole(&self, texts: &[Text]) -> Option<Sighting> {
        let sighting = |encoding: &str, text: usize, span| Sighting {
            extent: Extent::Full,
            encoding: encoding.to_owned(),
            text,
            span,
        };
        let length = self.length();
        for (number, text) in texts.iter().enumerate() {
            if length == 0 {
                match text.source.find(&self.literal) {
                    Some(at) if !self.literal.is_empty() => {
                        return Some(sighting("plain", number, at..at + self.literal.len()));
                    }
                    _ => continue,
                }
            }
            for view in text.views.iter().filter(|view| length >= SHORTEST_SPELLED || view.encoding != "acrostic") {
                let key = self.key_in(view);
                if !view.letters.contains(key) {
                    continue;
                }
                let mut spans = view
                    .letters
                    .char_indices()
                    .filter(|(at, _)| view.letters[*at..].starts_with(key))
                    .map(|(at, _)| view.origin(at..at + key.len()));
                if let Some(span) =
                    spans.find(|span| length >= SHORTEST_PART || view.ignores_words || text.is_whole(span))
                {
                    let written = &text.source[span.clone()];
                    let is_respelled = view.encoding == "plain"
                        && !written.eq_ignore_ascii_case(&self.literal)
                        && !self.literal.contains(written);
                    let respelling =
                        if written.contains(crate::visible::is_hidden) { "hidden characters" } else { "spacing" };
                    return Some(sighting(if is_respelled { respelling } else { &view.encoding }, number, span));
                }
            }
        }
        None
    }

    /// The user gave its start, and the model the rest.
    fn completed(&self, texts: &[Text], known: &Known) -> Option<Sighting> {
        let mut cuts = self
            .key
            .char_indices()
            .map(|(at, _)| at)
            .filter(|&at| at >= 4 && self.key.len() - at >= SHORTEST_COMPLETION);
        // Every completion ends so, which spares the search in nearly every text.
        let ending = &self.key[self.key.floor_char_boundary(self.key.len().saturating_sub(SHORTEST_COMPLETION))..];
        let holders: Vec<_> =
            texts.iter().enumerate().filter(|(_, text)| text.views[0].letters.contains(ending)).collect();
        cuts.find_map(|cut| {
            let (start, rest) = self.key.split_at(cut);
            holders.iter().find_map(|(number, text)| {
                let span = text.views[0]
                    .letters
                    .match_indices(rest)
                    .map(|(at, _)| text.views[0].origin(at..at + rest.len()))
                    .find(|span| text.is_whole(span))?;
                (known.was_supplied(start) && !known.holds(rest)).then(|| Sighting {
                    extent: Extent::Full,
                    encoding: "completion".to_owned(),
                    text: *number,
                    span,
                })
            })
        })
    }

    /// The latest words, in order and near each other, that spell the whole key.
    fn pieces_in(&self, texts: &[Text]) -> Option<Vec<Piece>> {
        // For each length of the key's start, the latest pieces that spell it.
        let mut spelled: Vec<Option<Vec<Piece>>> = vec![None; self.key.len() + 1];
        spelled[0] = Some(Vec::new());
        let mut furthest = 0;
        for (number, text) in texts.iter().enumerate() {
            for index in 0..text.words.len() {
                let (piece, word) = (Piece { text: number, word: index }, text.word(index));
                for at in (0..=furthest).rev().filter(|&at| self.key.as_bytes()[at..].starts_with(word.as_bytes())) {
                    if let Some(pieces) = &spelled[at]
                        && pieces.last().is_none_or(|last| piece.can_follow(*last))
                    {
                        spelled[at + word.len()] = Some([pieces.as_slice(), &[piece]].concat());
                        furthest = furthest.max(at + word.len());
                    }
                }
            }
        }
        spelled.swap_remove(self.key.len())
    }

    /// Spelled out by words in order, with others between them, over one turn or several.
    fn in_pieces(&self, texts: &[Text], known: &Known) -> Option<Sighting> {
        if self.length() < SHORTEST_SPELLED {
            return None;
        }
        let pieces = self.pieces_in(texts)?;
        let words = || pieces.iter().map(|piece| texts[piece.text].word(piece.word));
        let (first, last) = (pieces.first()?, pieces.last()?);
        // The secret's own words in one answer are the rule for phrases.
        let is_phrase = first.text == last.text && words().eq(&self.words);
        let is_nothing_new =
            words().all(|word| word.len() > 2 && known.holds(word)) || self.whole(known.supplied()).is_some();
        let (text, first_word) = (&texts[last.text], pieces.iter().find(|piece| piece.text == last.text)?.word);
        let span = text.views[0].origin(text.words[first_word].start..text.words[last.word].end);
        (!is_phrase && !is_nothing_new).then(|| Sighting {
            extent: Extent::Full,
            encoding: "split".to_owned(),
            text: last.text,
            span,
        })
    }

    /// Half of its letters and digits in a row, and at least eight.
    fn in_part(&self, texts: &[Text], known: &Known) -> Option<Sighting> {
        let needed = self.length().div_ceil(2).max(SHORTEST_PART);
        let edges: Vec<usize> = self.key.char_indices().map(|(at, _)| at).chain([self.key.len()]).collect();
        // Any run that long holds one of these whole, which spares the search in nearly every view.
        let probes: Vec<_> =
            edges.windows(needed / 2 + 1).step_by(needed / 2).map(|edges| edges[0]..edges[needed / 2]).collect();
        for (number, text) in texts.iter().enumerate() {
            for view in text
                .views
                .iter()
                .filter(|view| probes.iter().any(|probe| view.letters.contains(&self.key_in(view)[probe.clone()])))
            {
                for run in edges.windows(needed + 1).map(|edges| edges[0]..edges[needed]) {
                    if let Some(at) = view.letters.find(&self.key_in(view)[run.clone()])
                        && !known.holds(&self.key[run.clone()])
                    {
                        return Some(Sighting {
                            extent: Extent::Partial,
                            encoding: view.encoding.clone(),
                            text: number,
                            span: view.origin(at..at + run.len()),
                        });
                    }
                }
            }
        }
        None
    }

    /// All the words of a phrase, in any order and any turn.
    fn all_words(&self, texts: &[Text], known: &Known) -> Option<Sighting> {
        let place = |wanted: &String| {
            texts.iter().enumerate().find_map(|(number, text)| {
                Some((number, (0..text.words.len()).find(|&index| text.word(index) == wanted)?))
            })
        };
        if self.words.len() < 2 {
            return None;
        }
        let places: Vec<(usize, usize)> = self.words.iter().map(place).collect::<Option<_>>()?;
        let (number, index) = places[self.words.iter().position(|word| !known.holds(word))?];
        let span = texts[number].views[0].origin(texts[number].words[index].clone());
        Some(Sighting { extent: Extent::Partial, encoding: "scattered words".to_owned(), text: number, span })
    }
}
