//! What the Sessions screen remembers. The timeline is in `shared/`, since a replay moves along it too.

use super::action::SessionsPane;
use super::list::SessionList;
use crate::tui::action::Scope;
use crate::tui::shared::Shared;

#[derive(Default)]
pub struct Sessions {
    pub pane: SessionsPane,
    pub(super) list: SessionList,
    pub(super) cursor: usize,
}

impl Sessions {
    /// In the order of the tab key. With no workspace there are no sessions to list.
    pub fn panes(shared: &Shared) -> &'static [SessionsPane] {
        if shared.has_workspace {
            &[SessionsPane::Sessions, SessionsPane::Timeline, SessionsPane::Diff]
        } else {
            &[SessionsPane::Timeline, SessionsPane::Diff]
        }
    }

    /// The scopes of its own that are in force.
    pub fn scopes(&self) -> &'static [Scope] {
        match self.pane {
            SessionsPane::Sessions => &[Scope::Sessions],
            SessionsPane::Timeline | SessionsPane::Diff => &[Scope::Timeline],
        }
    }
}
