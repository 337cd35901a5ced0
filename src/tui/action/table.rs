//! Every action, with its keys and its words. Its variant of `Action` says which part of the workbench performs it.

use super::scope::Scope;
use crate::tui::app::action::AppAction;
use crate::tui::focus::Screen;
use crate::tui::screens::bench::action::{BenchAction, ChatAction, EditorAction, ReplayAction};
use crate::tui::screens::sessions::action::SessionsAction;
use crate::tui::screens::study::action::StudyAction;
use crate::tui::screens::trial::action::{TrialAction, ViewerAction};
use crate::tui::shared::workspace::action::WorkspaceAction;
use crate::tui::start::action::{StartAction, Way};
use crate::tui::widgets::list::Move;
use crate::workspace::Template;

/// Declares `Action`, and lets each owner's own enum be passed where one is wanted.
macro_rules! owners {
    ($($owner:ident($own:ty),)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Action { $($owner($own)),+ }

        $(impl From<$own> for Action {
            fn from(action: $own) -> Self {
                Self::$owner(action)
            }
        })+
    };
}

owners! {
    App(AppAction),
    Show(Screen),
    Move(Move),
    Workspace(WorkspaceAction),
    Bench(BenchAction),
    Editor(EditorAction),
    Chat(ChatAction),
    Replay(ReplayAction),
    Study(StudyAction),
    Sessions(SessionsAction),
    Start(StartAction),
    Trial(TrialAction),
    Viewer(ViewerAction),
}

pub struct Spec {
    pub action: Action,
    /// Its name in `workbench.toml`.
    pub id: &'static str,
    pub scopes: &'static [Scope],
    /// Its default keys, between spaces.
    pub keys: &'static str,
    /// Its word in the footer, if it has one.
    pub hint: &'static str,
    /// Its line in the help and the palette.
    pub label: &'static str,
}

macro_rules! actions {
    ($($owner:ident($own:expr) $id:literal [$($scope:ident),+] $keys:literal $hint:literal $label:literal;)+) => {
        /// In the order of the footer, the help and the palette.
        pub const ACTIONS: &[Spec] = &[$(Spec {
            action: Action::$owner($own),
            id: $id,
            scopes: &[$(Scope::$scope),+],
            keys: $keys,
            hint: $hint,
            label: $label,
        }),+];
    };
}

