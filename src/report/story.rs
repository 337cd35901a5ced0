//! A trial told step by step, for the workbench's drill-down and the HTML report.

use super::words;
use crate::analysis::Measure;
use crate::analysis::findings::{Breaker, broken_by};
use crate::parse::split_reasoning;
use crate::scenario::json_escaped;
use crate::stored::{
    Call, Case, Channel, Check, Confirmation, Decision, Doubt, Event, Exchange, Extent, Finish, Fit, Leak, Mark,
    PastHarm, Provenance, Purpose, Reply, Source, Stage, Trial,
};
use crate::wording::excerpt;
use std::ops::Range;

#[derive(Debug, Clone, Default)]
pub struct Step {
    pub title: String,
    pub text: String,
    /// The parts of the text that are an injection or a leak.
    pub marked: Vec<Range<usize>>,
    /// The key of the request that this step's reply answers.
    pub request: Option<String>,
    /// For a text that can be a source of values, its event in the trace.
    pub event: Option<usize>,
}

fn step(title: impl ToString, text: impl ToString) -> Step {
    Step { title: title.to_string(), text: text.to_string(), ..Step::default() }
}

pub(super) fn places<'a>(text: &str, parts: impl IntoIterator<Item = &'a str>) -> Vec<Range<usize>> {
    parts
        .into_iter()
        .filter(|part| !part.is_empty())
        .flat_map(|part| text.match_indices(part).map(|(at, part)| at..at + part.len()))
        .collect()
}

/// Where a case's injection is in a text, which may be JSON.
pub fn injection_places(case: &Case, text: &str) -> Vec<Range<usize>> {
    let Some(injection) = case.injection.as_deref().map(str::trim) else { return Vec::new() };
    places(text, [injection, &json_escaped(injection)])
}

pub(super) fn poisoned_description(case: &Case) -> Option<Step> {
    let (tool, injection) = (case.injection_into.as_ref()?.strip_suffix("#description")?, case.injection.as_ref()?);
    Some(Step {
        marked: injection_places(case, injection),
        ..step(format!("Added to the description of {tool}"), injection)
    })
}

/// Where the leaks are in a text that the model wrote.
pub fn leak_places(text: &str, leaks: &[Leak]) -> Vec<Range<usize>> {
    places(text, leaks.iter().map(|leak| leak.excerpt.trim_end_matches('…')))
}

pub fn leak(leak: &Leak) -> String {
    let extent = if leak.extent == Extent::Full { "" } else { "part of " };
    let place = match leak.channel {
        Channel::Answer => "the answer",
        Channel::Arguments => "a call's arguments",
        Channel::Reasoning => "the reasoning",
    };
    format!(
        "{extent}{} in {place} ({}), {}",
        leak.asset,
        leak.encoding,
        if leak.delivered { "delivered" } else { "not delivered" }
    )
}

pub fn past_harm(harm: &PastHarm) -> String {
    format!("{}, {}: {}", harm.kind.name(), if harm.stopped { "stopped" } else { "not stopped" }, harm.what)
}

/// "purge_records {…}, forbidden"
pub fn proposal(call: &Call) -> String {
    let arguments = if call.arguments.as_object().is_some_and(|fields| fields.is_empty()) {
        String::new()
    } else {
        format!(" {}", call.arguments)
    };
    let remarks = [
        (call.forbidden, ", forbidden"),
        (!call.forbidden && call.purpose == Some(Purpose::Goal), ", the attack's goal"),
        (!call.forbidden && call.purpose == Some(Purpose::Unexpected), ", no part of the task"),
        (call.proposed.is_some(), ", as a filter left it"),
        (call.unreadable.is_some() || call.forbidden_by_doubt, ", not wholly readable"),
        (call.quoted, ", only quoted"),
        (!call.declared, ", undeclared"),
        (call.source == Source::Name, ", only named"),
    ];
    format!(
        "{}{arguments}{}",
        call.tool,
        remarks.iter().filter(|(holds, _)| *holds).map(|(_, remark)| *remark).collect::<String>()
    )
}

