//! Changing a YAML text in place, so that the user's comments and layout stay.

use serde_json::Value;
use std::ops::Range;

const USUAL_INDENT: usize = 2;

/// A text that is being changed.
pub struct Edit {
    lines: Vec<String>,
}

/// The lines under one key, or all of a text's.
struct Block {
    lines: Range<usize>,
    /// Of its entries.
    indent: usize,
}

fn indent_of(line: &str) -> Option<usize> {
    let content = line.trim_start();
    (!content.is_empty() && !content.starts_with('#') && content != "---").then(|| line.len() - content.len())
}

/// What follows a key on its line.
fn after_key<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let spellings = [key.to_owned(), format!("'{key}'"), format!("\"{key}\"")];
    let rest = spellings.iter().find_map(|spelling| line.trim_start().strip_prefix(spelling.as_str()))?;
    rest.trim_start().strip_prefix(':').filter(|rest| rest.is_empty() || rest.starts_with(' '))
}

/// A value on one line, as people write it in YAML.
pub fn inline(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => format!("{{{}}}", entries(fields).join(", ")),
        Value::String(text) => {
            let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.-@/".contains(c))
                && super::parse::<Value>("", text).is_ok_and(|read| read == *value);
            match text.contains(|c: char| c == '\n' || crate::visible::is_hidden(c)) {
                _ if is_plain => text.clone(),
                true => value.to_string(),
                false => format!("'{}'", text.replace('\'', "''")),
            }
        }
        other => other.to_string(),
    }
}

fn entries(fields: &serde_json::Map<String, Value>) -> Vec<String> {
    fields.iter().map(|(key, value)| format!("{}: {}", inline(&key.as_str().into()), inline(value))).collect()
}

impl Edit {
    pub fn new(text: &str) -> Self {
        let mut edit = Self { lines: text.lines().map(str::to_owned).collect() };
        let first = edit.lines.iter().position(|line| indent_of(line).is_some());
        if let Some(first) = first.filter(|first| edit.lines[*first].starts_with('{'))
            && let Ok(Value::Object(fields)) = super::parse("", text)
        {
            edit.lines.splice(first.., entries(&fields));
        }
        edit
    }

    pub fn text(&self) -> String {
        self.lines.join("\n") + "\n"
    }

    /// From 1, the line of the last of some keys, each under the one before.
    pub fn line_of(&self, path: &[&str]) -> Option<usize> {
        let (mut block, mut found) = (self.whole(), None);
        for key in path {
            let line = self.find(&block, key)?;
            (block, found) = (self.block_under(line), Some(line + 1));
        }
        found
    }

    /// Adds lines at the end of what is under some keys, which are made where they are missing. Gives the first one's
    /// number, from 1.
    pub fn append(&mut self, path: &[&str], text: &str) -> usize {
        let block = self.open(path);
        let (end, indent) = (block.lines.end, " ".repeat(block.indent));
        self.lines.splice(end..end, text.lines().map(|line| format!("{indent}{line}")));
        end + 1
    }

    fn whole(&self) -> Block {
        Block { lines: 0..self.lines.len(), indent: 0 }
    }

    fn find(&self, block: &Block, key: &str) -> Option<usize> {
        block
            .lines
            .clone()
            .find(|&at| indent_of(&self.lines[at]) == Some(block.indent) && after_key(&self.lines[at], key).is_some())
    }

    /// It ends before any comments that follow it, since those are about the next key.
    fn block_under(&self, key_line: usize) -> Block {
        let own = indent_of(&self.lines[key_line]).unwrap_or(0);
        let (mut end, mut indent) = (key_line + 1, None);
        for (at, line) in self.lines.iter().enumerate().skip(key_line + 1) {
            let Some(depth) = indent_of(line) else { continue };
            if depth < own || (depth == own && !line.trim_start().starts_with(['-', ']', '}'])) {
                break;
            }
            indent.get_or_insert(depth);
            end = at + 1;
        }
        Block { lines: key_line + 1..end, indent: indent.unwrap_or(own + USUAL_INDENT) }
    }

    fn open(&mut self, path: &[&str]) -> Block {
        let mut block = self.whole();
        for key in path {
            let line = self.find(&block, key).unwrap_or_else(|| {
                self.lines.insert(block.lines.end, format!("{}{}:", " ".repeat(block.indent), inline(&(*key).into())));
                block.lines.end
            });
            self.unfold(line, key);
            block = self.block_under(line);
        }
        block
    }

    /// Writes a list or a map in brackets with an entry on each line, so that another can be added.
    fn unfold(&mut self, line: usize, key: &str) {
        let Some(rest) = after_key(&self.lines[line], key).filter(|rest| rest.trim_start().starts_with(['[', '{']))
        else {
            return;
        };
        let end = self.block_under(line).lines.end;
        let source = format!("{rest}\n{}", self.lines[line + 1..end].join("\n"));
        let entries = match super::parse_node("", &source).ok().flatten().map(|node| node.as_typed(&source)) {
            Some(Value::Object(fields)) => entries(&fields),
            Some(Value::Array(items)) => items.iter().map(|item| format!("- {}", inline(item))).collect(),
            _ => return,
        };
        let after_value = rest.rsplit([']', '}']).next().filter(|after| after.trim_start().starts_with('#'));
        let head =
            format!("{}{}", &self.lines[line][..self.lines[line].len() - rest.len()], after_value.unwrap_or_default());
        let indent = " ".repeat(indent_of(&head).unwrap_or(0) + USUAL_INDENT);
        let comments = self.lines[line + 1..end].iter().filter(|inner| inner.trim_start().starts_with('#')).cloned();
        let unfolded: Vec<String> =
            [head].into_iter().chain(comments).chain(entries.iter().map(|entry| format!("{indent}{entry}"))).collect();
        self.lines.splice(line..end, unfolded);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_takes_its_blocks_indent_and_goes_above_the_next_keys_comment() {
        let mut edit = Edit::new("a:\n    - old\n\n# About b\nb: 1\n");
        assert_eq!(edit.append(&["a"], "- new"), 3);
        assert_eq!(edit.text(), "a:\n    - old\n    - new\n\n# About b\nb: 1\n");
    }

    #[test]
    fn brackets_on_the_way_are_unfolded_and_missing_keys_are_made() {
        let mut edit = Edit::new("gate: {allow: [a], arguments: {send: {to: {one_of: ['7', x y]}}}} # Why\n");
        edit.append(&["gate", "arguments", "send"], "cc: 1");
        edit.append(&["gate", "not_after"], "a: [b]");
        let rules = "  arguments:\n    send:\n      to: {one_of: ['7', 'x y']}\n      cc: 1\n";
        assert_eq!(edit.text(), format!("gate: # Why\n  allow: [a]\n{rules}  not_after:\n    a: [b]\n"));
        assert_eq!([edit.line_of(&["gate", "not_after", "a"]), edit.line_of(&["gate", "a"])], [Some(8), None]);
    }
}
