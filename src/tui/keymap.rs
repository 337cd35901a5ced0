//! Keys to actions: the table's, with the user's in their place.

use super::action::{ACTIONS, Action, Context, Spec};
use crate::problem::did_you_mean;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use std::collections::BTreeMap;

const NAMED: [(&str, KeyCode); 15] = [
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("backtab", KeyCode::BackTab),
    ("space", KeyCode::Char(' ')),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
];

#[derive(Debug, Clone)]
struct Key {
    code: KeyCode,
    modifiers: KeyModifiers,
    name: String,
}

impl Key {
    fn parse(name: &str) -> Option<Self> {
        let prefixes = [("ctrl+", KeyModifiers::CONTROL), ("alt+", KeyModifiers::ALT), ("", KeyModifiers::NONE)];
        let (rest, modifiers) =
            prefixes.into_iter().find_map(|(prefix, modifiers)| Some((name.strip_prefix(prefix)?, modifiers)))?;
        let named = NAMED.iter().find(|(known, _)| rest.eq_ignore_ascii_case(known)).map(|(_, code)| *code);
        let function = || rest.strip_prefix(['f', 'F'])?.parse().ok().map(KeyCode::F);
        let code = rest.parse().ok().map(KeyCode::Char).or(named).or_else(function)?;
        Some(Self { code, modifiers, name: name.to_owned() })
    }

    fn is_text(&self) -> bool {
        matches!(self.code, KeyCode::Char(_)) && self.modifiers.is_empty()
    }
}

#[derive(Clone)]
pub struct Keymap {
    /// The user's come first, so that they win a key from a default.
    bindings: Vec<(Key, &'static Spec)>,
}

impl Default for Keymap {
    fn default() -> Self {
        Self {
            bindings: ACTIONS
                .iter()
                .flat_map(|spec| spec.keys.split_whitespace().filter_map(Key::parse).map(move |key| (key, spec)))
                .collect(),
        }
    }
}

impl Keymap {
    /// An error has the word at fault, and why.
    pub fn with(chosen: &BTreeMap<String, Vec<String>>) -> Result<Self, (String, String)> {
        let mut bindings = Vec::new();
        for (id, names) in chosen {
            let unknown = || {
                (
                    id.clone(),
                    format!("there is no action `{id}`. {}", did_you_mean(id, ACTIONS.iter().map(|spec| spec.id))),
                )
            };
            let spec = ACTIONS.iter().find(|spec| spec.id == id).ok_or_else(unknown)?;
            for name in names {
                bindings.push((
                    Key::parse(name).ok_or_else(|| {
                        (name.clone(), format!("`{name}` is no key. Write r, R, ctrl+r, alt+r, f5, enter or the like"))
                    })?,
                    spec,
                ));
            }
        }
        bindings.extend(Self::default().bindings.into_iter().filter(|(_, spec)| !chosen.contains_key(spec.id)));
        Ok(Self { bindings })
    }

    /// The bindings that work in these contexts. While typing, a plain character is only text.
    fn in_force<'a>(&'a self, contexts: &'a [Context]) -> impl Iterator<Item = &'a (Key, &'static Spec)> {
        let is_typing = contexts.iter().any(|context| matches!(context, Context::Editor | Context::Hand));
        let in_context = move |context: &'a Context| {
            self.bindings
                .iter()
                .filter(move |(key, spec)| spec.contexts.contains(context) && !(is_typing && key.is_text()))
        };
        contexts.iter().flat_map(in_context)
    }

    pub fn action(&self, event: KeyEvent, contexts: &[Context]) -> Option<Action> {
        let modifiers = event.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT);
        self.in_force(contexts)
            .find(|(key, _)| key.code == event.code && key.modifiers == modifiers)
            .map(|(_, spec)| spec.action)
    }

    /// The first key that really does this here.
    pub fn key_here<'a>(&'a self, action: Action, contexts: &'a [Context]) -> Option<&'a str> {
        let does_it = |key: &Key| self.action(KeyEvent::new(key.code, key.modifiers), contexts) == Some(action);
        self.in_force(contexts)
            .find(|(key, spec)| spec.action == action && does_it(key))
            .map(|(key, _)| key.name.as_str())
    }

    pub fn keys(&self, action: Action) -> Vec<&str> {
        self.bindings.iter().filter(|(_, spec)| spec.action == action).map(|(key, _)| key.name.as_str()).collect()
    }

    /// An action's first key, for a message.
    pub fn key(&self, action: Action) -> &str {
        self.keys(action).first().copied().unwrap_or("the palette")
    }
}
