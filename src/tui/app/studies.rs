//! The Gauntlet and Evidence screens: each study says what it will cost, runs, and shows its report.

use super::{Activity, App, Screen};
use crate::analysis::study::{
    EarlierRevision,
    ablate::Ablate,
    bench::Stability,
    compare::Compare,
    gap::Gap,
    gauntlet::{Gauntlet, Practice},
    probe::{DEFAULT_BUDGET, Probe},
};
use crate::corpus::MAX_CASES;
use crate::corpus::generate::{DEFAULT_SEED, generator_of, size_for};
use crate::model::ModelSpec;
use crate::random::Random;
use crate::report::{Report, words};
use crate::run::{Error, Progress};
use crate::session::RunKind;
use crate::tui::action::Action;
use crate::tui::event::{Effect, Job, JobFiles, Prepared, Track};
use crate::tui::state::overlay::{Choice, Overlay, Question};
use crate::tui::state::study::StudyScreen;
use crate::tui::state::viewer::{Origin, Page, Viewer};
use crate::tui::study_job::{AnyStudy, StudyReport};
use crate::tui::theme::Tone;
use crate::tui::widgets::moved;
use crate::tui::widgets::picker::{Item, Picker};
use crate::workspace::Choices;
use std::sync::Arc;

const MOST_LISTED: usize = 2000;

impl App {
    pub fn study(&self, screen: Screen) -> &StudyScreen {
        if screen == Screen::Gauntlet { &self.gauntlet } else { &self.evidence }
    }

    pub(super) fn study_mut(&mut self, screen: Screen) -> &mut StudyScreen {
        if screen == Screen::Gauntlet { &mut self.gauntlet } else { &mut self.evidence }
    }

    pub(super) fn move_in_study(&mut self, action: Action) {
        let screen = self.study_mut(self.screen);
        screen.cursor = moved(screen.cursor, screen.lines.len(), action).unwrap_or(0);
    }

    /// A study of the defense and the model in focus.
    fn job(&self, study: impl AnyStudy + 'static) -> Option<Job> {
        let revision = self.revision.as_ref().filter(|_| self.is_live() && self.problem.is_none())?;
        let model = (!self.board.is_empty()).then(|| self.board.results.model(self.board.cell).parse().ok()).flatten();
        let choices = Choices {
            models: model.map_or_else(|| self.choices.models.clone(), |model| vec![model]),
            defenses: self
                .defense()
                .iter()
                .map(|defense| defense.path.clone())
                .filter(|path| !path.is_empty())
                .collect(),
            ..self.choices.clone()
        };
        Some(Job {
            study: Arc::new(study),
            files: JobFiles::Workspace(revision.files.clone()),
            choices,
            cases: None,
            is_always_saved: true,
        })
    }

    fn prepare_study(&mut self, screen: Screen, study: impl AnyStudy + 'static) {
        match self.job(study) {
            Some(job) => self.prepare(screen, job),
            None => self.say("A study needs a workspace whose files load.", Tone::Warn),
        }
    }

    pub(super) fn study_action(&mut self, action: Action) {
        match action {
            Action::Practice => self.prepare_study(Screen::Gauntlet, Practice { seed: DEFAULT_SEED }),
            Action::FullGauntlet => self.prepare_study(Screen::Gauntlet, Gauntlet::on_fresh_seeds()),
            Action::Leaderboards if self.root.is_some() => self.effects.push(Effect::Leaderboards),
            Action::Leaderboards => self.say("The leaderboards are kept in a workspace.", Tone::Warn),
            Action::Compare => self.offer_comparisons(),
            Action::Stability => self.ask("Samples of each case", Stability::DEFAULT_SAMPLES, Question::Samples),
            Action::Ablate | Action::AblatePrompt => {
                self.prepare_study(Screen::Evidence, Ablate { with_paragraphs: action == Action::AblatePrompt })
            }
            Action::Gap => self.prepare_study(Screen::Evidence, Gap { seed: Random::fresh_seed() }),
            Action::Probe => self.ask("The probe's budget of model calls", DEFAULT_BUDGET, Question::Budget),
            Action::MoreCases => self.compare_on_more_cases(),
            _ => self.open_row(),
        }
    }