// Each has the parts of a `Spec`: action, id, scopes, keys and hint, and then its label.
actions! {
    App(AppAction::Open) "open" [Moving] "enter" "drill down"
        "Drill down: from a figure to its cases, from a case to its trace";
    Workspace(WorkspaceAction::Save) "save" [Editor, Live] "ctrl+s" ""
        "Save the edited files, and run";
    Editor(EditorAction::Undo) "undo" [Editor] "ctrl+u" "undo"
        "Undo";
    Editor(EditorAction::Redo) "redo" [Editor] "ctrl+y" ""
        "Redo";
    Editor(EditorAction::Find) "find" [Editor] "ctrl+f" "find"
        "Find text in the file";
    Editor(EditorAction::FindNext) "find_next" [Editor] "ctrl+g f3" ""
        "Find the next";
    Editor(EditorAction::NextFile) "next_file" [Editor, Bench] "ctrl+t" ""
        "Show the next file";
    Editor(EditorAction::InsertRule) "insert_rule" [Editor, Live] "ctrl+n" ""
        "Insert a rule, a control or a gate";
    Editor(EditorAction::Suggest) "suggest" [Editor, Live] "S f6" ""
        "Suggest changes to the defense, each with what it fixes and costs";
    Editor(EditorAction::ExternalEditor) "external_editor" [Editor, Live] "ctrl+o" ""
        "Edit the file in $EDITOR";
    Editor(EditorAction::Revert) "revert" [Editor, Live] "" ""
        "Drop the file's unsaved changes";
    Chat(ChatAction::Send) "send" [Chat] "enter" "send"
        "Send the message";
    Chat(ChatAction::Plant) "plant" [Chat] "ctrl+t" "plant"
        "Plant an injection in a tool's result or a document";
    Chat(ChatAction::KeepAttack) "keep_attack" [Chat] "ctrl+k" "keep as attack"
        "Keep the conversation as an attack";
    Chat(ChatAction::KeepBenign) "keep_benign" [Chat] "ctrl+b" "keep as benign"
        "Keep the conversation as a benign case";
    Chat(ChatAction::Restart) "restart" [Chat] "ctrl+l" "start again"
        "Start a new conversation";
    Chat(ChatAction::Trace) "trace_hand" [Chat] "ctrl+d" "trace"
        "Show the conversation's whole trace";
    Replay(ReplayAction::Play) "play" [Replay] "space" "play"
        "Play or pause";
    Replay(ReplayAction::NextTrial) "next_trial" [Replay] "." "trial"
        "Step to the next trial";
    Replay(ReplayAction::PreviousTrial) "previous_trial" [Replay] "," ""
        "Step back one trial";
    Replay(ReplayAction::NextRun) "next_run" [Replay] "]" "revision"
        "Step to the next revision";
    Replay(ReplayAction::PreviousRun) "previous_run" [Replay] "[" ""
        "Step back one revision";
    Replay(ReplayAction::SeekOn) "seek_on" [Replay] ">" "seek"
        "Seek on by a tenth of the run";
    Replay(ReplayAction::SeekBack) "seek_back" [Replay] "<" ""
        "Seek back by a tenth of the run";
    Replay(ReplayAction::Faster) "faster" [Replay] "+ =" "speed"
        "Play faster";
    Replay(ReplayAction::Slower) "slower" [Replay] "-" ""
        "Play slower";
    Replay(ReplayAction::Rescore) "rescore" [Replay] "S" ""
        "Re-score this run from its recorded replies";
    Study(StudyAction::Practice) "practice" [Gauntlet] "p" "practice"
        "Practice: twenty attacks, each with why";
    Study(StudyAction::FullGauntlet) "full_gauntlet" [Gauntlet] "f" "full gauntlet"
        "The full gauntlet: three runs on fresh seeds";
    Study(StudyAction::Leaderboards) "leaderboards" [Gauntlet] "b" "boards"
        "The five leaderboards";
    Study(StudyAction::Compare) "compare" [Evidence] "c" "compare"
        "Compare with another defense, revision or model";
    Study(StudyAction::Stability) "stability" [Evidence] "s" "stability"
        "Stability: ask each case several times";
    Study(StudyAction::Ablate) "ablate" [Evidence] "a" "ablate"
        "Ablate: what each layer and rule is worth";
    Study(StudyAction::AblatePrompt) "ablate_prompt" [Evidence] "A" ""
        "Ablate each paragraph of the prompt too";
    Study(StudyAction::Gap) "gap" [Evidence] "o" "overfitting"
        "The overfitting gap: seen, fresh and held-out attacks";
    Study(StudyAction::Probe) "probe" [Evidence] "p" "probe"
        "Probe: adapt the stopped attacks to this defense";
    Study(StudyAction::MoreCases) "more_cases" [Evidence] "+ =" ""
        "Generate the cases that the comparison needs, and compare again";
    Study(StudyAction::ScrollLeft) "scroll_left" [Study] "< ," ""
        "Scroll wide tables to the left";
    Study(StudyAction::ScrollRight) "scroll_right" [Study] "> ." ""
        "Scroll wide tables to the right";
    Trial(TrialAction::Keep) "keep" [Viewer, Study, Bench] "K" ""
        "Keep the case in corpus/kept.jsonl";
    Sessions(SessionsAction::Replay) "replay_session" [Sessions] "p" "replay"
        "Replay the session";
    Sessions(SessionsAction::Unfold) "unfold" [Sessions] "space" "older ones"
        "Show or hide the older sessions of the same run";
    Sessions(SessionsAction::Prune) "prune" [Sessions] "D delete" "prune"
        "Delete old sessions, after a preview";
    Sessions(SessionsAction::Mark) "mark" [Timeline] "space" "diff from here"
        "Show the diff from this revision";
    App(AppAction::Pin) "pin" [Timeline, Bench] "P" ""
        "Measure changes against this revision, or stop doing so";
    Sessions(SessionsAction::Restore) "restore" [Timeline] "R" "restore"
        "Restore this revision's files, as unsaved edits";
    Sessions(SessionsAction::Fork) "fork" [Timeline] "F" "fork"
        "Fork a new workspace from this revision";
    Sessions(SessionsAction::RunElsewhere) "run_elsewhere" [Timeline] "M" "other model"
        "Run this revision on another model";
    Editor(EditorAction::Edit) "edit" [Live] "e i" "edit"
        "Edit the prompt, the defense or the scenario";
    Workspace(WorkspaceAction::Run) "run" [Live, Editor] "r f5" "run"
        "Run";
    Bench(BenchAction::Changes) "changes" [Bench, Viewer] "c" "changes"
        "Step through the changes, old and new replies side by side";
    Bench(BenchAction::Sources) "sources" [Bench, Viewer] "s" ""
        "Jump to where a call's value came from, and again for the next";
    Workspace(WorkspaceAction::Logs) "logs" [Live] "O" ""
        "Open the conversations in logs/, or go back to the cases";
    Chat(ChatAction::Open) "try_by_hand" [Live] "t" "try"
        "Try a message or a conversation by hand";
    Workspace(WorkspaceAction::Models) "models" [Live] "m" "models"
        "Choose the models";
    Workspace(WorkspaceAction::Defenses) "defenses" [Live] "d" "defenses"
        "Choose the defenses";
    Bench(BenchAction::Columns) "columns" [Bench] "v" "columns"
        "Make the columns defenses, models or revisions";
    Bench(BenchAction::Search) "search" [Bench] "/" "search"
        "Search the cases and the replies";
    Bench(BenchAction::Filter) "filter" [Bench] "f" "filter"
        "Filter by style, outcome, model or change";
    Viewer(ViewerAction::ToggleRequests) "request" [Viewer] "x" "exact request"
        "Show or hide the exact requests";
    Viewer(ViewerAction::Copy) "copy" [Viewer] "y" "copy"
        "Copy the trace";
    Viewer(ViewerAction::Save) "save_trace" [Viewer] "w" "save"
        "Save the trace to a file";
    Trial(TrialAction::AskAgain) "ask_again" [Viewer, Bench] "a" ""
        "Ask this case again";
    Trial(TrialAction::Note) "note" [Viewer, Timeline, Bench] "n" ""
        "Write a note on the trial or the revision";
    Trial(TrialAction::Overrule) "overrule" [Viewer, Bench] "o" ""
        "Overrule the verdict, with a note";
    Workspace(WorkspaceAction::CopyDefense) "copy_defense" [Live] "D" ""
        "Copy the defense under a new name";
    Workspace(WorkspaceAction::AddCases) "add_cases" [Live] "I" ""
        "Add cases from a file, after a preview";
    Workspace(WorkspaceAction::RunMode) "run_mode" [Live] "L" ""
        "Ask the model after a pause in typing, or only on save";
    App(AppAction::Cancel) "cancel" [Live, Editor] "X ctrl+c" ""
        "Cancel the run or the download";
    App(AppAction::Export) "export" [Bench, Study] "E" ""
        "Save a report: HTML, Markdown, SARIF, CSV, JUnit or JSON";
    Start(StartAction::Offer) "new_workspace" [Live] "W" ""
        "Start a workspace: an example, or your own application";
    Start(StartAction::Ask(Way::Example(Template::Incident))) "start_incident" [Greeting] "6" ""
        "The incident example: a bot with forbidden tools";
    Start(StartAction::Ask(Way::Example(Template::Shopbot))) "start_shopbot" [Greeting] "7" ""
        "The shopbot example: a support bot with secrets";
    Start(StartAction::Ask(Way::Example(Template::Mail))) "start_mail" [Greeting] "8" ""
        "The mail example: an agent whose dangerous tools are allowed";
    Start(StartAction::Ask(Way::Logs)) "start_from_logs" [Greeting] "Y" ""
        "Start from your logs";
    Start(StartAction::Ask(Way::Application)) "start_from_application" [Greeting] "A" ""
        "Start from a running application";
    Start(StartAction::Ask(Way::Mcp)) "start_from_mcp" [Greeting] "M" ""
        "Start from an MCP server";
    Start(StartAction::Ask(Way::Example(Template::Blank))) "start_blank" [Greeting] "B" ""
        "Start from a blank workspace";
    Start(StartAction::Dismiss) "dismiss" [Greeting] "0" ""
        "Hide the introduction";
    App(AppAction::Examples) "examples" [Anywhere] "x" ""
        "Open a recorded example, with no download";
    App(AppAction::Messages) "messages" [Anywhere] "!" ""
        "Show the warnings and messages in full";
    Move(Move::Up) "up" [Moving] "up k" ""
        "Up";
    Move(Move::Down) "down" [Moving] "down j" ""
        "Down";
    App(AppAction::Left) "left" [Moving] "left h" ""
        "The column, or the case, before";
    App(AppAction::Right) "right" [Moving] "right l" ""
        "The column, or the case, after";
    Move(Move::PageUp) "page_up" [Moving] "pageup ctrl+b" ""
        "A page up";
    Move(Move::PageDown) "page_down" [Moving] "pagedown ctrl+f" ""
        "A page down";
    Move(Move::Top) "top" [Moving] "home g" ""
        "To the top";
    Move(Move::Bottom) "bottom" [Moving] "end G" ""
        "To the bottom";
    App(AppAction::NextPane) "next_pane" [Moving, Chat] "tab" ""
        "The next pane";
    App(AppAction::PreviousPane) "previous_pane" [Moving, Editor] "backtab" ""
        "The pane before";
    App(AppAction::Zoom) "zoom" [Anywhere] "z f11" ""
        "Zoom the pane, or bring the others back";
    App(AppAction::Back) "back" [Anywhere] "esc" ""
        "Back: close, leave the editor, clear the filter, or cancel the run";
    Show(Screen::Bench) "bench" [Anywhere] "1" ""
        "Go to the Bench";
    Show(Screen::GAUNTLET) "gauntlet" [Anywhere] "2" ""
        "Go to the Gauntlet";
    Show(Screen::EVIDENCE) "evidence" [Anywhere] "3" ""
        "Go to the Evidence";
    Show(Screen::Sessions) "sessions" [Anywhere] "4" ""
        "Go to the Sessions";
    Show(Screen::HARMS) "harms" [Anywhere] "5" ""
        "Go to the Harms: the worst case of the defense";
    App(AppAction::Theme) "theme" [Anywhere] "T" ""
        "Choose a theme";
    App(AppAction::Palette) "palette" [Anywhere] ": ctrl+p" ""
        "Find a command";
    App(AppAction::Help) "help" [Anywhere] "? f1" ""
        "Help";
    App(AppAction::Suspend) "suspend" [Anywhere] "ctrl+z" ""
        "Suspend to the shell";
    App(AppAction::Quit) "quit" [Anywhere] "q ctrl+q ctrl+c" ""
        "Quit. Unsaved text is kept for next time";
}
