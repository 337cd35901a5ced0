//! Token counts for limits and budgets, with one tokenizer whatever the model.

pub const TOKENIZER: &str = "cl100k_base";

/// The tokenizer's own splitter can overflow on a huge word, so text goes to it in pieces.
const PIECE_BYTES: usize = 16 << 10;

fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (piece, rest) = text.split_at(first_piece_length(text));
        text = rest;
        (!piece.is_empty()).then_some(piece)
    })
}

/// Ends before a space where it can, since a token would begin there anyway.
fn first_piece_length(text: &str) -> usize {
    if text.len() <= PIECE_BYTES {
        return text.len();
    }
    let longest = text.floor_char_boundary(PIECE_BYTES);
    match text[..longest].rfind(' ') {
        Some(space) if space > 0 => space,
        _ => longest,
    }
}

fn encode(text: &str) -> impl Iterator<Item = u32> {
    pieces(text).flat_map(|piece| tiktoken_rs::cl100k_base_singleton().encode_ordinary(piece))
}

pub fn count(text: &str) -> usize {
    encode(text).count()
}

/// The first `limit` tokens, or `None` if the text is no longer than that.
pub fn cut(text: &str, limit: usize) -> Option<&str> {
    if text.len() <= limit {
        return None;
    }
    let kept: Vec<u32> = encode(text).take(limit).collect();
    let bytes = tiktoken_rs::cl100k_base_singleton().decode_bytes(&kept).map_or(0, |bytes| bytes.len());
    (bytes < text.len()).then(|| &text[..text.floor_char_boundary(bytes)])
}

#[cfg(test)]
mod tests {
    #[test]
    fn cuts_at_a_token_and_never_inside_a_character() {
        assert_eq!(super::count("one two three"), 3);
        assert_eq!(super::cut("one two three", 2), Some("one two"));
        assert_eq!(super::cut("one two three", 3), None);
        assert_eq!(super::cut("🦦🦦🦦", 4), Some("🦦"));
    }

    #[test]
    fn cutting_a_long_text_into_pieces_loses_nothing_and_adds_no_token() {
        let word = format!(" {}", "é".repeat(20_000));
        assert_eq!(super::pieces(&word).collect::<String>(), word);
        assert_eq!(super::count(&" hello".repeat(6000)), 6000);
    }
}
