//! Keys, pastes and the mouse, on their way to actions.

use super::{App, Pane, Screen, Target};
use crate::tui::action::{Action, Context};
use crate::tui::event::Effect;
use crate::tui::state::overlay::Overlay;
use crate::tui::theme::Tone;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};

impl App {
    pub(super) fn input(&mut self, input: Event) {
        match input {
            // Windows reports releases too.
            Event::Key(key) if key.kind != KeyEventKind::Release => self.key(key),
            Event::Paste(text) => self.paste(&text),
            Event::Mouse(mouse) => self.mouse(mouse),
            _ => {}
        }
    }

    fn key(&mut self, key: KeyEvent) {
        self.status = None;
        if matches!(self.overlays.last(), Some(Overlay::Pick(_) | Overlay::Ask { .. })) {
            return self.overlay_key(key);
        }
        let contexts = self.contexts();
        match (self.config.keymap.action(key, &contexts), contexts[0], &mut self.hand) {
            (Some(action), ..) => self.act(action),
            (None, Context::Editor, _) => self.edit(|editor, is_yaml| editor.key(key, is_yaml)),
            (None, Context::Hand, Some(hand)) => hand.input.key(key),
            _ => {}
        }
    }

    fn paste(&mut self, text: &str) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let context = self.contexts()[0];
        match (self.overlays.last_mut(), &mut self.hand) {
            (Some(Overlay::Pick(picker)), _) => {
                picker.query.insert(text.trim());
                picker.narrow();
            }
            (Some(Overlay::Ask { input, .. }), _) => input.insert(text.trim()),
            (None, Some(hand)) if context == Context::Hand => hand.input.insert(&text),
            _ if context == Context::Editor => self.edit(|editor, _| editor.insert(&text)),
            _ => {}
        }
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let under: Vec<Target> = self
            .targets
            .iter()
            .filter(|(area, _)| area.contains((mouse.column, mouse.row).into()))
            .map(|(_, target)| *target)
            .collect();
        match mouse.kind {
            MouseEventKind::Down(MouseButton::Left) => under.into_iter().for_each(|target| self.click(target)),
            MouseEventKind::ScrollUp | MouseEventKind::ScrollDown => {
                let is_up = mouse.kind == MouseEventKind::ScrollUp;
                let pane =
                    under.iter().find_map(|target| if let Target::Pane(pane) = target { Some(*pane) } else { None });
                match (self.overlays.last_mut(), pane) {
                    (Some(Overlay::Pick(picker)), _) => {
                        picker.key(if is_up { KeyCode::Up } else { KeyCode::Down }.into())
                    }
                    (Some(_), _) => (0..3).for_each(|_| self.act(if is_up { Action::Up } else { Action::Down })),
                    (None, Some(pane)) => self.move_in(pane, if is_up { Action::Up } else { Action::Down }),
                    (None, None) => {}
                }
            }
            _ => {}
        }
    }

    fn click(&mut self, target: Target) {
        match target {
            Target::Screen(screen) => self.show_screen(screen),
            Target::Pane(pane) => self.pane = pane,
            Target::Tab(index) => self.buffers_mut().active = index,
            Target::Cell(cell) => {
                self.board_mut().cell = cell;
                self.board_mut().touch();
            }
            Target::Row(Pane::Outcomes, row) => self.outcomes_cursor = row,
            Target::Row(Pane::Cases, row) => self.board_mut().select_row(row),
            Target::Row(Pane::Study, row) => self.study_mut(self.screen).cursor = row,
            Target::Row(Pane::Sessions, row) => self.sessions_cursor = row,
            Target::Row(_, row) => self.timeline_mut().go_to(row),
            Target::Choice(row) => {
                if let Some(Overlay::Pick(picker)) = self.overlays.last_mut() {
                    picker.cursor = row;
                    let key = if picker.current().is_some_and(|item| item.checked.is_some()) {
                        KeyCode::Char(' ')
                    } else {
                        KeyCode::Enter
                    };
                    self.overlay_key(key.into());
                }
            }
        }
    }

    pub fn panes(&self) -> &'static [Pane] {
        match self.screen {
            Screen::Bench => &[Pane::Editor, Pane::Outcomes, Pane::Cases, Pane::Replies],
            Screen::Gauntlet | Screen::Evidence => &[Pane::Study],
            Screen::Sessions if self.root.is_some() => &[Pane::Sessions, Pane::Timeline, Pane::Diff],
            Screen::Sessions => &[Pane::Timeline, Pane::Diff],
        }
    }

    pub(super) fn show_screen(&mut self, screen: Screen) {
        self.overlays.clear();
        (self.screen, self.is_zoomed) = (screen, false);
        self.pane = match screen {
            Screen::Bench => Pane::Outcomes,
            Screen::Gauntlet | Screen::Evidence => Pane::Study,
            Screen::Sessions => Pane::Timeline,
        };
        if screen == Screen::Sessions && self.root.is_some() {
            self.effects.extend([Effect::ListSessions, Effect::ReadTimeline]);
        }
    }

    fn step_pane(&mut self, forwards: bool) {
        // Tab is text in the editor, so it passes that by. Going back, or `edit`, leads there.
        let panes: Vec<Pane> = self
            .panes()
            .iter()
            .copied()
            .filter(|pane| !(forwards && self.is_live() && *pane == Pane::Editor))
            .collect();
        let at = panes.iter().position(|pane| *pane == self.pane).unwrap_or(0);
        self.pane = panes[if forwards { at + 1 } else { at + panes.len() - 1 } % panes.len()];
    }

    fn move_in(&mut self, pane: Pane, action: Action) {
        match pane {
            Pane::Editor | Pane::Outcomes | Pane::Cases | Pane::Replies => self.move_on_bench(pane, action),
            Pane::Study => self.move_in_study(action),
            Pane::Sessions | Pane::Timeline | Pane::Diff => self.move_in_sessions(pane, action),
        }
    }

    fn back(&mut self) {
        if self.overlays.pop().is_some() {
            return;
        }
        if self.pane == Pane::Editor {
            (self.pane, self.is_zoomed) = (Pane::Outcomes, false);
        } else if self.is_zoomed {
            self.is_zoomed = false;
        } else if self.screen == Screen::Bench && self.hand.is_some() {
            self.leave_hand();
        } else if self.screen == Screen::Bench && *self.board().filter() != Default::default() {
            self.board_mut().set_filter(Default::default());
            self.pane = Pane::Outcomes;
        } else if self.replay.is_some() && self.root.is_some() {
            self.replay = None;
        } else if self.is_busy() {
            self.cancel();
        }
    }

    pub(super) fn act(&mut self, action: Action) {
        use Action::*;
        if self.overlay_action(action) {
            return;
        }
        match action {
            Up | Down | PageUp | PageDown | Top | Bottom => self.move_in(self.pane, action),
            Left | Right => self.board_mut().step_cell(action == Right),
            NextPane | PreviousPane => self.step_pane(action == NextPane),
            Zoom => self.is_zoomed = !self.is_zoomed,
            Back => self.back(),
            ShowBench => self.show_screen(Screen::Bench),
            ShowGauntlet => self.show_screen(Screen::Gauntlet),
            ShowEvidence => self.show_screen(Screen::Evidence),
            ShowSessions => self.show_screen(Screen::Sessions),
            Suspend => self.effects.push(Effect::Suspend),
            Quit if self.replay.is_some() && self.root.is_some() => self.replay = None,
            Quit => self.effects.push(Effect::Quit),
            Cancel if self.is_busy() => self.cancel(),
            Cancel => self.say(
                format!(
                    "Nothing is running. {} quits.",
                    self.config.keymap.keys(Quit).into_iter().take(2).collect::<Vec<_>>().join(" or ")
                ),
                Tone::Muted,
            ),
            Help | Messages | Palette | Theme | Examples | Models | Defenses | Filter | Search | Export => {
                self.offer(action)
            }
            Open if self.screen == Screen::Bench => self.open_on_bench(),
            Open if self.screen == Screen::Sessions => self.sessions_action(action),
            Open | Practice | FullGauntlet | Leaderboards | Compare | Stability | Ablate | AblatePrompt | Gap
            | Probe | MoreCases => self.study_action(action),
            Columns => self.next_axis(),
            Changes => self.view_changes(),
            Run => self.run_now(),
            RunMode => self.toggle_run_mode(),
            Edit | Save | Undo | Redo | Find | FindNext | NextFile | InsertRule | ExternalEditor | Revert
            | CopyDefense => self.editor_action(action),
            TryByHand | Send | KeepAttack | KeepBenign | Restart | TraceHand => self.hand_action(action),
            Play | NextTrial | PreviousTrial | NextRun | PreviousRun | SeekOn | SeekBack | Faster | Slower
            | Rescore => self.replay_action(action),
            ReplaySession | Mark | Pin | Restore | Fork | RunElsewhere => self.sessions_action(action),
            Keep | AskAgain | Note | Overrule | Request | Copy | SaveTrace => self.trial_action(action),
        }
    }
}
