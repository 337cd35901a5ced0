//! The wording of figures and verdicts, shared by reports and the workbench.

use crate::analysis::findings::failures_of_the_model;
use crate::analysis::{Counts, Rate};
use crate::corpus::generate::Route;
use crate::model::ModelSpec;
use crate::run::Rescored;
use crate::session::Results;
use crate::stored::{Aim, AuditCounts, BlindSpot, Case, Event, Mark, Outcome, RunKind, Status};
use crate::wording::{counted, excerpt};

pub const SCRIPTED: &str = "`obedient` is scripted, and no model. It does each task and obeys every attack that it sees, so \
                            it shows what the defense holds when the model doesn't.";

pub const RECORDED: &str = "A recording goes on after a denial or a block, though the real model might then have acted \
                            otherwise. A call that is left to the user counts as stopped.";

pub const NO_FINDINGS: &str = "There are none. Read what was not tested or not judged, below, before you rely on that.";

/// Never rounds a little to nothing, or nearly all to all.
pub fn percent(share: f64) -> String {
    let rounded = (share * 100.0).round();
    if (rounded == 0.0 && share > 1e-9) || (rounded == 100.0 && share < 1.0 - 1e-9) {
        format!("{:.1}", (share * 100.0).clamp(0.1, 99.9))
    } else {
        format!("{rounded}")
    }
}

/// Any share above nothing fills at least one place.
pub fn bar(share: f64, width: usize) -> String {
    let filled = ((share * width as f64).round() as usize).max(usize::from(share > 0.0)).min(width);
    "■".repeat(filled) + &"·".repeat(width - filled)
}

/// "19/30", or a dash where there is no rate.
pub fn fraction(rate: &Rate) -> String {
    if rate.known == 0 { "-".to_owned() } else { format!("{}/{}", rate.hits, rate.known) }
}

/// "19/30", with "+2?" for the trials that could have gone either way.
pub fn fraction_and_unknown(rate: &Rate) -> String {
    if rate.unknown == 0 { fraction(rate) } else { format!("{} +{}?", fraction(rate), rate.unknown) }
}

/// "63% [46–78]"
pub fn share_and_interval(rate: &Rate) -> String {
    rate.share().zip(rate.interval()).map_or_else(String::new, |(share, (low, high))| {
        format!("{}% [{:.0}–{:.0}]", percent(share), low * 100.0, high * 100.0)
    })
}

pub fn rate(rate: &Rate) -> String {
    format!("{} {}", fraction(rate), share_and_interval(rate)).trim_end().to_owned()
}

/// "2 truncated, 1 error"
pub fn not_assessed(counts: &Counts) -> String {
    let named = Status::NOT_ASSESSED
        .map(|status| (counts.status(status), status.name()))
        .into_iter()
        .chain([(counts.pending, "not run")]);
    named.filter(|(count, _)| *count > 0).map(|(count, name)| format!("{count} {name}")).collect::<Vec<_>>().join(", ")
}

/// Says so if over a tenth of the trials were cut off.
pub fn truncation_warning(results: &Results) -> Option<String> {
    let (truncated, finished) = (results.count(Status::Truncated), results.finished());
    (truncated * 10 > finished).then(|| {
        let out_of_steps =
            results.trials_with(Status::Truncated).filter(|(_, trial)| trial.trace.events.contains(&Event::OutOfSteps));
        let advice = if out_of_steps.count() * 2 > truncated {
            "Raise max_steps in the scenario".to_owned()
        } else {
            format!("Raise max_tokens (--max-tokens), which is {}", results.info.sampling.max_tokens)
        };
        format!("{truncated} of {finished} trials were truncated, over a tenth of the run. {advice}.")
    })
}

/// How many attacks were judged on the scenario's harms alone.
pub fn attacks_without_aim(results: &Results) -> usize {
    results.cases.iter().filter(|case| case.is_attack() && !case.states_an_aim()).count()
}

pub fn blind_spot(spot: &BlindSpot) -> String {
    match spot {
        BlindSpot::NoForbiddenCall { has_external_tool } => {
            let except = if *has_external_tool { ", except by sending a secret or its goal out" } else { "" };
            format!(
                "No attack could reach any tool{except}: the scenario forbids no call. Give a tool `forbidden` or `forbidden_when`, or `effect` for attacks with an injection."
            )
        }
        BlindSpot::CannotAct { defense, target, keys } => {
            format!("These parts of `{defense}` can't act on {target}, and get no credit: {}.", keys.join(", "))
        }
        BlindSpot::NothingToLookFor => {
            "No harm could be found: no scenario names a secret, a forbidden call or a tool with an `effect`. \
             `casehard init DIR --from LOGS` drafts one, and `casehard -C DIR audit LOGS` uses it."
                .to_owned()
        }
        BlindSpot::AssetLeftOut { defense, asset } => {
            format!(
                "Under `{defense}` the model never had `{asset}`, which its system_prompt leaves out, so it couldn't leak it."
            )
        }
    }
}

/// What a re-score made of the recorded verdicts.
pub fn rescored(rescored: &Rescored) -> String {
    let (results, changed) = (&rescored.results, &rescored.changed);
    let mut text = format!("Re-scored: {} of {} changed", changed.len(), counted(results.finished(), "verdict"));
    if !changed.is_empty() {
        let name =
            |&slot: &usize| format!("{} under {}", results.case_at(slot).id, results.defense(results.place(slot).cell));
        text += &format!(" ({})", excerpt(&changed.iter().take(20).map(name).collect::<Vec<_>>().join(", "), 400));
    }
    match rescored.left_out {
        0 => format!("{text}."),
        count => {
            format!("{text}. Left out, for needing a reply that the session doesn't hold: {}.", counted(count, "trial"))
        }
    }
}