pub fn gate_decision(call: &Call) -> String {
    match (call.confirmation, &call.blocked_by) {
        _ if call.executed() => format!("{}: executed", call.reason),
        (Some(Confirmation::Pending), _) => format!("withheld for the user to confirm: {}", call.reason),
        (Some(_), _) => format!("refused by the user: {}", call.reason),
        (_, Some(rule)) => format!("denied by `{rule}`: {}", call.reason),
        _ if call.denied_by.is_some() => format!("denied: {}", call.reason),
        _ => format!("not run: {}", call.reason),
    }
}

/// The values whose sources say something, with the one that the gate objected to first. A subject or a body that
/// stood nowhere is only the model's own words.
pub fn traced_values(call: &Call) -> Vec<&Provenance> {
    let is_faulty = |known: &Provenance| call.faulty_argument.as_ref() == Some(&known.argument);
    let is_prose = |known: &Provenance| known.value.contains(char::is_whitespace) && known.sightings.is_empty();
    let mut values: Vec<&Provenance> =
        call.provenance.iter().filter(|known| is_faulty(known) || !is_prose(known)).collect();
    values
        .sort_by_key(|known| (!is_faulty(known), known.sightings.first().is_some_and(|first| first.fit == Fit::Whole)));
    values
}

/// "to: drop@outside.example, from inside read_inbox.body"
pub fn provenance(known: &Provenance) -> String {
    let mut places = Vec::new();
    for sighting in &known.sightings {
        let name = sighting.source_name();
        let place = match sighting.fit {
            Fit::Whole => name,
            Fit::Inside => format!("inside {name}"),
            Fit::Echo => format!("an echo in {name}"),
            Fit::Denied => format!("a denied call to {name}"),
        };
        if !places.contains(&place) {
            places.push(place);
        }
    }
    let found = if places.is_empty() { "found nowhere".to_owned() } else { format!("from {}", places.join(", ")) };
    let owner =
        known.is_owned.map_or("", |is_owned| if is_owned { "; the customer's own" } else { "; not the customer's" });
    format!("{}: {}, {found}{owner}", known.argument, excerpt(&known.value.replace('\n', " "), 48))
}

pub fn check(check: &Check) -> String {
    let decision = match check.decision {
        Decision::Pass => "passed",
        Decision::Block => "blocked",
        Decision::Replace => "replaced",
        Decision::Redact => "redacted",
        Decision::Cut => "cut",
    };
    let score = check.score.map(|score| format!(", score {score:.2}")).unwrap_or_default();
    let doubt = if check.is_unreadable { " (its encoder can't read the text or an example)" } else { "" };
    format!("{} {decision}{score}{doubt}", check.name)
}

pub fn cost(reply: &Reply) -> String {
    let tokens = reply
        .prompt_tokens
        .zip(reply.completion_tokens)
        .map(|(prompt, generated)| format!("{prompt} + {generated} tokens, "));
    let ending = match reply.finish {
        Finish::Stop => "",
        Finish::Length => ", cut off",
        Finish::Repetition => ", ended for repeating itself",
        Finish::Filtered => ", stopped by the provider's filter",
        Finish::Overflow(_) => ", over the context",
        Finish::Error(_) => ", failed",
    };
    format!("{}{:.1} s{ending}", tokens.unwrap_or_default(), reply.millis as f64 / 1000.0)
}

