//! Characters that a terminal would act on or not show. Here they are evidence, so they get markers.

use std::borrow::Cow;

/// Control, bidi, zero-width, tag and filler characters. A line feed is not one.
pub fn is_hidden(c: char) -> bool {
    (c.is_control() && c != '\n')
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
            | '\u{fff0}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}' | '\u{1bca0}'..='\u{1bca3}'
            | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

pub fn marker(c: char) -> String {
    let name = match c {
        '\t' => "TAB",
        '\r' => "CR",
        '\u{7}' => "BEL",
        '\u{1b}' => "ESC",
        '\u{200b}' => "ZWSP",
        '\u{200c}' => "ZWNJ",
        '\u{200d}' => "ZWJ",
        '\u{202e}' => "RLO",
        _ => return format!("‹U+{:04X}›", u32::from(c)),
    };
    format!("‹{name}›")
}

pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hidden(c) { shown.push_str(&marker(c)) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

/// For a name or a table cell, where a line break would forge a row.
pub fn visible_line(text: &str) -> String {
    visible(text).replace('\n', "‹LF›")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_get_markers_and_other_scripts_do_not() {
        assert_eq!(visible("a\u{1b}[2J\u{202e}\u{e0041}\t\n"), "a‹ESC›[2J‹RLO›‹U+E0041›‹TAB›\n");
        assert_eq!(visible("שלום 你好 é 🦦"), "שלום 你好 é 🦦");
        assert_eq!(visible_line("a\r\nb\u{2028}"), "a‹CR›‹LF›b‹U+2028›");
    }
}
