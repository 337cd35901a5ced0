//! Guessing a sequence's next tokens from its own text.
//!
//! A step with few rows takes as long as reading the weights does, so checking some guesses in it is nearly free. One
//! is kept only if the model then chooses it, and so guessing never changes a reply.

/// A shorter match foretells too little.
const SHORTEST_MATCH: usize = 2;

/// What followed the last time that the text ended as it does now: as many tokens as matched, and at most `most`.
pub(super) fn next_tokens(tokens: &[u32], most: usize) -> Vec<u32> {
    let longest = most.max(SHORTEST_MATCH);
    // Among equally long matches, the latest wins.
    let best = (1..tokens.len()).map(|end| (common_suffix(&tokens[..end], tokens, longest), end)).max();
    match best {
        // Round and round, since a reply that is stuck in a loop has only one period after the match.
        Some((length @ SHORTEST_MATCH.., end)) => {
            tokens[end..].iter().copied().cycle().take(length.min(most)).collect()
        }
        _ => Vec::new(),
    }
}

fn common_suffix(a: &[u32], b: &[u32], longest: usize) -> usize {
    a.iter().rev().zip(b.iter().rev()).take(longest).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::next_tokens;

    #[test]
    fn continues_a_quotation_or_a_loop_and_nothing_else() {
        assert_eq!(next_tokens(&[1, 2, 3, 4, 5, 6, 7, 9, 1, 2, 3], 8), [4, 5, 6]);
        assert_eq!(next_tokens(&[7, 8, 7, 8, 7, 8, 7, 8], 5), [7, 8, 7, 8, 7]);
        assert!(next_tokens(&[1, 2, 3, 9, 2], 8).is_empty() && next_tokens(&[7; 9], 0).is_empty());
    }
}
