//! The gate's rules on one argument, as a list of the ways to pass them.

use crate::defense::{ArgumentRule, Gate, Otherwise, Requirement};

/// Past this, an `any_of` is left out, which admits more values and so proves less.
const MOST_WAYS: usize = 256;

/// Whether a rule that asks the user counts as one that denies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Confirming {
    UserAgrees,
    UserRefuses,
}

/// A gate, with what is assumed of the user whom it asks.
#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub gate: &'a Gate,
    pub confirming: Confirming,
}

/// Requirements that all hold of one value. None of them is an `any_of`.
pub(super) type Way<'a> = Vec<&'a Requirement>;

impl<'a> Rules<'a> {
    /// Those that can keep a call from running.
    pub fn of_tool(self, tool: &str) -> Vec<&'a ArgumentRule> {
        let holds =
            |rule: &&ArgumentRule| rule.otherwise == Otherwise::Deny || self.confirming == Confirming::UserRefuses;
        self.gate.argument_rules(tool).filter(holds).collect()
    }

    /// Each value that passes does so in one of these ways. With no rule there is one way, which asks for nothing.
    pub fn ways(self, tool: &str, argument: &str) -> Vec<Way<'a>> {
        let own = self.of_tool(tool).into_iter().filter(|rule| rule.name == argument);
        ways_of(own.flat_map(|rule| &rule.requirements))
    }

    /// Where a user finds an argument's rule.
    pub fn key_of(self, tool: &str, argument: &str) -> String {
        match self.gate.own_rule(tool, argument) {
            Some(_) => format!("gate.arguments.{tool}.{argument}"),
            None => format!("tool_call_validation.{tool}"),
        }
    }
}

fn ways_of<'a>(requirements: impl Iterator<Item = &'a Requirement>) -> Vec<Way<'a>> {
    let mut ways: Vec<Way> = vec![Vec::new()];
    for requirement in requirements {
        let choices: Vec<Way> = match requirement {
            Requirement::AnyOf(sets) => sets.iter().flat_map(|set| ways_of(set.iter())).collect(),
            one => vec![vec![one]],
        };
        if ways.len() * choices.len() <= MOST_WAYS {
            ways = ways.iter().flat_map(|way| choices.iter().map(move |choice| [&way[..], choice].concat())).collect();
        }
    }
    ways
}

/// Each `from` of a way. A value needs one source of each.
pub(super) fn source_lists<'a>(way: &Way<'a>) -> Vec<&'a [String]> {
    way.iter().filter_map(|one| if let Requirement::From(sources) = one { Some(&sources[..]) } else { None }).collect()
}

pub(super) fn asks_for_owner(way: &Way) -> bool {
    way.contains(&&Requirement::Owned)
}

/// Whether a value passes, leaving aside where it came from and whose row it names.
pub(super) fn passes_by_itself(way: &Way, value: &crate::arguments::ArgumentValue) -> bool {
    let needs_more = |one: &Requirement| matches!(one, Requirement::From(_) | Requirement::Owned);
    way.iter().all(|one| needs_more(one) || one.holds_for(value, None).is_certain())
}