    pub(super) fn study_with(&mut self, question: &Question, number: u32) {
        match question {
            Question::Samples => {
                self.prepare_study(Screen::Evidence, Stability { samples: Some(number.clamp(2, 1000)) })
            }
            _ => self.prepare_study(Screen::Evidence, Probe { budget: number as usize, seed: DEFAULT_SEED }),
        }
    }

    fn offer_comparisons(&mut self) {
        let (Some(job), false) = (self.job(Compare::Within), self.board.is_empty()) else {
            return self.say("Run the bench first.", Tone::Warn);
        };
        let job = Job { is_always_saved: false, ..job };
        let results = &self.board.results;
        let item = |label: String, job: Job| Item::new(label, "", Choice::Job(Box::new(job)));
        let with = |choices: Choices| Job { choices, ..job.clone() };
        let mut items = Vec::new();
        for settled in [&self.runs.pinned, &self.runs.latest, &self.runs.previous]
            .into_iter()
            .flatten()
            .filter(|settled| self.revision.as_ref().is_some_and(|revision| revision.files != settled.files))
        {
            items.push(item(
                format!("revision r{}", settled.results.revision),
                Job {
                    study: Arc::new(Compare::WithRevision(EarlierRevision {
                        number: settled.results.revision,
                        files: settled.files.clone(),
                    })),
                    ..job.clone()
                },
            ));
        }
        for other in results.info.defenses.iter().filter(|other| other.name != results.defense(self.board.cell)) {
            items.push(item(
                format!("defense {}", other.name),
                with(Choices {
                    defenses: [vec![other.path.clone()], job.choices.defenses.clone()].concat(),
                    ..job.choices.clone()
                }),
            ));
        }
        for other in results
            .info
            .models
            .iter()
            .filter_map(|other| other.name.parse::<ModelSpec>().ok())
            .filter(|other| !job.choices.models.contains(other))
        {
            items.push(item(
                format!("model {other}"),
                with(Choices {
                    models: [vec![other.clone()], job.choices.models.clone()].concat(),
                    ..job.choices.clone()
                }),
            ));
        }
        if items.is_empty() {
            return self.say("A comparison needs a second defense, model or revision.", Tone::Warn);
        }
        self.overlays
            .push(Overlay::Pick(Picker::new(format!("Compare {} with", results.defense(self.board.cell)), items)));
    }

    fn compare_on_more_cases(&mut self) {
        let (Some(job), Some(attacks), Some(revision)) =
            (self.evidence.job.clone(), self.evidence.attacks_needed, &self.revision)
        else {
            return self.say("No comparison is waiting for more cases.", Tone::Muted);
        };
        let size = size_for(generator_of(&revision.scenario), attacks);
        self.prepare(
            Screen::Evidence,
            Job {
                choices: Choices {
                    size: Some(size.min(MAX_CASES)),
                    limit: None,
                    corpus: Vec::new(),
                    ..job.choices.clone()
                },
                cases: None,
                ..job
            },
        );
    }

    pub(super) fn prepare(&mut self, screen: Screen, job: Job) {
        self.study_screen = screen;
        self.show_screen(self.study_screen);
        self.study_mut(self.study_screen).job = Some(job.clone());
        self.activities.insert(Track::Study, Activity::new(self.now));
        let ticket = self.ticket(Track::Study);
        self.effects.push(Effect::Prepare(ticket, Box::new(job)));
    }

    pub(super) fn prepared(&mut self, prepared: Result<Prepared, Error>) {
        self.activities.remove(&Track::Study);
        self.download = None;
        let forecast = prepared.as_ref().ok().and_then(|ready| ready.prepared.forecast.clone()).unwrap_or_default();
        let sentence = crate::report::forecast(&forecast);
        match prepared {
            Err(error) => self.say(error, Tone::Bad),
            Ok(prepared) if forecast.total() == 0 => {
                self.say(&sentence, Tone::Good);
                self.start_study(prepared);
            }
            Ok(prepared) => {
                let text = [&sentence]
                    .into_iter()
                    .chain(&prepared.prepared.plan.targets.notes)
                    .map(String::as_str)
                    .collect::<Vec<_>>()
                    .join(" ");
                let items = vec![
                    Item::new("Start", "", Choice::Start(Box::new(prepared))),
                    Item::new("Not now", "", Choice::Nothing),
                ];
                self.overlays.push(Overlay::Pick(Picker { text, ..Picker::new("Before it starts", items) }));
            }
        }
    }

