//! Playing a scenario under every single fault, and then under random mixes.

mod catalogue;
mod saved;
mod shrink;

use std::collections::BTreeMap;
use std::ops::Range;

use evenkeel_core::prelude::*;
use rayon::prelude::*;
pub use saved::SavedFailure;

use crate::check::{EndState, Verdict, Violation};
use crate::scenario::{Choices, Outcome, Play, Rigour};
use crate::world::{Fault, Happening, Lives};

/// How many runs are made between looks at whether one has failed. Fixed, so that results do not depend on the cores.
const BATCH: usize = 512;

/// Which runs to make.
#[derive(Clone, Debug)]
pub struct Search {
    /// Whether to try every single fault at every step.
    pub single_faults: bool,
    /// One random mix is played for each of these.
    pub seeds: Range<u64>,
}

impl Search {
    /// How many random mixes are played unless told otherwise.
    pub const DEFAULT_RUNS: u64 = 1000;
}

impl Default for Search {
    fn default() -> Self {
        Self { single_faults: true, seeds: 1..1 + Self::DEFAULT_RUNS }
    }
}

/// A run that broke a promise, shrunk to the fewest faults.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The promise.
    pub violation: Violation,
    /// How to break it again.
    pub choices: Choices,
}

/// What a search found.
#[derive(Debug)]
pub struct Exploration {
    /// How many runs it made, shrinking aside.
    pub runs: u64,
    /// One for each promise that was broken. The search stops soon after the first.
    pub findings: Vec<Finding>,
}

/// A story, and how it ends when nothing goes wrong.
pub struct Explorer<'a> {
    start: Box<dyn Fn(&Choices) -> Play<'a> + Sync + 'a>,
    systems: &'a [crate::systems::System],
    end_state: EndState,
    lives: BTreeMap<Key, Lives>,
    /// Each fault that could strike the calm run, with its step.
    single_faults: Vec<(u64, Fault)>,
    story_steps: u64,
}

impl<'a> Explorer<'a> {
    /// Explores a scenario.
    pub fn new(scenario: &'a crate::scenario::Scenario) -> Self {
        Self::starting(&scenario.systems, |choices| Play::new(scenario, choices, Rigour::Thorough))
    }

    /// Explores the runs that `start` begins.
    pub fn starting(systems: &'a [crate::systems::System], start: impl Fn(&Choices) -> Play<'a> + Sync + 'a) -> Self {
        let (mut calm, mut single_faults) = (start(&Choices::default()), Vec::new());
        while calm.is_in_story() {
            single_faults.extend(
                catalogue::faults_at(&calm.world().moment()).into_iter().map(|fault| (calm.steps_taken(), fault)),
            );
            calm.advance();
        }
        let story_steps = calm.steps_taken();
        let world = calm.finish().world;
        let lives = world.timeline().lives().into_iter().map(|(key, lives)| (key.clone(), lives)).collect();
        let end_state = EndState::of(world.server().objects(), systems);
        Self { start: Box::new(start), systems, end_state, lives, single_faults, story_steps }
    }

    /// How many runs a search makes if it finds nothing.
    pub fn size(&self, search: &Search) -> u64 {
        1 + search.seeds.end.saturating_sub(search.seeds.start)
            + if search.single_faults { self.single_faults.len() as u64 } else { 0 }
    }

    /// Plays one run and judges it.
    pub fn replay(&self, choices: &Choices) -> (Outcome, Verdict) {
        let outcome = (self.start)(choices).finish();
        let verdict = self.judge(&outcome, choices);
        (outcome, verdict)
    }