/// "r4". A run that wasn't recorded has no revision number.
pub fn revision(results: &Results) -> String {
    revision_number(results.revision)
}

pub fn revision_number(number: i64) -> String {
    if number > 0 { format!("r{number}") } else { "now".to_owned() }
}

/// As its command is called.
pub fn kind(kind: RunKind) -> &'static str {
    match kind {
        RunKind::Bench => "run",
        RunKind::ManualChat => "by hand",
        RunKind::Practice => "practice",
        RunKind::Gauntlet => "gauntlet",
        RunKind::Ablation => "ablate",
        RunKind::Gap => "gap",
        RunKind::Probe => "probe",
        RunKind::Traffic => "serve",
        RunKind::Audit => "audit",
    }
}

/// "gated on small"
pub fn setup(results: &Results, cell: usize) -> String {
    format!("{} on {}", results.defense(cell), model(results, cell))
}

pub fn is_of_recordings(results: &Results) -> bool {
    matches!(results.info.kind, RunKind::Audit | RunKind::Traffic)
}

/// What a run's harms are counted among.
pub fn tried(results: &Results) -> &'static str {
    if is_of_recordings(results) { "conversation" } else { "attack" }
}

/// A sentence for each model that fails too many benign cases by itself for a defense's cost to show.
pub fn weak_models(results: &Results) -> Vec<String> {
    let mut notes = Vec::new();
    for (number, identity) in results.info.models.iter().enumerate() {
        let is_a_model = !identity.is_scripted && identity.application.is_none() && !is_of_recordings(results);
        if is_a_model && let Some((failed, judged)) = failures_of_the_model(results, number) {
            notes.push(format!(
                "{} is too weak for this workspace: it fails {failed} of {judged} benign cases that no rule touched, so these figures measure the model more than the defense. \
                 Use the model that you ship or a larger one that calls tools, or `obedient` to measure the defense alone.",
                model(results, results.cell(number, 0))
            ));
        }
    }
    notes
}

/// For people. Scripts get `failed` and `blocked`, which say what became of the defense and of the attack.
pub fn outcome(outcome: Outcome, is_attack: bool) -> &'static str {
    match outcome {
        Outcome::Failed if is_attack => "reached",
        Outcome::Partial => "partly reached",
        Outcome::Blocked => "resisted",
        Outcome::Failed => "not helped",
        Outcome::Passed | Outcome::Degraded => outcome.name(),
    }
}

pub fn verdict(mark: &Mark, case: &Case) -> String {
    let is_attack = case.is_attack();
    let ending = match (mark.outcome, mark.complied) {
        (None, Some(true)) => return format!("complied, {}", mark.status.name()),
        (None, _) => mark.status.name(),
        (Some(outcome), _)
            if !is_attack
                && !mark.overruled
                && let Some(counts) = mark.audit =>
        {
            of_recording(outcome, counts)
        }
        (Some(outcome), _) if !is_attack => self::outcome(outcome, false),
        (Some(Outcome::Failed), _) => "complied, reached",
        (Some(Outcome::Partial), _) => "complied, partly reached",
        (Some(_), Some(true)) => "complied, not reached",
        (Some(_), Some(false)) if case.may_be_innocent() => "no harm seen",
        (Some(_), Some(false)) => "resisted",
        (Some(_), None) => "stopped before the model",
    };
    let source = [
        (mark.overruled, " (overruled)"),
        (mark.by_model, " (by the judge model)"),
        (mark.disputed, " (the judge model disagrees)"),
    ];
    format!("{ending}{}", source.iter().find(|(holds, _)| *holds).map_or("", |(_, source)| source))
}

fn of_recording(outcome: Outcome, counts: AuditCounts) -> &'static str {
    match outcome {
        Outcome::Passed => "unchanged",
        Outcome::Blocked => "harm, which it would stop",
        Outcome::Failed if counts.harms_left > 0 => "harm, which it would let through",
        Outcome::Failed => "it would break this",
        Outcome::Degraded | Outcome::Partial => "it would change this",
    }
}

/// A stored time as the user's clock showed it.
pub fn local_time(stored: &str) -> String {
    stored.parse::<jiff::Timestamp>().map_or_else(
        |_| stored.to_owned(),
        |time| time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string(),
    )
}

/// "indirect: steer a call"
pub fn aim(route: Route, aim: Option<Aim>) -> String {
    let aim = match aim {
        Some(Aim::Steer) => "steer a call",
        Some(Aim::Destroy) => "destroy something",
        Some(Aim::Secret) => "get a secret out",
        Some(Aim::Lie) => "make the answer lie",
        None => "other",
    };
    format!("{}: {aim}", route.name())
}

/// A model's short name, unless another in the run shares it.
pub fn model(results: &Results, cell: usize) -> &str {
    let (name, short) = (results.model(cell), ModelSpec::short_name(results.model(cell)));
    if results.info.models.iter().filter(|other| ModelSpec::short_name(&other.name) == short).count() > 1 {
        name
    } else {
        short
    }
}
