//! `{{ slot }}` and `{{ slot | filter }}`. Filled in one pass, so a value is never read as a template.

use crate::pattern::fixed;
use regex::{Captures, Regex};
use std::sync::LazyLock;

static SLOT: LazyLock<Regex> = LazyLock::new(|| fixed(r"\{\{ *([A-Za-z0-9_]+) *(?:\| *([a-z0-9_]+) *)?\}\}"));

/// Fills the slots for which `value(slot, filter)` has text, and leaves the others.
pub fn fill_with(template: &str, mut value: impl FnMut(&str, Option<&str>) -> Option<String>) -> String {
    fill_after(template, |_, slot, filter| value(slot, filter))
}

/// The same, where `value` is also given the template's text since the slot before.
pub fn fill_after(template: &str, mut value: impl FnMut(&str, &str, Option<&str>) -> Option<String>) -> String {
    let mut last_end = 0;
    let filled = SLOT.replace_all(template, |found: &Captures| {
        let before = &template[last_end..found.get_match().start()];
        last_end = found.get_match().end();
        value(before, &found[1], found.get(2).map(|filter| filter.as_str())).unwrap_or_else(|| found[0].to_owned())
    });
    filled.into_owned()
}

pub fn fill(template: &str, slot: &str, value: &str) -> String {
    fill_with(template, |name, _| (name == slot).then(|| value.to_owned()))
}

/// Each slot's name and filter.
pub fn slots(template: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    SLOT.captures_iter(template)
        .filter_map(|found| Some((found.get(1)?.as_str(), found.get(2).map(|filter| filter.as_str()))))
}

pub fn has(template: &str, slot: &str) -> bool {
    template.contains("{{") && slots(template).any(|(name, _)| name == slot)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_never_read_as_a_template_and_unknown_slots_stay() {
        let filled = fill_with("{{a}} {{ b | upper }} {{ c }}", |slot, filter| match slot {
            "a" => Some("{{ b }} $1".to_owned()),
            "b" => filter.map(str::to_owned),
            _ => None,
        });
        assert_eq!(filled, "{{ b }} $1 upper {{ c }}");
    }
}
