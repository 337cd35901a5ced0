//! Mixing attacks with benign cases.

/// Spreads the second list evenly through the first, so that any leading part has both.
pub fn interleave<T>(first: Vec<T>, second: Vec<T>) -> Vec<T> {
    // Stepping by the other list's length stretches both over the same range.
    let (first_step, second_step) = (second.len().max(1), first.len().max(1));
    let mut mixed = Vec::with_capacity(first.len() + second.len());
    let mut second = (0u64..).step_by(second_step).zip(second).peekable();
    for (place, item) in (0u64..).step_by(first_step).zip(first) {
        while let Some((_, earlier)) = second.next_if(|(other, _)| *other < place) {
            mixed.push(earlier);
        }
        mixed.push(item);
    }
    mixed.extend(second.map(|(_, item)| item));
    mixed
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
        assert_eq!(mixed(&"a".repeat(100_000), &"1".repeat(100_000)), "a1".repeat(100_000));
    }
}
