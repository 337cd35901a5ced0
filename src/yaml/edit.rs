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

/// A text as comment lines, each with its line break.
pub fn comment(text: &str) -> String {
    const WIDTH: usize = 100;
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(|c: char| c.is_whitespace() || crate::visible::is_hidden(c)).filter(|word| !word.is_empty())
    {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!("# {word}")),
        }
    }
    lines.iter().map(|line| format!("{line}\n")).collect()
}

/// The comment on a line. A `#` between quotes starts none.
fn comment_on(line: &str) -> Option<&str> {
    let is_unquoted = |before: &str| ['\'', '"'].iter().all(|quote| before.matches(*quote).count().is_multiple_of(2));
    let starts = line.match_indices('#').map(|(at, _)| at);
    starts
        .into_iter()
        .find(|&at| (at == 0 || line[..at].ends_with(' ')) && is_unquoted(&line[..at]))
        .map(|at| &line[at..])
}

/// A text in which the item of a list that starts on a line, from 1, has a number under a key.
pub fn with_key_of_item(text: &str, line: usize, key: &str, number: &Value, comment: &str) -> String {
    let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let start = line.saturating_sub(1);
    let Some(indent) = lines.get(start).and_then(|first| indent_of(first)) else { return text.to_owned() };
    let length =
        1 + lines[start + 1..].iter().take_while(|line| indent_of(line).is_none_or(|own| own > indent)).count();
    let entry = crate::pattern::fixed(&format!(r"\b{}: *[0-9.eE+-]+", regex::escape(key)));
    match (start..start + length).find(|at| entry.is_match(&lines[*at]) && indent_of(&lines[*at]).is_some()) {
        Some(at) => lines[at] = entry.replace(&lines[at], format!("{key}: {number}")).into_owned(),
        None if lines[start].contains("- {") => {
            lines[start] = lines[start].replacen('{', &format!("{{{key}: {number}, "), 1)
        }
        None => lines[start] = lines[start].replacen("- ", &format!("- {key}: {number}\n{}  ", " ".repeat(indent)), 1),
    }
    lines.splice(start..start, comment.lines().map(|line| format!("{}{line}", " ".repeat(indent))));
    lines.join("\n") + "\n"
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

    /// Gives the last of some keys a value, under a comment. The comments in the value that it had stay above it.
    pub fn set(&mut self, path: &[&str], value: &Value, comment: &str) {
        let Some((key, outer)) = path.split_last() else { return };
        let block = self.open(outer);
        let old = self
            .find(&block, key)
            .map_or(block.lines.end..block.lines.end, |line| line..self.block_under(line).lines.end);
        let kept: Vec<String> =
            self.lines[old.clone()].iter().filter_map(|line| comment_on(line)).map(str::to_owned).collect();
        let entry = format!("{}: {}", inline(&(*key).into()), inline(value));
        let lines = kept.iter().map(String::as_str).chain(comment.lines()).chain([entry.as_str()]);
        self.lines.splice(old, lines.map(|line| format!("{}{line}", " ".repeat(block.indent))));
    }

    pub fn remove(&mut self, path: &[&str]) {
        let Some((key, outer)) = path.split_last() else { return };
        let block = self.open(outer);
        if let Some(line) = self.find(&block, key) {
            self.lines.drain(line..self.block_under(line).lines.end);
        }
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
