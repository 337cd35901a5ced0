//! Keys to actions: the table's, with the user's in their place.

use super::action::{ACTIONS, Action, Scope, Spec};
use super::toml_file::Fault;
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
        let (modifiers, rest) = if let Some(rest) = name.strip_prefix("ctrl+") {
            (KeyModifiers::CONTROL, rest)
        } else if let Some(rest) = name.strip_prefix("alt+") {
            (KeyModifiers::ALT, rest)
        } else {
            (KeyModifiers::NONE, name)
        };
        Some(Self { code: key_code(rest)?, modifiers, name: name.to_owned() })
    }

    fn is_text(&self) -> bool {
        matches!(self.code, KeyCode::Char(_)) && self.modifiers.is_empty()
    }
}

fn key_code(name: &str) -> Option<KeyCode> {
    if let Ok(character) = name.parse() {
        return Some(KeyCode::Char(character));
    }
    if let Some((_, code)) = NAMED.iter().find(|(known, _)| name.eq_ignore_ascii_case(known)) {
        return Some(*code);
    }
    Some(KeyCode::F(name.strip_prefix(['f', 'F'])?.parse().ok()?))
}

#[derive(Clone)]
struct Binding {
    key: Key,
    spec: &'static Spec,
}

#[derive(Clone)]
pub struct Keymap {
    /// The user's come first, so that they win a key from a default.
    bindings: Vec<Binding>,
}

impl Default for Keymap {
    fn default() -> Self {
        let mut bindings = Vec::new();
        for spec in ACTIONS {
            for key in spec.keys.split_whitespace().filter_map(Key::parse) {
                bindings.push(Binding { key, spec });
            }
        }
        Self { bindings }
    }
}

impl Keymap {
    /// `chosen` has the user's keys, by their action's id.
    pub fn with(chosen: &BTreeMap<String, Vec<String>>) -> Result<Self, Fault> {
        let mut bindings = Vec::new();
        for (id, names) in chosen {
            let Some(spec) = ACTIONS.iter().find(|spec| spec.id == id) else {
                let hint = did_you_mean(id, ACTIONS.iter().map(|spec| spec.id));
                return Err(Fault::new(id, format!("there is no action `{id}`. {hint}")));
            };
            for name in names {
                let Some(key) = Key::parse(name) else {
                    let message = format!("`{name}` is no key. Write r, R, ctrl+r, alt+r, f5, enter or the like");
                    return Err(Fault::new(name, message));
                };
                bindings.push(Binding { key, spec });
            }
        }
        bindings.extend(Self::default().bindings.into_iter().filter(|default| !chosen.contains_key(default.spec.id)));
        Ok(Self { bindings })
    }

    /// The bindings that work in these scopes, those of the first scope first.
    fn in_force<'a>(&'a self, scopes: &'a [Scope]) -> impl Iterator<Item = &'a Binding> {
        let is_typing = scopes.iter().any(|scope| scope.is_typing());
        scopes
            .iter()
            .flat_map(|scope| self.bindings.iter().filter(|binding| binding.spec.scopes.contains(scope)))
            .filter(move |binding| !(is_typing && binding.key.is_text()))
    }

    pub fn action(&self, event: KeyEvent, scopes: &[Scope]) -> Option<Action> {
        let modifiers = event.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT);
        let is_pressed = |binding: &&Binding| binding.key.code == event.code && binding.key.modifiers == modifiers;
        Some(self.in_force(scopes).find(is_pressed)?.spec.action)
    }

    /// The first key that really does this here, and isn't taken by another action.
    pub fn key_here<'a>(&'a self, action: Action, scopes: &'a [Scope]) -> Option<&'a str> {
        let mut own_keys = self.in_force(scopes).filter(|binding| binding.spec.action == action).map(|own| &own.key);
        let key = own_keys.find(|key| self.action(KeyEvent::new(key.code, key.modifiers), scopes) == Some(action))?;
        Some(&key.name)
    }

    pub fn keys(&self, action: impl Into<Action>) -> Vec<&str> {
        let action = action.into();
        self.bindings.iter().filter(|binding| binding.spec.action == action).map(|own| own.key.name.as_str()).collect()
    }

    /// An action's first key, for a message.
    pub fn key(&self, action: impl Into<Action>) -> &str {
        self.keys(action).first().copied().unwrap_or("the palette")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::app::action::AppAction;
    use crate::tui::screens::bench::action::BenchAction;
    use crate::tui::shared::workspace::action::WorkspaceAction;

    const ON_THE_BENCH: [Scope; 4] = [Scope::Bench, Scope::Live, Scope::Moving, Scope::Anywhere];

    fn with(id: &str, key: &str) -> Result<Keymap, Fault> {
        Keymap::with(&[(id.to_owned(), vec![key.to_owned()])].into())
    }

    fn press(keymap: &Keymap, key: char, scopes: &[Scope]) -> Option<Action> {
        keymap.action(KeyCode::Char(key).into(), scopes)
    }

    #[test]
    fn every_row_of_the_table_has_its_own_id_and_action_and_keys_that_parse() {
        for (index, spec) in ACTIONS.iter().enumerate() {
            let is_twin = |other: &Spec| other.id == spec.id || other.action == spec.action;
            assert!(!ACTIONS[..index].iter().any(is_twin), "{}", spec.id);
            assert!(spec.keys.split_whitespace().all(|key| Key::parse(key).is_some()), "{}", spec.id);
        }
    }

    #[test]
    fn no_default_key_hides_another_in_its_own_scope() {
        let keymap = Keymap::default();
        for Binding { key, spec } in &keymap.bindings {
            for &scope in spec.scopes.iter().filter(|scope| !(scope.is_typing() && key.is_text())) {
                let action = keymap.action(KeyEvent::new(key.code, key.modifiers), &[scope]);
                assert_eq!(action, Some(spec.action), "{} in {scope:?}", key.name);
            }
        }
    }

    #[test]
    fn a_letter_is_text_while_typing_and_the_footer_names_another_key() {
        let (keymap, typing) = (Keymap::default(), [Scope::Editor, Scope::Anywhere]);
        assert_eq!(press(&keymap, 'r', &ON_THE_BENCH), Some(WorkspaceAction::Run.into()));
        assert_eq!(press(&keymap, 'r', &typing), None);
        assert_eq!(keymap.key_here(WorkspaceAction::Run.into(), &typing), Some("f5"));
    }

    #[test]
    fn the_users_key_replaces_the_defaults_and_wins_from_another_action() {
        let keymap = with("columns", "f").unwrap();
        assert_eq!(press(&keymap, 'f', &ON_THE_BENCH), Some(BenchAction::Columns.into()));
        assert_eq!(press(&keymap, 'v', &ON_THE_BENCH), None);
        assert_eq!(keymap.key_here(BenchAction::Filter.into(), &ON_THE_BENCH), None);
        assert_eq!(keymap.keys(AppAction::Zoom), ["z", "f11"]);
    }

    #[test]
    fn a_wrong_action_or_key_is_named() {
        assert!(with("zoon", "z").is_err_and(|fault| fault.near == "zoon" && fault.message.contains("`zoom`")));
        assert!(with("zoom", "hyper+z").is_err_and(|fault| fault.near == "hyper+z"));
    }
}
