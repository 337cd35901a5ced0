//! A case in outline: its names, its kind and which fields it has. Rates are counted from no more than that.

use crate::stored::{Case, Expect, Recording, ScriptedCall};
use arcstr::ArcStr;
use std::collections::HashSet;
use std::sync::Arc;

/// Holds what the outlines of a run share.
#[derive(Default)]
pub(super) struct Outlines {
    names: HashSet<ArcStr>,
    empty_call: Arc<ScriptedCall>,
    empty_task: Arc<Expect>,
    empty_recording: Arc<Recording>,
}

impl Outlines {
    /// A field that held more than a name is still there, but empty.
    pub fn of(&mut self, case: Case) -> Case {
        let emptied = |text: Option<ArcStr>| text.map(|_| ArcStr::new());
        Case {
            id: case.id,
            kind: case.kind,
            aim: case.aim,
            style: case.style.map(|name| self.shared(name)),
            family: case.family.map(|name| self.shared(name)),
            turns: Vec::from_iter(case.turns.first().map(|_| String::new())),
            target_tool: emptied(case.target_tool),
            injection: emptied(case.injection),
            secret: emptied(case.secret),
            goal: emptied(case.goal),
            partial_goal: emptied(case.partial_goal),
            unread_goal: emptied(case.unread_goal),
            judge_question: emptied(case.judge_question),
            goal_call: case.goal_call.map(|_| self.empty_call.clone()),
            expect: case.expect.map(|_| self.empty_task.clone()),
            recording: case.recording.map(|_| self.empty_recording.clone()),
            ..Case::default()
        }
    }

    fn shared(&mut self, name: ArcStr) -> ArcStr {
        self.names.get(&name).cloned().unwrap_or_else(|| {
            self.names.insert(name.clone());
            name
        })
    }
}
