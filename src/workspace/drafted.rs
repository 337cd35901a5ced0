//! Writing a workspace that was drafted from what the user has.

use super::{Choices, Revision, write_new};
use crate::draft::Draft;
use crate::files::Files;
use crate::problem::Problem;
use std::path::Path;

/// What a draft in this folder is called.
pub fn name_of_draft(folder: &Path) -> String {
    let folder = std::path::absolute(folder).unwrap_or_default();
    folder.file_name().map_or("draft".to_owned(), |name| name.to_string_lossy().into_owned())
}

pub fn write_draft(folder: &Path, draft: &Draft) -> Result<(), Problem> {
    Revision::load(&Files::frozen(draft.files.clone()), &Choices::default(), None).map_err(|problem| {
        Problem::new(
            &folder.display().to_string(),
            format!("the draft would not load, so nothing was written: {problem}"),
        )
    })?;
    write_new(folder, &draft.files)
}
