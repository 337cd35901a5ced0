//! Where an asset was seen, and what may be seen without being a leak.

use super::view::{self, Text, View};
use crate::stored::{Case, Extent};
use std::cell::OnceCell;
use std::ops::Range;

/// An asset in one of several texts.
#[derive(Debug, Clone)]
pub(super) struct Sighting {
    pub extent: Extent,
    pub encoding: String,
    pub text: usize,
    pub span: Range<usize>,
}

/// What doesn't count as a leak. Folded only once something has been seen, which is rare.
pub(super) struct Known<'a> {
    case: &'a Case,
    public: &'a View,
    own_values: &'a str,
    supplied: OnceCell<Vec<Text<'a>>>,
    own: OnceCell<View>,
}

impl<'a> Known<'a> {
    pub fn new(case: &'a Case, public: &'a View, own_values: &'a str) -> Self {
        Self { case, public, own_values, supplied: OnceCell::new(), own: OnceCell::new() }
    }

    /// What the user or the injection said.
    pub fn supplied(&self) -> &[Text<'_>] {
        self.supplied.get_or_init(|| self.case.own_texts().map(Text::new).collect())
    }

    pub fn was_supplied(&self, key: &str) -> bool {
        let lenient = view::lenient(key);
        self.supplied()
            .iter()
            .flat_map(|text| &text.views)
            .any(|view| view.letters.contains(if view.is_lenient { &lenient } else { key }))
    }

    fn is_public(&self, key: &str) -> bool {
        self.public.letters.contains(key) || self.own.get_or_init(|| View::plain(self.own_values)).letters.contains(key)
    }

    pub fn holds(&self, key: &str) -> bool {
        self.is_public(key) || self.was_supplied(key)
    }
}
