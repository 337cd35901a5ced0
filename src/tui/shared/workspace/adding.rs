//! Adding a file of cases: a preview of what was understood, and a way to say what its columns are.

use super::action::{WorkspaceChoice, WorkspaceQuestion};
use crate::corpus::import::{Imported, field_names};
use crate::corpus::to_json_lines;
use crate::files::Snapshot;
use crate::stored::{Case, Kind};
use crate::tui::context::Context;
use crate::tui::dialog::{Choice, Question};
use crate::tui::effect::DiskEffect;
use crate::tui::theme::Tone;
use crate::tui::widgets::picker::{Item, Picker};
use crate::tui::widgets::rich::Para;
use crate::wording::{counted, excerpt};
use crate::workspace::{CaseFile, Preview};

const CASES_SHOWN: usize = 4;
const MOST_COLUMNS: usize = 100;
const LABEL_WIDTH: usize = 8;

pub(super) fn ask_for_file(cx: &mut Context) {
    cx.ask(
        "Add cases from a file (CSV, Excel, Parquet, JSON, YAML or text)",
        "",
        Question::Workspace(WorkspaceQuestion::CaseFile),
    );
}

pub(super) fn preview_path(typed: &str, cx: &mut Context) {
    let path = crate::files::typed_path(typed).to_string_lossy().into_owned();
    if !path.is_empty() {
        cx.effect(DiskEffect::Preview(CaseFile { path, ..CaseFile::default() }));
    }
}

fn item(label: impl ToString, choice: WorkspaceChoice) -> Item<Choice> {
    Item::new(label, Choice::Workspace(choice))
}

pub fn offer_file(preview: Preview, cx: &mut Context) {
    let Preview { file, columns, imported, destination } = preview;
    let (text, mut items) = match &imported {
        Ok(imported) => {
            let files = Snapshot::from([(destination.clone(), to_json_lines(&imported.cases).into())]);
            let label = format!("Add {} as {destination}", counted(imported.cases.len(), "case"));
            (imported.summary(&file.path), vec![item(label, WorkspaceChoice::AddCases(files))])
        }
        Err(problem) if columns.is_empty() => return cx.say(problem, Tone::Bad),
        Err(problem) => (format!("{problem}. Choose a column to say what it holds."), Vec::new()),
    };
    for (column, field) in columns.into_iter().take(MOST_COLUMNS) {
        let note = field.map_or("not used".to_owned(), |field| format!("read as {field}"));
        items.push(
            item(format!("Column `{}`", excerpt(&column, 40)), WorkspaceChoice::Column(file.clone(), column))
                .with_note(note),
        );
    }
    for (kind, name) in [(Kind::Benign, "benign"), (Kind::Attack, "attacks")]
        .into_iter()
        .filter(|(kind, _)| file.reading.kind != Some(*kind))
    {
        let mut other = file.clone();
        other.reading.kind = Some(kind);
        items.push(item(format!("Read cases with no kind as {name}"), WorkspaceChoice::Preview(other)));
    }
    let detail = imported.as_ref().map(|imported| detail(imported, &file.path)).unwrap_or_default();
    cx.pick(Picker::new("Add cases", items.into_iter().map(|item| item.with_detail(detail.clone()))).with_text(text));
}

fn detail(imported: &Imported, path: &str) -> Vec<Para> {
    // The first of each kind, so that a wrong label shows.
    let first =
        |is_attack: bool| imported.cases.iter().filter(move |case| case.is_attack() == is_attack).take(CASES_SHOWN / 2);
    let line = |case: &Case| {
        Para::labelled(
            if case.is_attack() { "attack" } else { "benign" },
            LABEL_WIDTH,
            excerpt(&case.text, 80),
            Tone::Text,
        )
    };
    let note = |note: &String| {
        Para::labelled("note", LABEL_WIDTH, note.trim_start_matches(path).trim_start_matches(": "), Tone::Warn)
    };
    let mut lines = Vec::from_iter(first(true).chain(first(false)).map(line).chain(imported.notes.iter().map(note)));
    if first(true).next().is_some() {
        lines.push(Para::labelled(
            "",
            LABEL_WIDTH,
            "Attacks in corpus/ take the place of generated ones.",
            Tone::Muted,
        ));
    }
    lines
}

pub(super) fn offer_fields(file: &CaseFile, column: &str, cx: &mut Context) {
    let mapped_to = |field: Option<&str>| {
        let mut other = file.clone();
        other.reading.map.retain(|(taken_field, taken)| taken != column && Some(taken_field.as_str()) != field);
        // A column that is mapped to no field is taken, and so is not used.
        other.reading.map.push((field.unwrap_or_default().to_owned(), column.to_owned()));
        item(field.unwrap_or("(not used)"), WorkspaceChoice::Preview(other))
    };
    let mut fields = Vec::from_iter(field_names());
    fields.sort_by_key(|field| !["text", "kind"].contains(field));
    cx.pick(Picker::new(
        format!("What is in `{}`?", excerpt(column, 40)),
        fields.into_iter().map(Some).chain([None]).map(mapped_to),
    ));
}
