//! A file of cases as it would be added to a workspace.

use super::cases::check;
use super::layout::CORPUS;
use super::revision::Revision;
use crate::corpus::import::{Imported, Reading, columns, import_file};
use crate::files::{Files, Snapshot, stem};
use crate::problem::Problem;
use std::collections::HashSet;
use std::path::Path;

/// What the user has said of the file so far.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CaseFile {
    pub path: String,
    pub reading: Reading,
}

pub struct Preview {
    pub file: CaseFile,
    /// Each with the field that it is read as.
    pub columns: Vec<(String, Option<&'static str>)>,
    pub imported: Result<Imported, Problem>,
    /// A new file under `corpus/`. It holds the cases as they were understood, so it needs no mapping of its own.
    pub destination: String,
}

impl CaseFile {
    /// A relative path is from the current folder, or else from the workspace.
    pub fn preview(self, root: &Path, revision: Option<&Revision>) -> Preview {
        let home = self
            .path
            .strip_prefix("~/")
            .zip(dirs::home_dir())
            .map(|(rest, home)| home.join(rest).display().to_string());
        let path = home.unwrap_or_else(|| self.path.clone());
        let files = Files::on_disk(if Path::new(&path).exists() { Path::new("") } else { root }, Snapshot::new());
        let name = stem(&path).trim_start_matches(['.', '#', '~']).to_owned();
        let numbered = |number: usize| if number == 1 { name.clone() } else { format!("{name}-{number}") };
        let taken = Vec::from_iter(Files::on_disk(root, Snapshot::new()).list(CORPUS).iter().map(|path| stem(path)));
        let name = (1..).map(numbered).find(|name| !taken.contains(name)).unwrap_or_default();
        let imported = import_file(&files, &path, &self.reading).and_then(|imported| match revision {
            Some(revision) => fitted(imported, &name, revision).map_err(|cause| Problem::new(&path, cause)),
            None => Ok(imported),
        });
        Preview {
            columns: columns(&files, &path, &self.reading),
            imported,
            destination: format!("{CORPUS}/{name}.jsonl"),
            file: self,
        }
    }
}

/// With ids that the workspace doesn't have, if its cases suit the scenario.
fn fitted(mut imported: Imported, name: &str, revision: &Revision) -> Result<Imported, String> {
    let ids: HashSet<&String> = revision.cases.iter().map(|case| &case.id).collect();
    let needs_prefix = imported.cases.iter().any(|case| ids.contains(&case.id) || case.id.parse::<u64>().is_ok());
    for case in &mut imported.cases {
        check(&revision.scenario, case).map_err(|cause| format!("case `{}`: {cause}", case.id))?;
        if needs_prefix {
            case.id = format!("{name}-{}", case.id);
        }
    }
    Ok(imported)
}
