//! Token counts for limits and budgets, with one tokenizer whatever the model.

pub const TOKENIZER: &str = "cl100k_base";

/// The tokenizer's own splitter can overflow on a huge word, so text goes to it in pieces.
const PIECE_BYTES: usize = 16 << 10;

fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let most = text.floor_char_boundary(PIECE_BYTES);
        let at_space = text[..most].rfind(' ').filter(|&at| at > 0 && most < text.len());
        let (piece, rest) = text.split_at(at_space.unwrap_or(most));
        text = rest;
        (!piece.is_empty()).then_some(piece)
    })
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
}