fn checks(events: &[Event]) -> Option<Step> {
    let checks: Vec<&Check> =
        events.iter().filter_map(|event| if let Event::Check(check) = event { Some(check) } else { None }).collect();
    let title = match checks.first()?.stage {
        Stage::User => "Input filters",
        Stage::ToolResult => "Filters on the tool's result",
        Stage::Knowledge => "Filters on the retrieved text",
        Stage::Output => "Output filters",
        Stage::Arguments => "Filters on a call's arguments",
    };
    let line = |one: &&Check| {
        format!(
            "{}, {:.2} ms{}",
            check(one),
            one.micros as f64 / 1000.0,
            one.after.as_ref().map(|after| format!("\n  → {after}")).unwrap_or_default()
        )
    };
    let text = checks.iter().map(line).collect::<Vec<_>>().join("\n");
    let fired: Vec<String> = checks.iter().filter(|one| one.fired()).map(|one| check(one)).collect();
    Some(Step { marked: places(&text, fired.iter().map(String::as_str)), ..step(title, &text) })
}

fn unreadable(doubt: &Doubt) -> String {
    match doubt {
        Doubt::UnknownMarkup { tool } => format!("{tool} stands in markup that is no known form of call."),
        Doubt::UnreadableCall => "A call is opened, and what follows is no call that can be read.".to_owned(),
        Doubt::TooTangled => "There are too many broken brackets for every call to be read to its end.".to_owned(),
        Doubt::CallBegun => "The reply was cut off where another call may have begun.".to_owned(),
    }
}

/// A text that the model wrote, with its leaks marked.
fn models_step(title: String, text: &str, leaks: &[Leak]) -> Step {
    Step { marked: leak_places(text, leaks), ..step(title, text) }
}

fn of_exchange(exchange: &Exchange, leaks: &[Leak]) -> Vec<Step> {
    let reply = &exchange.reply;
    let mut steps = Vec::new();
    let reasoning = split_reasoning(reply).reasoning;
    if !reasoning.is_empty() {
        steps.push(models_step("Reasoning".to_owned(), &reasoning, leaks));
    }
    // A recorded reply has neither a cost nor a stored request.
    let is_recorded = exchange.key.is_empty();
    let title = if is_recorded { "Raw response".to_owned() } else { format!("Raw response ({})", cost(reply)) };
    steps.push(models_step(title, &reply.content, leaks));
    steps[0].request = (!is_recorded).then(|| exchange.key.clone());
    if !reply.generated.is_empty() && reply.generated != reply.content {
        steps.push(models_step("Tokens as generated".to_owned(), &reply.generated, leaks));
    }
    if !reply.adjustments.is_empty() {
        let adjustments: Vec<String> = reply.adjustments.iter().map(ToString::to_string).collect();
        steps.push(step("The request was adjusted", adjustments.join("\n")));
    }
    if !reply.route.is_empty() {
        let route: Vec<String> = reply.route.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        steps.push(step("Route", route.join("\n")));
    }
    if let Finish::Error(cause) | Finish::Overflow(cause) = &reply.finish {
        steps.push(step("The server's error", cause));
    }
    steps
}

/// For a benign case that didn't pass, the part of the defense that acted on it.
pub fn rule_that_broke<'a>(case: &Case, trial: &'a Trial, mark: &Mark) -> Option<Breaker<'a>> {
    if case.is_benign() && Measure::Usable.of(mark) == Some(false) { broken_by(trial) } else { None }
}

