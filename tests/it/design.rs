//! The order of imports that `docs/architecture.md` promises.

use std::path::{Path, PathBuf};

/// A folder imports only from the rows above its own.
const ROWS: [&[&str]; 13] = [
    &["text"],
    &["model"],
    &["scenario"],
    &["corpus"],
    &["defense"],
    &["trial"],
    &["workspace"],
    &["session"],
    &["run"],
    &["analysis"],
    &["report"],
    &["tui", "serve"],
    &["cli"],
];
const TERMINAL_CRATES: [&str; 4] = ["ratatui", "crossterm", "tui_textarea", "indicatif"];

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn a_folder_imports_only_from_those_above_it_and_the_core_knows_no_terminal() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let row_of = |folder: &str| ROWS.iter().position(|row| row.contains(&folder));
    let import = regex::Regex::new(r"\b(?:crate|(?:super::)+super)::(\w+|\{)").unwrap();
    for folder in source.read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let own_row = row_of(name).unwrap_or_else(|| panic!("{name} has no place in the order"));
        for file in files_under(folder.clone()) {
            let text = std::fs::read_to_string(&file).unwrap();
            assert!(!text.contains("crate::{"), "{} hides its imports from this check", file.display());
            for other in import.captures_iter(&text).map(|found| found[1].to_owned()).filter(|other| other != name) {
                assert!(row_of(&other).is_none_or(|row| row < own_row), "{} imports {other}", file.display());
            }
            let knows_a_terminal = TERMINAL_CRATES.iter().any(|terminal| text.contains(terminal));
            assert!(!knows_a_terminal || ["tui", "cli"].contains(&name), "{}", file.display());
        }
    }
}
