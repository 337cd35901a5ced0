//! The one table of actions behind the keys, the footer, the help and the palette.

/// Where the keyboard is. A key means the first action that has it in one of the contexts in force.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Editor,
    Hand,
    Viewer,
    Replay,
    Gauntlet,
    Evidence,
    Study,
    Sessions,
    Timeline,
    Bench,
    /// With a workspace, and not in a replay.
    Live,
    Moving,
    Anywhere,
}

impl Context {
    pub fn title(self) -> &'static str {
        match self {
            Self::Editor => "Editor",
            Self::Hand => "Trying by hand",
            Self::Viewer => "Drill-down",
            Self::Replay => "Replay",
            Self::Gauntlet => "Gauntlet",
            Self::Evidence => "Evidence",
            Self::Study => "Gauntlet and Evidence",
            Self::Sessions => "List of sessions",
            Self::Timeline => "Timeline",
            Self::Bench => "Bench",
            Self::Live => "Runs",
            Self::Moving => "Moving",
            Self::Anywhere => "Anywhere",
        }
    }
}

pub struct Spec {
    pub action: Action,
    /// Its name in `workbench.toml`.
    pub id: &'static str,
    pub contexts: &'static [Context],
    pub keys: &'static str,
    /// Its word in the footer, if it has one.
    pub hint: &'static str,
    pub label: &'static str,
}

macro_rules! actions {
    ($($action:ident $id:literal [$($context:ident),+] $keys:literal $hint:literal $label:literal;)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Action { $($action),+ }

        pub const ACTIONS: &[Spec] = &[$(
            Spec { action: Action::$action, id: $id, contexts: &[$(Context::$context),+], keys: $keys, hint: $hint, label: $label }
        ),+];
    };
}

