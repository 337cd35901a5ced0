//! The list of sessions, in which those of the same run are one row until they are unfolded, and pruning it.

use crate::tui::context::Context;
use crate::tui::dialog::Choice;
use crate::tui::event::SessionRow;
use crate::tui::shared::SessionReader;
use crate::tui::theme::Tone;
use crate::tui::widgets::picker::{Item, Picker};
use crate::tui::widgets::rich::Para;
use crate::wording::counted;
use std::collections::HashSet;
use std::path::PathBuf;

#[derive(Default)]
pub(super) struct SessionList {
    /// The groups and the sessions in each, all newest first.
    groups: Vec<Vec<SessionRow>>,
    /// By their newest sessions.
    unfolded: HashSet<PathBuf>,
}

pub(super) struct Listed<'a> {
    pub row: &'a SessionRow,
    pub group: &'a [SessionRow],
    pub is_unfolded: bool,
}

impl Listed<'_> {
    pub fn title(&self) -> String {
        if self.row.path != self.group[0].path {
            return format!("  {}", self.row.name);
        }
        let name = if self.row.is_named_by_time { &self.row.what } else { &self.row.name };
        match (self.group.len(), self.is_unfolded) {
            (1, _) => name.clone(),
            (count, false) => format!("▸ {count} × {name}"),
            (count, true) => format!("▾ {count} × {name}"),
        }
    }
}

impl SessionList {
    /// `rows` are newest first.
    pub fn replace(&mut self, rows: Vec<SessionRow>) {
        let is_plain = |row: &SessionRow| row.is_named_by_time && !row.is_precious;
        self.groups.clear();
        for row in rows {
            let is_alike =
                |other: &SessionRow| is_plain(other) && (&other.what, &other.models) == (&row.what, &row.models);
            match self.groups.iter_mut().find(|group| is_plain(&row) && is_alike(&group[0])) {
                Some(group) => group.push(row),
                None => self.groups.push(vec![row]),
            }
        }
    }

    pub fn listed(&self) -> Vec<Listed<'_>> {
        let mut listed = Vec::new();
        for group in &self.groups {
            let is_unfolded = self.unfolded.contains(&group[0].path);
            let shown = if is_unfolded { &group[..] } else { &group[..1] };
            listed.extend(shown.iter().map(|row| Listed { row, group, is_unfolded }));
        }
        listed
    }

    pub fn path_at(&self, cursor: usize) -> Option<PathBuf> {
        Some(self.listed().get(cursor)?.row.path.clone())
    }

    /// Gives the place of the group's own row.
    pub fn toggle(&mut self, cursor: usize) -> usize {
        let Some(newest) = self.listed().get(cursor).map(|listed| listed.group[0].path.clone()) else { return cursor };
        if !self.unfolded.remove(&newest) {
            self.unfolded.insert(newest.clone());
        }
        self.listed().iter().position(|listed| listed.row.path == newest).unwrap_or(0)
    }

    /// The first answer deletes nothing, so that a stray Enter is harmless.
    pub fn offer_pruning(&self, cursor: usize, open: &SessionReader, cx: &mut Context) {
        let listed = self.listed();
        let older = Vec::from_iter(self.groups.iter().flat_map(|group| &group[1..]));
        let plain = Vec::from_iter(self.groups.iter().flatten().filter(|row| row.is_named_by_time && !row.is_precious));
        let this = Vec::from_iter(listed.get(cursor).map(|listed| listed.row));
        let mut items = vec![Item::new("Keep them all", Choice::Delete(Vec::new()))];
        for (label, mut rows) in [
            ("Delete all but the newest of each group", older),
            ("Delete every single run that is named by its time", plain),
            ("Delete the one under the cursor", this),
        ] {
            rows.retain(|row| !open.reads(&row.path));
            if !rows.is_empty() {
                let line = |row: &&SessionRow| Para::labelled(&row.name, 24, &row.what, Tone::Text);
                let item = Item::new(label, Choice::Delete(rows.iter().map(|row| row.path.clone()).collect()));
                items.push(item.with_note(counted(rows.len(), "session")).with_detail(rows.iter().map(line).collect()));
            }
        }
        let text = "Deleting can't be undone. The open session stays. So does any that you named, or that has notes, \
                    several runs or real conversations, unless you choose it alone.";
        cx.pick(Picker::new("Prune the sessions", items).with_text(text));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::context::Request;
    use crate::tui::overlays::Overlay;
    use crate::tui::test_support::context;

    #[test]
    fn only_plain_runs_are_grouped_and_pruned_in_bulk() {
        let row = |name: &str, what: &str| SessionRow {
            path: name.into(),
            name: name.to_owned(),
            what: what.to_owned(),
            is_named_by_time: name != "mine",
            is_precious: name == "noted",
            ..SessionRow::default()
        };
        let (mut list, mut cx) = (SessionList::default(), context());
        list.replace(vec![
            row("3", "run a"),
            row("mine", "run a"),
            row("2", "gap a"),
            row("noted", "run a"),
            row("1", "run a"),
        ]);
        let titles = |list: &SessionList| Vec::from_iter(list.listed().iter().map(Listed::title));
        assert_eq!(titles(&list), ["▸ 2 × run a", "mine", "gap a", "run a"]);
        list.toggle(0);
        assert_eq!((list.path_at(1), list.toggle(1)), (Some("1".into()), 0));

        list.offer_pruning(1, &SessionReader::default(), &mut cx);
        let Some(Request::Open(Overlay::Picker(picker))) = cx.next_request() else { panic!("no picker") };
        let doomed = |item: &Item<Choice>| match &item.value {
            Choice::Delete(paths) => Vec::from_iter(paths.iter().map(|path| path.display().to_string())).join(" "),
            _ => panic!("no deletion"),
        };
        assert_eq!(Vec::from_iter(picker.items.iter().map(doomed)), ["", "1", "3 1 2", "mine"]);
    }
}
