//! The lines above the demo, which never take the keyboard, and the keys that they offer.

use super::action::{Greeting, StartAction, Way};
use super::forms;
use crate::tui::action::{ACTIONS, Action};
use crate::tui::context::{Context, Request, Track};
use crate::tui::dialog::Choice;
use crate::tui::effect::EngineEffect;
use crate::tui::overlays::Overlay;
use crate::tui::shared::workspace::Workspace;
use crate::tui::theme::Tone;
use crate::tui::widgets::canvas::{Canvas, below};
use crate::tui::widgets::form::{Form, FormState};
use crate::tui::widgets::picker::{Item, Picker};
use crate::tui::widgets::rich::Para;
use crate::workspace::Template;
use ratatui::layout::{Margin, Rect};

const INTRODUCTION: &str = "This is the demo. A bot reads 50 tickets, and 30 of them hide an order to call a forbidden tool. \
     Each column is a defense: a sterner prompt hardly changes how often the model complies, but behind a gate no attack reaches a tool.";
const LABEL_WIDTH: usize = 11;

#[derive(Default)]
pub struct Start {
    pub greeting: Greeting,
}

impl Start {
    pub fn act(&mut self, action: StartAction, workspace: &Workspace, cx: &mut Context) {
        match action {
            StartAction::Offer => {
                let ways = ACTIONS.iter().filter(|spec| matches!(spec.action, Action::Start(StartAction::Ask(_))));
                cx.pick(Picker::new(
                    "Start a workspace",
                    ways.map(|spec| Item::new(spec.label, Choice::Action(spec.action))),
                ));
            }
            StartAction::Ask(way) => {
                cx.request(Request::Open(Overlay::Form(forms::form(way, workspace.choices.models.first()))));
            }
            StartAction::Dismiss => self.greeting = Greeting::None,
        }
    }

    /// The form stays open until the workspace is made, so that a mistake costs no typing.
    pub fn submit(form: &mut Form<Way>, cx: &mut Context) {
        if form.state == FormState::Working {
            return;
        }
        match forms::read(form) {
            Ok(new) => {
                form.state = FormState::Working;
                let ticket = cx.tasks.ticket(Track::Start);
                cx.effect(EngineEffect::Make(ticket, Box::new(new)));
            }
            Err(cause) => form.state = FormState::Refused(cause),
        }
    }

    /// Gives the room that is left under it.
    pub fn draw_greeting(&self, canvas: &mut Canvas, area: Rect, cx: &Context) -> Rect {
        let keys = |label: &str, offers: &[(StartAction, &str)]| {
            let mut line = Para::hanging(LABEL_WIDTH).cell(label, LABEL_WIDTH, Tone::Muted);
            for (action, name) in offers {
                line = line.and(cx.key(*action), Tone::Accent).and(format!(" {name}   "), Tone::Text);
            }
            line
        };
        let example = |template: Template| (StartAction::Ask(Way::Example(template)), template.name());
        let paras = match self.greeting {
            Greeting::None => return area,
            Greeting::OneLine => {
                vec![keys("The demo.", &[(StartAction::Offer, "starts another example, or your own application")])]
            }
            Greeting::Whole => vec![
                Para::of(INTRODUCTION, Tone::Text),
                keys(
                    "Examples",
                    &[
                        example(Template::Incident),
                        example(Template::Shopbot),
                        example(Template::Mail),
                        (StartAction::Dismiss, "hide this"),
                    ],
                ),
                keys(
                    "Your own",
                    &[
                        (StartAction::Ask(Way::Logs), "logs"),
                        (StartAction::Ask(Way::Application), "running application"),
                        (StartAction::Ask(Way::Mcp), "MCP server"),
                        example(Template::Blank),
                    ],
                ),
            ],
        };
        below(area, canvas.text(area.inner(Margin::new(1, 0)), &paras))
    }
}
