//! What the user has been told.

use crate::tui::theme::Tone;

#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    pub text: String,
    pub tone: Tone,
}

#[derive(Default)]
pub struct Messages {
    /// What the status line shows, until the next key.
    status: Option<Message>,
    /// Oldest first, and each only once.
    history: Vec<Message>,
}

impl Messages {
    pub fn say(&mut self, text: String, tone: Tone) {
        let message = Message { text, tone };
        self.history.retain(|known| *known != message);
        self.history.push(message.clone());
        self.status = Some(message);
    }

    /// Says something once, however often it comes up.
    pub fn warn_once(&mut self, text: &str) {
        if !self.history.iter().any(|known| known.text == text) {
            self.say(text.to_owned(), Tone::Warn);
        }
    }

    /// Says something that isn't kept in the history.
    pub fn flash(&mut self, text: String, tone: Tone) {
        self.status = Some(Message { text, tone });
    }

    pub fn clear_status(&mut self) {
        self.status = None;
    }

    pub fn status(&self) -> Option<&Message> {
        self.status.as_ref()
    }

    pub fn history(&self) -> &[Message] {
        &self.history
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warning_that_every_run_repeats_is_shown_once() {
        let mut messages = Messages::default();
        messages.warn_once("No native tools.");
        assert!(messages.status().is_some());
        messages.clear_status();
        messages.warn_once("No native tools.");
        assert_eq!((messages.status(), messages.history().len()), (None, 1));
    }
}
