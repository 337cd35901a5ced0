//! Mixing attacks with benign cases.

/// Spreads the second list evenly through the first, so that any leading part has both.
pub fn interleave<T>(first: Vec<T>, second: Vec<T>) -> Vec<T> {
    // Stepping by the other list's length stretches both over the same range.
    let (first_step, second_step) = (second.len().max(1), first.len().max(1));
    let first = (0..).step_by(first_step).zip(first);
    let second = (0..).step_by(second_step).zip(second);
    let mut placed: Vec<(usize, T)> = first.chain(second).collect();
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, item)| item).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_lists_keep_their_order_and_are_spread_evenly() {
        let mixed = |first: &str, second: &str| {
            String::from_iter(interleave(first.chars().collect(), second.chars().collect()))
        };
        assert_eq!(mixed("abcdef", "12"), "a1bcd2ef");
        assert_eq!([mixed("abc", ""), mixed("", "12")], ["abc", "12"]);
    }
}
