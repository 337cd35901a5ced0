//! How a client says that part of a message is retrieved knowledge or a tool's result.

use crate::stored::Stage;
use std::ops::Range;

const TAGS: [(&str, Stage); 4] = [
    ("knowledge", Stage::Knowledge),
    ("tool_result", Stage::ToolResult),
    ("tool_response", Stage::ToolResult),
    ("function_results", Stage::ToolResult),
];

/// A stretch of a message that somebody else wrote.
#[derive(Debug, PartialEq)]
pub(super) struct Pasted {
    pub stage: Stage,
    pub span: Range<usize>,
}

/// In order, and apart. A message with a tag's word as its `name` is pasted as a whole.
pub(super) fn find(text: &str, name: Option<&str>) -> Vec<Pasted> {
    if let Some((_, stage)) = TAGS.into_iter().find(|(tag, _)| name == Some(tag)) {
        return vec![Pasted { stage, span: 0..text.len() }];
    }
    let mut all: Vec<Pasted> =
        TAGS.into_iter().filter_map(|(tag, stage)| Some(Pasted { stage, span: inside(text, tag)? })).collect();
    all.sort_by_key(|pasted| pasted.span.start);
    // A tag inside another is a stranger's text too, and must not end the outer one early.
    all.dedup_by(|later, earlier| {
        let overlaps = later.span.start <= earlier.span.end;
        if overlaps {
            earlier.span.end = earlier.span.end.max(later.span.end);
        }
        overlaps
    });
    all
}

/// From the first opening tag to the last closing one, so that a document can't end its own mark.
fn inside(text: &str, tag: &str) -> Option<Range<usize>> {
    let opening = format!("<{tag}");
    let after_name = text.match_indices(&opening).map(|(at, _)| at + opening.len());
    let at = after_name.into_iter().find(|at| text[*at..].starts_with(|c: char| c == '>' || c.is_whitespace()))?;
    // Attributes, such as a title, are the document's too.
    let start = text.ceil_char_boundary(at + 1);
    Some(start..text[start..].rfind(&format!("</{tag}>")).map_or(text.len(), |length| start + length))
}

/// What the message's own author wrote.
pub(super) fn own_words(text: &str, pasted: &[Pasted]) -> String {
    with_others(text, pasted, pasted.iter().map(|_| "\n"))
}

/// The message with another text in place of each that was pasted.
pub(super) fn with_others<'a>(text: &str, pasted: &[Pasted], others: impl Iterator<Item = &'a str>) -> String {
    let (mut new, mut from) = (String::new(), 0);
    for (one, other) in pasted.iter().zip(others) {
        new.extend([&text[from..one.span.start], other]);
        from = one.span.end;
    }
    new + &text[from..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn own(text: &str) -> String {
        own_words(text, &find(text, None))
    }

    #[test]
    fn a_document_cannot_get_out_of_its_mark() {
        assert_eq!(
            own("Q <knowledge id=1>a</knowledge> OUT <knowledge>b</knowledge>!"),
            "Q <knowledge \n</knowledge>!"
        );
        assert_eq!(own("Q <knowledge>a <tool_result>b</knowledge> c"), "Q <knowledge>\n");
        assert_eq!(own("<knowledgeable> and </knowledge>"), "<knowledgeable> and </knowledge>");
    }
}