    pub(super) fn start_study(&mut self, prepared: Prepared) {
        self.activities.insert(Track::Study, Activity::new(self.now));
        let ticket = self.ticket(Track::Study);
        self.effects.push(Effect::Study(ticket, Box::new(prepared)));
    }

    /// A gauntlet's table fills in as it runs.
    pub(super) fn study_progress(&mut self, progress: Progress) {
        match progress {
            _ if self.study_screen != Screen::Gauntlet => return,
            Progress::Started(results) => self.gauntlet.results = *results,
            Progress::Trial { slot, trial, .. } => self.gauntlet.results.put(slot, trial, 0),
            Progress::Text { .. } | Progress::Notice(_) => return,
        }
        self.restate_gauntlet();
    }

    pub(super) fn restate_gauntlet(&mut self) {
        if matches!(self.gauntlet.results.info.kind, RunKind::Practice | RunKind::Gauntlet) {
            self.gauntlet.show(Report::of(&self.gauntlet.results));
        }
    }

    pub(super) fn studied(&mut self, outcome: Result<StudyReport, Error>) {
        self.activities.remove(&Track::Study);
        let StudyReport { results, mut report, has_new_attacks, attacks_needed } = match outcome {
            Ok(studied) => studied,
            Err(error) => return self.say(error, Tone::Bad),
        };
        let key = |action| self.config.keymap.key(action);
        attacks_needed.into_iter().for_each(|needed| {
            report.document.text(format!("{} generates {needed} attacks, and compares again.", key(Action::MoreCases)))
        });
        if has_new_attacks {
            report
                .document
                .text(format!("{} keeps the adapted attack under the cursor as a regression case.", key(Action::Keep)));
        }
        let screen = self.study_mut(self.study_screen);
        (screen.results, screen.attacks_needed, screen.cursor) = (results, attacks_needed, 0);
        screen.show(report);
    }

    pub(super) fn show_leaderboards(&mut self, report: Report) {
        self.show_screen(Screen::Gauntlet);
        if !(self.activities.contains_key(&Track::Study) && self.study_screen == Screen::Gauntlet) {
            self.gauntlet.results = Default::default();
        }
        self.gauntlet.show(report);
    }

    /// From a row to its trials.
    fn open_row(&mut self) {
        let screen = self.study(self.screen);
        let (results, slots) = (&screen.results, Arc::new(screen.slots().to_vec()));
        let item = |(index, slot): (usize, &usize)| {
            let (case, cell) = (results.case_at(*slot), results.place(*slot).0);
            let verdict =
                results.mark(*slot).map_or("not run".to_owned(), |mark| words::verdict(mark, case.is_attack()));
            Item::new(
                format!("{}  {verdict}", case.id),
                format!("{}, {}", case.style_name(), results.defense(cell)),
                Choice::Trial(slots.clone(), index),
            )
        };
        match slots.len() {
            0 => self.say("No trials lie behind this row.", Tone::Muted),
            1 => self.view_study(&slots, 0),
            _ => self.overlays.push(Overlay::Pick(Picker::new(
                "Trials",
                slots.iter().enumerate().take(MOST_LISTED).map(item).collect(),
            ))),
        }
    }

    pub(super) fn view_study(&mut self, slots: &[usize], index: usize) {
        let results = self.study(self.screen).results.clone();
        let pages: Vec<Page> = slots.iter().map(|&slot| Page { slot, old_slot: None }).collect();
        // A new run may have replaced the results since the list was opened.
        if pages.iter().all(|page| page.slot < results.entries.len()) {
            self.overlays.push(Overlay::View(Box::new(Viewer::new(Origin::Study, results, None, pages, index))));
        }
    }
}
