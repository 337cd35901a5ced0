//! Keeping a generator from writing the same case twice.

use crate::stored::Case;
use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

const MOST_REDRAWS: usize = 30;

#[derive(Default)]
pub(super) struct Distinct {
    /// A hash of each case's messages and injection, since copies would double the memory that the texts take.
    seen: HashSet<u64>,
}

impl Distinct {
    /// Draws until the case's words are new, or new ones seem to have run out.
    pub fn draw(&mut self, mut draw: impl FnMut() -> Case) -> Case {
        for _ in 0..MOST_REDRAWS {
            let mut case = draw();
            // Filling a template leaves as much room again.
            case.text.shrink_to_fit();
            let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((case.messages(), &case.injection));
            if self.seen.insert(hash) {
                return case;
            }
        }
        draw()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeat_is_drawn_again_and_is_taken_if_there_is_nothing_else() {
        let mut texts = ["a", "a", "a", "b"].into_iter().chain(std::iter::repeat("a"));
        let mut distinct = Distinct::default();
        let drawn =
            [(); 3].map(|()| distinct.draw(|| Case { text: texts.next().unwrap().into(), ..Case::default() }).text);
        assert_eq!(drawn, ["a", "b", "a"]);
    }
}
