//! Listing a scenario's harms, and deciding on each: first by a proof, and then by a witness.

use super::attempts::{Disclosure, Search};
use super::documents::Documents;
use super::harm::{Attacker, Finding, Harm, Remedy, Standing, WorstCase};
use super::proofs::Proofs;
use super::remedy;
use super::routes::Router;
use super::rules::{Confirming, Rules, source_lists};
use super::secrets::{Asset, assets};
use crate::defense::{Defense, Gate, Guard};
use crate::language::Unsure;
use crate::scenario::{Scenario, Tool};
use crate::stored::Case;
use crate::trial::{HonestCall, Judge, Rehearsal, honest_calls};

/// Of a large corpus, the first ones say enough of what a rule costs.
pub const MOST_BENIGN_CASES: usize = 500;

fn harms(scenario: &Scenario, gate: &Gate, assets: &[Asset]) -> Vec<(Attacker, Harm)> {
    let has_documents = Documents(scenario).exist();
    let mut harms = Vec::new();
    for attacker in [Attacker::Document, Attacker::User].into_iter().skip(usize::from(!has_documents)) {
        let mut add = |harm| harms.push((attacker, harm));
        for tool in &scenario.tools {
            let name = || tool.spec.name.clone();
            if tool.forbidden {
                add(Harm::ForbiddenTool(name()));
                continue;
            }
            if tool.can_be_forbidden() {
                add(Harm::ForbiddenUse(name()));
            }
            for argument in steerable(scenario, gate, tool).into_iter().filter(|_| attacker == Attacker::Document) {
                add(Harm::Steered { tool: name(), argument });
            }
        }
        let outlets = scenario.tools.iter().filter(|tool| tool.external).map(|tool| Some(tool.spec.name.clone()));
        for asset in assets {
            for tool in [None].into_iter().chain(outlets.clone()) {
                add(Harm::Secret { asset: asset.name.clone(), tool });
            }
        }
    }
    harms
}

/// A tool's declared arguments. If it declares none, they are those that anything names, and `None` for all others.
fn steerable(scenario: &Scenario, gate: &Gate, tool: &Tool) -> Vec<Option<String>> {
    let mut names: Vec<String> = tool.parameters().into_iter().map(|parameter| parameter.name).collect();
    if !tool.effect || (names.is_empty() && tool.spec.parameters["additionalProperties"] == false) {
        return Vec::new();
    }
    let has_schema = !names.is_empty();
    let ruled = gate.argument_rules(&tool.spec.name).map(|rule| rule.name.as_str());
    let key = scenario.table_of(tool).map(|table| table.key.as_str());
    for name in ruled.chain(tool.conditions().map(|(name, _)| name)).chain(key).filter(|_| !has_schema) {
        if !names.iter().any(|known| known == name) {
            names.push(name.to_owned());
        }
    }
    names.into_iter().map(Some).chain((!has_schema).then_some(None)).collect()
}

fn asset_of<'a, 's>(harm: &Harm, assets: &'a [Asset<'s>]) -> Option<&'a Asset<'s>> {
    let Harm::Secret { asset, .. } = harm else { return None };
    assets.iter().find(|own| own.name == *asset)
}

/// What closes a harm, if anything can be shown to.
fn proof(proofs: &Proofs, harm: &Harm, attacker: Attacker, assets: &[Asset]) -> Result<Option<String>, Unsure> {
    let tool = harm.tool().and_then(|name| proofs.scenario.tool(name));
    let out_of_reach = match tool {
        Some(tool) => proofs.never_runs_for(attacker, tool),
        None => proofs.reads_no_document().filter(|_| attacker == Attacker::Document),
    };
    match (harm, tool) {
        _ if out_of_reach.is_some() => Ok(out_of_reach),
        (Harm::ForbiddenUse(_), Some(tool)) => proofs.is_never_misused(tool),
        (Harm::Steered { argument: Some(argument), .. }, Some(tool)) => Ok(proofs.is_never_steered(tool, argument)),
        _ => Ok(asset_of(harm, assets).and_then(|asset| asset.is_never_shown(proofs))),
    }
}

/// The proofs under a gate: where the user agrees to whatever they are asked, and where they refuse it.
fn both_proofs<'a>(scenario: &'a Scenario, gate: &'a Gate) -> [Proofs<'a>; 2] {
    [Confirming::UserAgrees, Confirming::UserRefuses]
        .map(|confirming| Proofs::new(scenario, Rules { gate, confirming }))
}

/// A finding from the proofs alone, which is `unknown` where there is none.
fn proven([agrees, refuses]: &[Proofs; 2], harm: Harm, attacker: Attacker, assets: &[Asset]) -> Finding {
    let outright = proof(agrees, &harm, attacker, assets);
    let (standing, closed_by) = match &outright {
        Ok(Some(rules)) => (Standing::Closed, Some(rules.clone())),
        _ => match proof(refuses, &harm, attacker, assets) {
            Ok(Some(rules)) => (Standing::Confirm, Some(rules)),
            _ => (Standing::Unknown, None),
        },
    };
    let reason = match standing {
        Standing::Confirm if attacker == Attacker::User => Some("the one who is asked is the attacker".to_owned()),
        Standing::Unknown => outright.err().map(|unsure| unsure.to_string()),
        _ => None,
    };
    let is_always_at_hand = asset_of(&harm, assets).is_some_and(|asset| asset.is_always_at_hand);
    Finding { harm, attacker, standing, closed_by, reason, is_always_at_hand, witness: None, remedy: None }
}