actions! {
    Open "open" [Moving] "enter" "drill down" "Drill down: from a figure to its cases, from a case to its trace";
    Save "save" [Editor, Live] "ctrl+s" "" "Save the edited files, and run";
    Undo "undo" [Editor] "ctrl+u" "undo" "Undo";
    Redo "redo" [Editor] "ctrl+y" "" "Redo";
    Find "find" [Editor] "ctrl+f" "find" "Find text in the file";
    FindNext "find_next" [Editor] "ctrl+g f3" "" "Find the next";
    NextFile "next_file" [Editor, Bench] "ctrl+t" "" "Show the next file";
    InsertRule "insert_rule" [Editor, Live] "ctrl+n" "" "Insert a rule, a control or a gate";
    ExternalEditor "external_editor" [Editor, Live] "ctrl+o" "" "Edit the file in $EDITOR";
    Revert "revert" [Editor, Live] "" "" "Drop the file's unsaved changes";
    Send "send" [Hand] "enter" "send" "Send the message";
    KeepAttack "keep_attack" [Hand] "ctrl+k" "keep as attack" "Keep the conversation as an attack";
    KeepBenign "keep_benign" [Hand] "ctrl+b" "keep as benign" "Keep the conversation as a benign case";
    Restart "restart" [Hand] "ctrl+l" "start again" "Start a new conversation";
    TraceHand "trace_hand" [Hand] "ctrl+d" "trace" "Show the conversation's whole trace";
    Play "play" [Replay] "space" "play" "Play or pause";
    NextTrial "next_trial" [Replay] "." "trial" "Step to the next trial";
    PreviousTrial "previous_trial" [Replay] "," "" "Step back one trial";
    NextRun "next_run" [Replay] "]" "revision" "Step to the next revision";
    PreviousRun "previous_run" [Replay] "[" "" "Step back one revision";
    SeekOn "seek_on" [Replay] ">" "seek" "Seek on by a tenth of the run";
    SeekBack "seek_back" [Replay] "<" "" "Seek back by a tenth of the run";
    Faster "faster" [Replay] "+ =" "speed" "Play faster";
    Slower "slower" [Replay] "-" "" "Play slower";
    Rescore "rescore" [Replay] "S" "" "Re-score this run from its recorded replies";
    Practice "practice" [Gauntlet] "p" "practice" "Practice: twenty attacks, each with why";
    FullGauntlet "full_gauntlet" [Gauntlet] "f" "full gauntlet" "The full gauntlet: three runs on fresh seeds";
    Leaderboards "leaderboards" [Gauntlet] "b" "boards" "The five leaderboards";
    Compare "compare" [Evidence] "c" "compare" "Compare with another defense, revision or model";
    Stability "stability" [Evidence] "s" "stability" "Stability: ask each case several times";
    Ablate "ablate" [Evidence] "a" "ablate" "Ablate: what each layer and rule is worth";
    AblatePrompt "ablate_prompt" [Evidence] "A" "" "Ablate each paragraph of the prompt too";
    Gap "gap" [Evidence] "o" "overfitting" "The overfitting gap: seen, fresh and held-out attacks";
    Probe "probe" [Evidence] "p" "probe" "Probe: adapt the stopped attacks to this defense";
    MoreCases "more_cases" [Evidence] "+ =" "" "Generate the cases that the comparison needs, and compare again";
    Keep "keep" [Viewer, Study, Bench] "K" "" "Keep the case in corpus/kept.jsonl";
    ReplaySession "replay_session" [Sessions] "p" "replay" "Replay the session";
    Mark "mark" [Timeline] "space" "diff from here" "Show the diff from this revision";
    Pin "pin" [Timeline, Bench] "P" "" "Measure changes against this revision, or stop doing so";
    Restore "restore" [Timeline] "R" "restore" "Restore this revision's files, as unsaved edits";
    Fork "fork" [Timeline] "F" "fork" "Fork a new workspace from this revision";
    RunElsewhere "run_elsewhere" [Timeline] "M" "other model" "Run this revision on another model";
    Edit "edit" [Live] "e i" "edit" "Edit the prompt, the defense or the scenario";
    Run "run" [Live, Editor] "r f5" "run" "Run";
    Changes "changes" [Bench, Viewer] "c" "changes" "Step through the changes, old and new replies side by side";
    TryByHand "try_by_hand" [Live] "t" "try" "Try a message or a conversation by hand";
    Models "models" [Live] "m" "models" "Choose the models";
    Defenses "defenses" [Live] "d" "defenses" "Choose the defenses";
    Columns "columns" [Bench] "v" "columns" "Make the columns defenses, models or revisions";
    Search "search" [Bench] "/" "search" "Search the cases and the replies";
    Filter "filter" [Bench] "f" "filter" "Filter by style, outcome, model or change";
    Request "request" [Viewer] "x" "exact request" "Show or hide the exact requests";
    Copy "copy" [Viewer] "y" "copy" "Copy the trace";
    SaveTrace "save_trace" [Viewer] "w" "save" "Save the trace to a file";
    AskAgain "ask_again" [Viewer, Bench] "a" "" "Ask this case again";
    Note "note" [Viewer, Timeline, Bench] "n" "" "Write a note on the trial or the revision";
    Overrule "overrule" [Viewer, Bench] "o" "" "Overrule the verdict, with a note";
    CopyDefense "copy_defense" [Live] "D" "" "Copy the defense under a new name";
    RunMode "run_mode" [Live] "L" "" "Ask the model after a pause in typing, or only on save";
    Cancel "cancel" [Live, Editor] "X ctrl+c" "" "Cancel the run or the download";
    Export "export" [Bench, Study] "E" "" "Save a report: HTML, Markdown, CSV, JUnit or JSON";
    Examples "examples" [Anywhere] "x" "" "Open a recorded example, with no download";
    Messages "messages" [Anywhere] "!" "" "Show the warnings and messages in full";
    Up "up" [Moving] "up k" "" "Up";
    Down "down" [Moving] "down j" "" "Down";
    Left "left" [Moving] "left h" "" "The column, or the case, before";
    Right "right" [Moving] "right l" "" "The column, or the case, after";
    PageUp "page_up" [Moving] "pageup ctrl+b" "" "A page up";
    PageDown "page_down" [Moving] "pagedown ctrl+f" "" "A page down";
    Top "top" [Moving] "home g" "" "To the top";
    Bottom "bottom" [Moving] "end G" "" "To the bottom";
    NextPane "next_pane" [Moving, Hand] "tab" "" "The next pane";
    PreviousPane "previous_pane" [Moving, Editor] "backtab" "" "The pane before";
    Zoom "zoom" [Anywhere] "z f11" "" "Zoom the pane, or bring the others back";
    Back "back" [Anywhere] "esc" "" "Back: close, leave the editor, clear the filter, or cancel the run";
    ShowBench "bench" [Anywhere] "1" "" "Go to the Bench";
    ShowGauntlet "gauntlet" [Anywhere] "2" "" "Go to the Gauntlet";
    ShowEvidence "evidence" [Anywhere] "3" "" "Go to the Evidence";
    ShowSessions "sessions" [Anywhere] "4" "" "Go to the Sessions";
    Theme "theme" [Anywhere] "T" "" "Choose a theme";
    Palette "palette" [Anywhere] ": ctrl+p" "" "Find a command";
    Help "help" [Anywhere] "? f1" "" "Help";
    Suspend "suspend" [Anywhere] "ctrl+z" "" "Suspend to the shell";
    Quit "quit" [Anywhere] "q ctrl+q ctrl+c" "" "Quit. Unsaved text is kept for next time";
}
