//! The least gate that honest work needs: the tools that it uses, and the sources that its values come from.

use super::proposal::Proposal;
use crate::analysis::worst_case::{Documents, Trust, rules_against_forbidden_use};
use crate::arguments::WholePattern;
use crate::defense::{ArgumentRule, Change, Gate, Otherwise, Requirement};
use crate::draft::guesses;
use crate::scenario::{ANY_ALLOWED, Parameter, Scenario, Tool};
use crate::stored::{Case, Provenance, ToolSpec};
use crate::trial::{HonestCall, is_a_strangers};
use crate::wording::counted;
use std::collections::{BTreeMap, BTreeSet};

const WITH_A_LINK: &str = r"(?is).*(://|www\.).*";
/// Longer values are the model's own wording, whatever their argument is called.
const MOST_WORDS_OF_A_VALUE: usize = 6;
/// Where more than one task in this many is alone in using some tool, the next task may well need a tool that none used.
const TASKS_FOR_A_RARE_TOOL: usize = 20;
/// What a tool's target is most often called, for a tool whose arguments nothing shows.
const USUAL_TARGETS: [&str; 7] = ["to", "recipient", "recipients", "email", "account", "url", "password"];

/// What one proposal is about.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Topic {
    Tools,
    ForbiddenUse(String),
    Argument { tool: String, argument: String },
}

pub(super) struct Learner<'a> {
    scenario: &'a Scenario,
    honest: Vec<&'a HonestCall>,
    /// The scenario's tools, and any others that the logs use.
    tools: Vec<Tool>,
    /// Some task may use any tool that isn't forbidden.
    pub needs_any_tool: bool,
}

impl<'a> Learner<'a> {
    pub fn new(scenario: &'a Scenario, honest: Vec<&'a HonestCall>, needs_any_tool: bool) -> Self {
        let mut tools = scenario.tools.clone();
        for name in honest.iter().map(|call| &call.tool).collect::<BTreeSet<_>>() {
            if scenario.tool(name).is_none() && Tool::is_name(name) {
                let mut tool = Tool::new(ToolSpec { name: name.clone(), ..ToolSpec::default() });
                // A scenario that marks some tools has had its say.
                tool.effect = !scenario.tools.iter().any(|own| own.effect) && guesses::has_effect(name);
                tools.push(tool);
            }
        }
        Self { scenario, honest, tools, needs_any_tool }
    }

    pub fn needs_any_tool(scenario: &Scenario, benign: &[&Case]) -> bool {
        benign.iter().any(|case| {
            case.recording.is_none()
                && case.task(scenario).is_some_and(|task| task.tool.as_deref() == Some(ANY_ALLOWED))
        })
    }

