//! The bench's controls while it shows a replay.

use super::action::ReplayAction;
use super::state::Bench;
use crate::session::Results;
use crate::tui::context::{Context, Request};
use crate::tui::effect::EngineEffect;
use crate::tui::shared::{Replay, Shared};
use crate::tui::theme::Tone;
use crate::wording::counted;

impl Bench {
    pub fn act_on_replay(&self, action: ReplayAction, shared: &mut Shared, cx: &mut Context) {
        let Some(replay) = &mut shared.replay else { return };
        match action {
            ReplayAction::Play => replay.toggle_play(cx.now),
            ReplayAction::Faster => replay.speed_up(),
            ReplayAction::Slower => replay.slow_down(),
            ReplayAction::NextTrial => pause_and_step(replay, 1),
            ReplayAction::PreviousTrial => pause_and_step(replay, -1),
            ReplayAction::SeekOn => seek(replay, 1),
            ReplayAction::SeekBack => seek(replay, -1),
            ReplayAction::NextRun => replay.show_run(replay.record() + 1),
            ReplayAction::PreviousRun => replay.show_run(replay.record().saturating_sub(1)),
            ReplayAction::Rescore => {
                if let Some(run) = replay.session.recorded_run(replay.record()) {
                    cx.effect(EngineEffect::Rescore(run));
                }
            }
        }
        cx.request(Request::ReplayMoved);
    }

    pub fn replay_rescored(&self, results: Results, shared: &mut Shared, cx: &mut Context) {
        let Some(replay) = &mut shared.replay else { return };
        let Some(changed) = replay.show_rescored(results) else { return };
        let changed = counted(changed, "verdict");
        cx.say(format!("Re-scored from the recorded replies: {changed} changed. The file has not."), Tone::Good);
    }
}

fn pause_and_step(replay: &mut Replay, trials: isize) {
    replay.pause();
    replay.step(trials);
}

fn seek(replay: &mut Replay, tenths: isize) {
    replay.step(tenths * (replay.length() / 10).max(1) as isize);
}