    /// Makes the runs on all cores, calling `tick` after each.
    pub fn explore(&self, search: &Search, tick: &(dyn Fn() + Sync)) -> Exploration {
        let calm = std::iter::once_with(|| vec![self.verdict_on(Choices::default(), tick)]);
        let singles = self
            .single_faults
            .chunks(BATCH)
            .filter(|_| search.single_faults)
            .map(|batch| self.try_singles(batch, tick));
        let mixes = search.seeds.clone().step_by(BATCH).map(|first| {
            let seeds = first..search.seeds.end.min(first.saturating_add(BATCH as u64));
            seeds.into_par_iter().map(|seed| self.try_mix(seed, tick)).collect()
        });
        let mut runs = 0;
        for batch in calm.chain(singles).chain(mixes) {
            runs += batch.len() as u64;
            let mut first_by_rule = BTreeMap::new();
            for finding in batch.into_iter().flatten() {
                first_by_rule.entry(finding.violation.rule.clone()).or_insert(finding);
            }
            if !first_by_rule.is_empty() {
                return Exploration {
                    runs,
                    findings: first_by_rule.into_values().map(|finding| self.shrink(finding)).collect(),
                };
            }
        }
        Exploration { runs, findings: Vec::new() }
    }

    fn verdict_on(&self, choices: Choices, tick: &dyn Fn()) -> Option<Finding> {
        self.conclude((self.start)(&choices), choices, tick)
    }

    fn conclude(&self, play: Play<'_>, choices: Choices, tick: &dyn Fn()) -> Option<Finding> {
        let verdict = self.judge(&play.finish(), &choices);
        tick();
        verdict.err().map(|violation| Finding { violation, choices })
    }

    /// The runs share their beginning, so it is played once per chunk and forked at each fault.
    fn try_singles(&self, faults: &[(u64, Fault)], tick: &(dyn Fn() + Sync)) -> Vec<Option<Finding>> {
        let try_chunk = |chunk: &[(u64, Fault)]| {
            let mut trunk = (self.start)(&Choices::default());
            let try_one = |(step, fault): &(u64, Fault)| {
                while trunk.steps_taken() < *step && trunk.advance() {}
                let mut branch = trunk.clone();
                branch.inject(fault.clone());
                self.conclude(branch, Choices { seed: 0, faults: vec![(*step, fault.clone())] }, tick)
            };
            chunk.iter().map(try_one).collect::<Vec<_>>()
        };
        faults.par_chunks(32).flat_map_iter(try_chunk).collect()
    }

    fn try_mix(&self, seed: u64, tick: &dyn Fn()) -> Option<Finding> {
        let mut mix = catalogue::Mix::new(seed, self.story_steps);
        let mut choices = Choices { seed: mix.schedule_seed(), faults: Vec::new() };
        let mut play = (self.start)(&choices);
        while play.is_in_story() && !mix.is_spent() {
            if let Some(fault) = mix.draw(play.steps_taken(), play.world()) {
                choices.faults.push((play.steps_taken(), fault.clone()));
                play.inject(fault);
            }
            play.advance();
        }
        self.conclude(play, choices, tick)
    }

    fn judge(&self, outcome: &Outcome, choices: &Choices) -> Verdict {
        if let Some(problem) = &outcome.problem {
            return Err(problem.violation());
        }
        // A story with a hurry in it is a race, which may rightly end in several ways.
        let mut entries = outcome.world.timeline().entries.iter();
        let is_race = entries.any(|entry| matches!(entry.happening, Happening::Struck(Fault::Hurry)));
        if is_race || !choices.faults.iter().all(|(_, fault)| fault.is_benign()) {
            return Ok(());
        }
        let end_state = EndState::of(outcome.world.server().objects(), self.systems);
        end_state.matches(&self.end_state, "crashes and API faults do not change the end state")?;
        for (key, lives) in outcome.world.timeline().lives() {
            let calm = self.lives.get(key).copied().unwrap_or_default();
            if (lives.created > calm.created || lives.deleted > calm.deleted) && self.is_counted(key) {
                let detail = format!(
                    "{key} was created {} and deleted {} times, not {} and {}",
                    lives.created, lives.deleted, calm.created, calm.deleted
                );
                return Err(Violation::new("crashes and API faults cause no extra creation or deletion", detail));
            }
        }
        Ok(())
    }

    fn is_counted(&self, key: &Key) -> bool {
        ![kinds::EVENT, kinds::LEASE].contains(&key.kind) && !self.systems.iter().any(|system| (system.uncounted)(key))
    }
}