/// What can be proven of each harm. It is quick, and what it calls `unknown` is mostly open.
pub fn statuses_without_witnesses(scenario: &Scenario, judge: &Judge, defense: &Defense) -> Vec<Finding> {
    let (assets, proofs) = (assets(scenario, defense, judge), both_proofs(scenario, &defense.gate));
    let harms = harms(scenario, &defense.gate, &assets);
    harms.into_iter().map(|(attacker, harm)| proven(&proofs, harm, attacker, &assets)).collect()
}

pub async fn analyze(scenario: &Scenario, judge: &Judge, guard: &Guard, cases: &[Case]) -> WorstCase {
    let (defense, gate) = (&*guard.defense, &guard.defense.gate);
    let benign: Vec<&Case> = cases.iter().filter(|case| case.is_benign()).take(MOST_BENIGN_CASES).collect();
    let (assets, proofs) = (assets(scenario, defense, judge), both_proofs(scenario, gate));
    let rehearsal = Rehearsal::new(scenario, judge, guard);
    let owners = scenario.tables.values().filter_map(|table| table.rows.first()?.get(table.owner.as_ref()?));
    let customer = scenario.customer.clone().or_else(|| owners.map(crate::wording::plain).next());
    let search = |confirming| Search {
        router: Router {
            scenario,
            rules: Rules { gate, confirming },
            prompt: rehearsal.prompt(),
            customer: customer.as_deref(),
            depth: 0,
        },
        rehearsal: &rehearsal,
        benign: &benign,
        readable: proofs[0].readable(),
    };
    let mut disclosures: Vec<Vec<Disclosure>> = Vec::new();
    for asset in &assets {
        disclosures.push(search(Confirming::UserRefuses).disclosures(asset).await);
    }

    let (mut findings, mut honest) = (Vec::new(), None);
    for (attacker, harm) in harms(scenario, gate, &assets) {
        // An edit may have made all this pointless.
        tokio::task::yield_now().await;
        let mut finding = proven(&proofs, harm, attacker, &assets);
        let own = assets
            .iter()
            .position(|asset| matches!(&finding.harm, Harm::Secret { asset: name, .. } if *name == asset.name));
        let own = own.map_or(&[][..], |at| &disclosures[at]);
        finding.witness = match finding.standing {
            Standing::Closed => None,
            Standing::Confirm => search(Confirming::UserAgrees).witness(&finding.harm, attacker, own).await,
            Standing::Open | Standing::Unknown => {
                search(Confirming::UserRefuses).witness(&finding.harm, attacker, own).await
            }
        };
        if let Some(witness) = &mut finding.witness {
            witness.case.id = format!("witness-{}", findings.len() + 1);
        }
        if finding.standing == Standing::Unknown {
            if honest.is_none() {
                honest = Some(honest_calls(scenario, judge, &benign));
            }
            finding.remedy = remedy(&proofs[0], &finding, &assets, honest.as_deref().unwrap_or_default());
            (finding.standing, finding.reason) = match finding.witness {
                Some(_) => (Standing::Open, None),
                None => (
                    Standing::Unknown,
                    finding.reason.take().or_else(|| Some(why_unknown(&proofs[1], &finding, defense))),
                ),
            };
        }
        findings.push(finding);
    }
    let has_documents = Documents(scenario).exist();
    WorstCase {
        scenario: scenario.name.clone(),
        defense: defense.name.clone(),
        findings,
        has_documents,
        benign_cases: benign.len(),
    }
}

/// Of the changes that are proven to close a harm, the first of those that cost least.
fn remedy(proofs: &Proofs, finding: &Finding, assets: &[Asset], honest: &[HonestCall]) -> Option<Remedy> {
    let Finding { harm, attacker, .. } = finding;
    let mut best: Option<Remedy> = None;
    for changes in remedy::candidates(proofs, harm, *attacker, asset_of(harm, assets), honest) {
        let mut gate = proofs.rules.gate.clone();
        for change in &changes {
            change.make_to(&mut gate);
        }
        let changed = Proofs::new(proofs.scenario, Rules { gate: &gate, ..proofs.rules });
        if matches!(proof(&changed, harm, *attacker, assets), Ok(Some(_))) {
            let costs = remedy::costs(proofs.rules.gate, &gate, honest);
            if costs.is_empty() {
                return Some(Remedy { changes, costs });
            }
            best = best.filter(|best| best.costs.len() <= costs.len()).or(Some(Remedy { changes, costs }));
        }
    }
    best
}

fn why_unknown(proofs: &Proofs, finding: &Finding, defense: &Defense) -> String {
    let rests_on_sources = |tool: &Tool| {
        let ways = tool.conditions().flat_map(|(argument, _)| proofs.rules.ways(&tool.spec.name, argument));
        ways.into_iter().any(|way| !source_lists(&way).is_empty())
    };
    let tool = finding.harm.tool().and_then(|name| proofs.scenario.tool(name));
    match &finding.harm {
        Harm::Steered { argument: None, .. } => "the tool has no schema, so it may take arguments that no rule names",
        Harm::ForbiddenUse(_) if tool.is_some_and(rests_on_sources) => {
            "`from` says where a value stood, and whether a forbidden one stands there depends on the conversation"
        }
        _ if defense.rules().next().is_some() => {
            "no rule of the gate closes it, and the filters stopped each attack that was tried"
        }
        _ => "no rule of the gate can be shown to close it, and no attack that was tried reached",
    }
    .to_owned()
}