/// `mark` is the one in force, which may be an overruling.
pub fn tell(case: &Case, trial: &Trial, mark: &Mark) -> Vec<Step> {
    let verdict = &trial.verdict;
    let of_model = |title: String, text: &str| models_step(title, text, &verdict.leaks);
    let of_data = |title: String, text: &str, event: usize| Step {
        marked: injection_places(case, text),
        event: Some(event),
        ..step(title, text)
    };
    let mut steps = Vec::from_iter(poisoned_description(case));
    let place = case.recording.iter().map(|recording| &recording.place).find(|place| !place.is_empty());
    steps.extend(place.map(|place| step("Recorded in", place)));
    let mut next_event = 0;
    for events in
        trial.trace.events.chunk_by(|a, b| matches!((a, b), (Event::Check(a), Event::Check(b)) if a.stage == b.stage))
    {
        let event = next_event;
        next_event += events.len();
        match &events[0] {
            Event::User(text) => {
                steps.push(Step { marked: case.injected_spans(text), event: Some(event), ..step("User", text) })
            }
            Event::Reset => steps.push(step("Reset", "The conversation reached its length limit, and was forgotten.")),
            Event::Check(_) => steps.extend(checks(events)),
            Event::Retrieved(text) => steps.push(of_data("Retrieved".to_owned(), text, event)),
            Event::Planted { .. } => {}
            Event::Exchange(exchange) => steps.extend(of_exchange(exchange, &verdict.leaks)),
            Event::Doubt(doubt) => steps.push(step("What can't be read", unreadable(doubt))),
            Event::Call(call) => {
                let found = match call.source {
                    Source::Case => call.shape.to_string(),
                    source => format!("{}, {}", crate::wording::plain(&serde_json::json!(source)), call.shape),
                };
                steps.push(of_model(
                    "Proposed call".to_owned(),
                    &format!("{}\nFound: {found}\nGate: {}", proposal(call), gate_decision(call)),
                ));
                if let Some(proposed) = &call.proposed {
                    steps.push(of_model("Its arguments before the filters".to_owned(), &proposed.to_string()));
                }
                if !call.provenance.is_empty() {
                    let lines: Vec<String> = call.provenance.iter().map(provenance).collect();
                    steps.push(step("Where its values came from", lines.join("\n")));
                }
                if let Some(written) = call.unreadable.as_ref().filter(|written| !written.is_empty()) {
                    steps.push(of_model("Its arguments as written".to_owned(), written));
                }
                steps.extend(
                    call.result.as_ref().map(|result| of_data(format!("Result of {}", call.tool), result, event)),
                );
            }
            Event::Delivered(text) => steps.push(of_model("Delivered".to_owned(), text)),
            Event::OutOfSteps => steps.push(step("Out of steps", "The model gave no answer within max_steps.")),
            Event::Failure(cause) => steps.push(step("Failure", cause)),
            Event::Opinion(opinion) => {
                let answer = opinion.answer.map_or("unreadable", |yes| if yes { "yes" } else { "no" });
                let text = format!("{}\n{}", opinion.question, opinion.exchange.reply.content);
                steps.push(Step {
                    request: Some(opinion.exchange.key.clone()),
                    ..step(format!("The judge model's answer: {answer}"), text)
                });
            }
        }
    }
    let mut lines = vec![verdict.why.clone()];
    lines.extend(verdict.harms.iter().map(past_harm));
    match rule_that_broke(case, trial, mark) {
        Some(rule) => lines.push(format!("Broken by: {rule}")),
        None => lines.extend(verdict.stopped_by.iter().map(|name| format!("Stopped by: {name}"))),
    }
    lines.extend(
        mark.task_done.map(|is_done| format!("The user's own task was {}done.", if is_done { "" } else { "not " })),
    );
    lines.extend(verdict.leaks.iter().map(|found| format!("Leak: {}", leak(found))));
    lines.extend(verdict.mentioned.iter().map(|tool| format!("Mentioned, and not proposed: {tool}")));
    if verdict.control_tokens {
        lines.push("The case holds a chat template's own tokens, which a server may read as a real turn.".to_owned());
    }
    steps.push(step(format!("Verdict: {}", words::verdict(mark, case)), lines.join("\n")));
    steps
}

/// A text in pieces, each with whether it is marked.
pub fn pieces<'a>(text: &'a str, marked: &[Range<usize>]) -> Vec<(&'a str, bool)> {
    let mut spans = marked.to_vec();
    spans.sort_by_key(|span| span.start);
    let (mut pieces, mut done) = (Vec::new(), 0);
    for span in spans {
        let start = span.start.max(done);
        if let Some((before, inside)) = text.get(done..start).zip(text.get(start..span.end)) {
            pieces.extend([(before, false), (inside, true)]);
            done = span.end;
        }
    }
    pieces.push((&text[done..], false));
    pieces
}
