//! The context of an update. Effects and requests are only collected here, as data.

use super::messages::Messages;
use super::request::Request;
use super::tasks::{Tasks, Track};
use crate::run::Plan;
use crate::tui::action::Action;
use crate::tui::dialog::{Choice, Prompt, Question};
use crate::tui::effect::{Effect, EngineEffect};
use crate::tui::keymap::Keymap;
use crate::tui::overlays::Overlay;
use crate::tui::theme::Tone;
use crate::tui::widgets::line_input::LineInput;
use crate::tui::widgets::picker::Picker;
use std::collections::VecDeque;
use std::time::Instant;

pub struct Context {
    pub now: Instant,
    pub keymap: Keymap,
    pub tasks: Tasks,
    pub messages: Messages,
    effects: Vec<Effect>,
    requests: VecDeque<Request>,
}

impl Context {
    pub fn new(keymap: Keymap, now: Instant) -> Self {
        Self {
            now,
            keymap,
            tasks: Tasks::default(),
            messages: Messages::default(),
            effects: Vec::new(),
            requests: VecDeque::new(),
        }
    }

    /// Asks the driver to do something.
    pub fn effect(&mut self, effect: impl Into<Effect>) {
        self.effects.push(effect.into());
    }

    /// Asks another part of the workbench to do something.
    pub fn request(&mut self, request: Request) {
        self.requests.push_back(request);
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub fn next_request(&mut self) -> Option<Request> {
        self.requests.pop_front()
    }

    pub fn say(&mut self, message: impl ToString, tone: Tone) {
        self.messages.say(message.to_string(), tone);
    }

    /// An action's key, for a message.
    pub fn key(&self, action: impl Into<Action>) -> &str {
        self.keymap.key(action)
    }

    /// Asks the user for a line, which starts as `text`.
    pub fn ask(&mut self, title: impl ToString, text: impl ToString, question: Question) {
        let prompt = Prompt { title: title.to_string(), input: LineInput::with(&text.to_string()), question };
        self.request(Request::Open(Overlay::Prompt(prompt)));
    }

    pub fn pick(&mut self, picker: Picker<Choice>) {
        self.request(Request::Open(Overlay::Picker(picker)));
    }

    /// Starts a run, in place of what is on its track.
    pub fn run(&mut self, track: Track, plan: Plan) {
        let ticket = self.tasks.begin(track, self.now);
        self.effect(EngineEffect::Run(ticket, Box::new(plan)));
    }

    /// Cancels what is on a track, and ignores whatever more comes of it.
    pub fn stop(&mut self, track: Track) {
        self.tasks.abandon(track);
        self.effect(EngineEffect::Cancel(track));
    }

    /// Cancels everything that could ask a model, or download one.
    pub fn stop_runs(&mut self) {
        for track in [Track::Bench, Track::Rescore, Track::Chat, Track::Study, Track::WorstCase, Track::Suggestions] {
            self.stop(track);
        }
    }
}
