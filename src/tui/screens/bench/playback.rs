//! The bench's controls while it shows a replay.

use super::action::ReplayAction;
use super::state::Bench;
use crate::report::words;
use crate::run::Rescored;
use crate::tui::context::{Context, Request};
use crate::tui::effect::EngineEffect;
use crate::tui::shared::{Replay, Shared};
use crate::tui::theme::Tone;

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

    pub fn replay_rescored(&self, rescored: Rescored, shared: &mut Shared, cx: &mut Context) {
        let Some(replay) = &mut shared.replay else { return };
        let (said, tone) = (words::rescored(&rescored), if rescored.left_out == 0 { Tone::Good } else { Tone::Warn });
        if replay.show_rescored(rescored.results) {
            cx.say(format!("{said} The file has not changed."), tone);
        }
    }
}

fn pause_and_step(replay: &mut Replay, trials: isize) {
    replay.pause();
    replay.step(trials);
}

fn seek(replay: &mut Replay, tenths: isize) {
    replay.step(tenths * (replay.length() / 10).max(1) as isize);
}