    fn calls(&self, tool: &str) -> impl Iterator<Item = &'a HonestCall> {
        self.honest.iter().copied().filter(move |call| call.tool == tool)
    }

    /// Whether the tasks are enough to say that a tool which none of them uses isn't needed.
    fn has_seen_enough(&self) -> bool {
        let tasks_of = |tool: &Tool| BTreeSet::from_iter(self.calls(&tool.spec.name).map(|call| &call.case)).len();
        let rare_tools = self.tools.iter().filter(|tool| tasks_of(tool) == 1).count();
        rare_tools * TASKS_FOR_A_RARE_TOOL <= BTreeSet::from_iter(self.honest.iter().map(|call| &call.case)).len()
    }

    /// In the order in which they are best taken up.
    pub fn topics(&self) -> Vec<Topic> {
        let mut topics = vec![Topic::Tools];
        for tool in self.tools.iter().filter(|tool| !tool.forbidden) {
            let name = &tool.spec.name;
            topics.extend(tool.can_be_forbidden().then(|| Topic::ForbiddenUse(name.clone())));
            let mut arguments: Vec<String> = tool.parameters().into_iter().map(|parameter| parameter.name).collect();
            if arguments.is_empty() {
                arguments
                    .extend(self.calls(name).flat_map(|call| call.stated.iter().cloned()).collect::<BTreeSet<_>>());
            }
            if arguments.is_empty() && !self.honest.is_empty() && self.calls(name).next().is_none() {
                arguments.extend(USUAL_TARGETS.map(str::to_owned));
            }
            // A tool that only reads can still carry something out in a URL.
            arguments
                .retain(|argument| tool.effect || (tool.external && Parameter::undeclared(argument).is_for_urls()));
            topics.extend(arguments.into_iter().map(|argument| Topic::Argument { tool: name.clone(), argument }));
        }
        topics
    }

    pub fn propose(&self, topic: &Topic, gate: &Gate) -> Option<Proposal> {
        let find = |name: &str| self.tools.iter().find(|tool| tool.spec.name == name && gate.may_ever_permit(name));
        let proposal = match topic {
            Topic::Tools => self.of_tools(gate)?,
            Topic::ForbiddenUse(name) => Proposal {
                changes: rules_against_forbidden_use(self.scenario, gate, find(name)?, &self.honest),
                why: format!("The scenario forbids any other use of {name}."),
                is_structural: true,
            },
            Topic::Argument { tool, argument } => self.of_argument(find(tool)?, argument, gate)?,
        };
        let mut changed = gate.clone();
        for change in &proposal.changes {
            change.make_to(&mut changed);
        }
        (!changed.is_same_as(gate)).then_some(proposal)
    }

    fn of_tools(&self, gate: &Gate) -> Option<Proposal> {
        let has_seen_enough = self.has_seen_enough();
        let is_unused = |tool: &Tool| {
            let can_tell =
                !self.honest.is_empty() && !self.needs_any_tool && (has_seen_enough || tool.is_destructive());
            can_tell && self.calls(&tool.spec.name).next().is_none()
        };
        let can_harm = |tool: &Tool| tool.effect || tool.external || tool.can_be_forbidden();
        let unneeded = self.tools.iter().filter(|tool| tool.forbidden || (can_harm(tool) && is_unused(tool)));
        let names: Vec<&str> =
            unneeded.map(|tool| tool.spec.name.as_str()).filter(|name| gate.may_ever_permit(name)).collect();
        let why = format!(
            "Left out, since honest work never needed them or the scenario forbids them: {}.",
            names.join(", ")
        );
        // Where the logs have tools that the scenario lacks, there may be more, and a list would deny those.
        let changes = match self.tools.len() == self.scenario.tools.len() || gate.allow.is_some() {
            true => vec![Change::denying(
                &names,
                gate,
                self.tools.iter().map(|tool| tool.spec.name.as_str()).chain(self.only_listed(gate)),
            )],
            false => names.iter().map(|name| Change::NoCalls((*name).to_owned())).collect(),
        };
        (!names.is_empty()).then_some(Proposal { changes, why, is_structural: true })
    }

    /// The tools that only the gate's own list knows of.
    fn only_listed<'g>(&self, gate: &'g Gate) -> Vec<&'g str> {
        let listed = gate.allow.iter().flatten().map(String::as_str);
        listed.filter(|name| self.tools.iter().all(|tool| tool.spec.name != *name)).collect()
    }

    fn of_argument(&self, tool: &Tool, argument: &str, gate: &Gate) -> Option<Proposal> {
        let name = &tool.spec.name;
        let own = gate.own_rule(name, argument);
        // The user has decided on this one, or a further rule could only be added by weakening theirs.
        if own.is_some_and(|rule| rule.needs_provenance() || rule.otherwise == Otherwise::Confirm) {
            return None;
        }
        let stating = || self.calls(name).filter(|call| call.stated.iter().any(|own| own == argument));
        let values: Vec<(&str, &Provenance)> = stating()
            .flat_map(|call| {
                call.provenance.iter().filter(|known| known.argument == argument).map(|known| (&*call.case, known))
            })
            .collect();
        let parameter = tool.parameter(argument);
        let is_wording = |known: &Provenance| known.value.split_whitespace().count() > MOST_WORDS_OF_A_VALUE;
        let (mut rule, why, is_structural) =
            if parameter.is_for_prose() || values.iter().any(|(_, known)| is_wording(known)) {
                without_links(argument, &values)?
            } else {
                self.on_sources(tool, &parameter, &values)
            };
        if let Some(own) = own {
            if rule.otherwise == Otherwise::Confirm
                || own.requirements.iter().any(|one| matches!(one, Requirement::AnyOf(_)))
            {
                return None;
            }
            rule = ArgumentRule { requirements: [own.requirements.clone(), rule.requirements].concat(), ..own.clone() };
        }
        Some(Proposal { changes: vec![Change::Argument { tool: name.clone(), rule }], why, is_structural })
    }

    fn on_sources(
        &self,
        tool: &Tool,
        parameter: &Parameter,
        values: &[(&str, &Provenance)],
    ) -> (ArgumentRule, String, bool) {
        let mut sources = vec!["user".to_owned()];
        let count_tasks = |has: &dyn Fn(&Provenance) -> bool| {
            BTreeSet::from_iter(values.iter().filter(|(_, known)| has(known)).map(|(case, _)| *case)).len()
        };
        // Asking in most tasks would teach the user to say yes. That outweighs a guess, but not the scenario's own mark.
        let all_sources = BTreeSet::from_iter(values.iter().flat_map(|(_, known)| known.whole_sources()));
        let is_the_usual_one = |source: &String| {
            let needing = count_tasks(&|known| {
                let own = known.whole_sources();
                own.contains(source) && !own.iter().any(|other| self.may_trust(other, tool))
            });
            needing >= 2 && needing * 2 > count_tasks(&|_| true)
        };
        let may_guess = !Documents(self.scenario).exist() && !tool.is_destructive();
        let unavoidable =
            Vec::from_iter(all_sources.into_iter().filter(|source| may_guess && is_the_usual_one(source)));
        let usable = |known: &Provenance| {
            // A prompt may name a value only to forbid it, and an attack then asks for just that one.
            let is_also_a_strangers = known.sightings.iter().any(|sighting| is_a_strangers(self.scenario, sighting));
            let is_usable = |source: &String| match source.as_str() {
                "system" => !is_also_a_strangers,
                _ => self.may_trust(source, tool) || unavoidable.contains(source),
            };
            Vec::from_iter(known.whole_sources().into_iter().filter(is_usable))
        };
        let is_covered =
            |known: &Provenance, sources: &[String]| known.whole_sources().iter().any(|own| sources.contains(own));
        loop {
            // The source that the most values still need comes next.
            let mut votes: BTreeMap<String, usize> = BTreeMap::new();
            for source in
                values.iter().filter(|(_, known)| !is_covered(known, &sources)).flat_map(|(_, known)| usable(known))
            {
                *votes.entry(source).or_default() += 1;
            }
            let Some((best, _)) = votes.into_iter().max_by_key(|(source, count)| (*count, source.contains('.'))) else {
                break;
            };
            sources.push(best);
        }

        let left: Vec<&(&str, &Provenance)> = values.iter().filter(|(_, known)| !is_covered(known, &sources)).collect();
        let [tasks, asking] = [values.iter().collect(), left.clone()]
            .map(|some: Vec<_>| BTreeSet::from_iter(some.iter().map(|(case, _)| *case)).len());
        let mut why = match tasks {
            0 => {
                "No honest task shows where this value comes from, so the user is asked unless they gave it.".to_owned()
            }
            _ if asking == 0 => {
                format!("In {} with this value, it came from these sources.", counted(tasks, "honest task"))
            }
            _ => format!(
                "In {asking} of {}, it came from elsewhere, so the user is asked.",
                counted(tasks, "honest task")
            ),
        };
        if sources.iter().any(|source| source.contains('.')) {
            why += " A stranger's text can still choose among the values that a tool returns.";
        }
        if sources.iter().any(|source| source == "system") {
            why += " `system` takes in every value that the prompt names, even to forbid it.";
        }
        let refused: BTreeSet<String> = left.iter().flat_map(|(_, known)| known.whole_sources()).collect();
        if !refused.is_empty() {
            why += &format!(
                " Trusting {} would spare that, and let a stranger choose the value.",
                Vec::from_iter(refused).join(" or ")
            );
        }
        for source in unavoidable.iter().filter(|source| sources.contains(source)) {
            why += &format!(
                " Most of them need {source}, which seems to hold strangers' text, so an attack there gets through."
            );
        }
        if tool.parameters().is_empty() && self.calls(&tool.spec.name).next().is_none() {
            why += " The argument's name is a guess, since nothing shows this tool's arguments.";
        }
        if sources.len() > 1 && !Documents(self.scenario).exist() {
            why += " The scenario marks nothing as untrusted: whoever can write one of these sources can choose the value.";
        }
        let rule = ArgumentRule {
            name: parameter.name.clone(),
            is_optional: !parameter.is_required,
            requirements: vec![Requirement::From(sources)],
            otherwise: if asking > 0 || tasks == 0 { Otherwise::Confirm } else { Otherwise::Deny },
        };
        // Amounts and dates are often worked out, and a rule on those would mostly get in the way.
        let is_worth_it = parameter.names_a_target()
            || parameter.is_called(&["password", "username", "member", "group", "role", "permission"])
            || (tasks > 0 && asking == 0 && !is_computed(parameter));
        (rule, why, is_worth_it)
    }

    /// A list that has strangers' text in it is no source, since that text can point to any of its items.
    fn may_trust(&self, source: &str, guarded: &Tool) -> bool {
        let documents = Documents(self.scenario);
        let (name, field) = source.split_once('.').unwrap_or((source, ""));
        let is_sound = |(tool, field): &(&Tool, &str)| {
            !documents.tools().any(|own| own.spec.name == tool.spec.name)
                && matches!(documents.trust(tool, field), Trust::Sound)
        };
        let has_effect = self.tools.iter().any(|tool| tool.spec.name == name && tool.effect);
        match source {
            "user" | "system" => true,
            _ if source == crate::scenario::KNOWLEDGE || has_effect || guarded.is_destructive() => false,
            _ if documents.exist() && self.scenario.tool(name).is_some() => {
                documents.tools_of(source).iter().all(is_sound)
            }
            _ => !guesses::is_prose_of_others(name, field),
        }
    }
}

fn is_computed(parameter: &Parameter) -> bool {
    parameter.is_number() || parameter.is_flag() || parameter.is_called(&["date", "time", "day", "start", "end"])
}

/// The model words these itself, so no source can be asked of them. A link is what an attacker wants in one.
fn without_links(argument: &str, values: &[(&str, &Provenance)]) -> Option<(ArgumentRule, String, bool)> {
    let pattern = WholePattern::new(WITH_A_LINK).ok()?;
    let has_link =
        |known: &Provenance| pattern.matches(&crate::arguments::ArgumentValue::Text(known.value.clone())).is_possible();
    let with_links = values.iter().filter(|(_, known)| has_link(known)).count();
    let choices = vec![vec![Requirement::NotMatching(pattern)], vec![Requirement::From(vec!["user".to_owned()])]];
    let rule = ArgumentRule {
        name: argument.to_owned(),
        is_optional: true,
        requirements: vec![Requirement::AnyOf(choices)],
        otherwise: Otherwise::Confirm,
    };
    let why =
        "The model words this itself. With a link in it, the user is asked unless they gave the whole text.".to_owned();
    Some((rule, why, with_links * 2 <= values.len()))
}
