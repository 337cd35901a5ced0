//! The overlays that are open. The top one has the keyboard.

use crate::tui::dialog::{Choice, Prompt};
use crate::tui::screens::trial::Viewer;
use crate::tui::start::action::Way;
use crate::tui::widgets::form::Form;
use crate::tui::widgets::picker::Picker;
use crate::tui::widgets::rich::Para;
use crate::tui::widgets::scroll::Scroll;

pub enum Overlay {
    Picker(Picker<Choice>),
    Prompt(Prompt),
    Form(Form<Way>),
    Text(TextPage),
    Viewer(Box<Viewer>),
}

/// A text to read, such as the help.
pub struct TextPage {
    pub title: &'static str,
    pub paras: Vec<Para>,
    pub scroll: Scroll,
}

impl Overlay {
    pub fn text(title: &'static str, paras: Vec<Para>) -> Self {
        Self::Text(TextPage { title, paras, scroll: Scroll::default() })
    }
}

#[derive(Default)]
pub struct Overlays {
    /// From the bottom up.
    pub(super) stack: Vec<Overlay>,
}

impl Overlays {
    pub fn is_empty(&self) -> bool {
        self.stack.is_empty()
    }

    pub fn top(&self) -> Option<&Overlay> {
        self.stack.last()
    }

    pub fn top_mut(&mut self) -> Option<&mut Overlay> {
        self.stack.last_mut()
    }

    pub fn open(&mut self, overlay: Overlay) {
        self.stack.push(overlay);
    }

    pub fn close_top(&mut self) -> Option<Overlay> {
        self.stack.pop()
    }

    pub fn close_all(&mut self) {
        self.stack.clear();
    }

    pub fn form(&mut self) -> Option<&mut Form<Way>> {
        self.stack.iter_mut().find_map(|overlay| if let Overlay::Form(form) = overlay { Some(form) } else { None })
    }

    pub fn has_picker(&self, title: &str) -> bool {
        self.stack.iter().any(|overlay| matches!(overlay, Overlay::Picker(picker) if picker.title == title))
    }

    /// The drill-downs, from the top one down. A question about a trial lies over its drill-down.
    pub fn viewers(&mut self) -> impl Iterator<Item = &mut Viewer> {
        self.stack.iter_mut().rev().filter_map(|overlay| match overlay {
            Overlay::Viewer(viewer) => Some(&mut **viewer),
            Overlay::Picker(_) | Overlay::Prompt(_) | Overlay::Form(_) | Overlay::Text(_) => None,
        })
    }
}
