//! Playing a scenario, one world step at a time.

use std::collections::BTreeMap;

use evenkeel_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Deed, Outcome, Problem, Scenario, ScenarioError, Step};
use crate::check::Violation;
use crate::world::{Fault, Happening, World};

/// When every scenario starts: 2027-01-01, midnight UTC.
pub(crate) const START: Time = Time::from_timestamp(1_798_761_600, 0).expect("a valid time");
/// Longer than any controller's deadline, even one that a restart has reset.
const PATIENCE: Duration = Duration::minutes(25);
/// Longer than any controller's period of retrying.
const SILENCE: Duration = Duration::minutes(16);

/// Everything that was left open in a run. The same choices give the same run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choices {
    /// Varies the delays; with 0 they are all the same.
    pub seed: u64,
    /// Each fault, after the number of world steps that come before it. In order.
    pub faults: Vec<(u64, Fault)>,
}

/// How hard a run looks at its ending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rigour {
    /// It ends when the cluster rests after the last step, and the end is not judged: a dump need not be complete.
    Open,
    /// It ends when the cluster rests after the last step.
    AsWritten,
    /// Expectations may be met late. After the last step every deadline runs out, and then a freshly started operator
    /// has to stay silent.
    Thorough,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// Taking the scenario's steps.
    Steps,
    /// Letting every deadline run out.
    Tail,
    /// Watching for writes after a restart; the operator had made this many changes before it.
    Silence(u64),
    Done,
}

/// A run in progress. Cloning it forks the run.
#[derive(Clone)]
pub struct Play<'a> {
    scenario: &'a Scenario,
    rigour: Rigour,
    world: World,
    /// The faults yet to strike, last first.
    faults: Vec<(u64, Fault)>,
    stage: Stage,
    next_step: usize,
    steps_taken: u64,
    /// When the last scenario step was taken, and until when time has to pass before the next.
    pause: (Time, Time),
    /// When to give up on expectations that are not met yet.
    hopeless_at: Option<Time>,
    /// How many world steps there have been since the cluster last rested.
    restless_for: usize,
    /// Whether a fault has changed the story, so that its expectations no longer apply.
    derailed: bool,
    problem: Option<Problem>,
}

impl<'a> Play<'a> {
    /// Prepares the cluster and starts the operator.
    pub fn new(scenario: &'a Scenario, choices: &Choices, rigour: Rigour) -> Self {
        Self::in_world(
            World::new(&scenario.systems, scenario.facts.clone(), START, choices.seed),
            scenario,
            choices,
            rigour,
        )
    }

    /// Like [`new`](Self::new), in a world that already holds objects.
    pub fn in_world(world: World, scenario: &'a Scenario, choices: &Choices, rigour: Rigour) -> Self {
        let (now, faults) = (world.now(), choices.faults.iter().rev().cloned().collect());
        let mut play = Self {
            scenario,
            rigour,
            world,
            faults,
            stage: Stage::Steps,
            next_step: 0,
            steps_taken: 0,
            pause: (now, now),
            hopeless_at: None,
            restless_for: 0,
            derailed: false,
            problem: None,
        };
        play.world.set_replicas(scenario.replicas);
        scenario.preparation.iter().for_each(|step| play.take(step));
        play.world.timeline_mut().entries.clear();
        if !scenario
            .preparation
            .iter()
            .any(|step| matches!(&step.deed, Deed::SetRunning(name, false) if name == "operator"))
        {
            play.world.note(
                "user",
                Happening::Step(match scenario.facts.release.as_str() {
                    "" => "start the operator".into(),
                    release => format!("start the operator as release {release}"),
                }),
                "",
            );
            play.world.restart_operator(|_| {});
        }
        play
    }

    /// The cluster at present.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// How many world steps have been taken.
    pub fn steps_taken(&self) -> u64 {
        self.steps_taken
    }

    /// Whether the scenario's own steps are still being played. Faults strike only then.
    pub fn is_in_story(&self) -> bool {
        self.stage == Stage::Steps
    }

    /// Adds a fault that strikes before the next world step.
    pub fn inject(&mut self, fault: Fault) {
        self.faults.push((self.steps_taken, fault));
    }

    /// Plays to the end.
    pub fn finish(mut self) -> Outcome {
        while self.advance() {}
        Outcome { world: self.world, problem: self.problem }
    }

    /// Takes one world step, or one scenario step if the cluster is at rest. False once the run is over.
    pub fn advance(&mut self) -> bool {
        while let Some((_, fault)) =
            self.faults.pop_if(|(step, _)| *step <= self.steps_taken && self.stage == Stage::Steps)
        {
            self.strike(&fault);
        }
        let (since, until) = self.pause;
        if self.stage == Stage::Done {
            return false;
        } else if self.world.is_busy(since) {
            self.world.step(self.world.now() + PATIENCE);
            self.restless_for += 1;
        } else {
            self.restless_for = 0;
            if !(self.world.now() < until && self.world.step(until)) {
                self.proceed();
            }
        }
        self.steps_taken += 1;
        if let Some(violation) = self.world.violation() {
            self.fail(Problem::Violation(violation.clone()));
        } else if self.restless_for.is_multiple_of(1024)
            && self.restless_for > 10_000 + 200 * self.world.server().size()
        {
            match self.world.has_rival_operator() {
                // Two leaders with different views undo each other's writes. Rest is owed once one of them has gone.
                true => self.restless_for = 0,
                false => self.fail(Problem::Restless(most_written(&self.world))),
            }
        }
        self.stage != Stage::Done
    }

    fn strike(&mut self, fault: &Fault) {
        self.derailed |= !fault.is_benign();
        self.hopeless_at = None;
        self.world.strike(fault);
        if *fault == Fault::Hurry {
            let skipped = self.scenario.steps[self.next_step..]
                .iter()
                .take_while(|step| matches!(step.deed, Deed::Expect(_) | Deed::Wait(_)));
            self.next_step += skipped.count();
            if self.next_step < self.scenario.steps.len() {
                self.proceed();
            }
        }
    }

    fn fail(&mut self, problem: Problem) {
        self.problem.get_or_insert(problem);
        self.stage = Stage::Done;
    }

    fn pass(&mut self, span: Duration) {
        self.pause = (self.world.now(), self.world.now() + span);
    }

    /// Moves on, now that the cluster is at rest.
    fn proceed(&mut self) {
        let (changes, last_changed) = self.world.operator_changes().clone();
        match (self.stage, self.scenario.steps.get(self.next_step)) {
            (Stage::Steps, Some(step)) => {
                self.next_step += 1;
                self.pass(Duration::zero());
                self.take(step);
                let mut ahead = self.scenario.steps[self.next_step..].iter().map(|step| &step.deed).peekable();
                let is_followed_at_once = match (&step.deed, ahead.peek()) {
                    (Deed::Wait(_), _) | (_, None | Some(Deed::Expect(_))) => false,
                    // A fault is there to meet the next step.
                    (Deed::Fault(_), _) => true,
                    _ => ahead
                        .take_while(|it| matches!(it, Deed::Fault(_)))
                        .any(|it| matches!(it, Deed::Fault(Fault::Hurry))),
                };
                if is_followed_at_once && self.stage == Stage::Steps {
                    self.proceed();
                }
            }
            (Stage::Steps, None) if self.rigour == Rigour::Thorough => {
                self.world.heal();
                self.stage = Stage::Tail;
                let blind_for = self.scenario.systems.iter().map(|system| system.blind_for).max();
                self.pass(PATIENCE + blind_for.unwrap_or_default());
            }
            (Stage::Tail, _) => {
                self.check_at_rest();
                if self.problem.is_none() && self.world.engine().is_some() {
                    self.world.note(
                        "user",
                        Happening::Step("restart the operator, which should find nothing to do".into()),
                        "",
                    );
                    self.world.restart_operator(|_| {});
                    self.stage = Stage::Silence(changes);
                    self.pass(SILENCE);
                }
            }
            (Stage::Silence(before), _) if changes != before => {
                self.fail(Problem::Violation(Violation::new(
                    "a settled cluster gets no write",
                    last_changed.map_or_default(|key| key.to_string()),
                )));
            }
            _ if self.rigour == Rigour::Open => self.stage = Stage::Done,
            _ => self.check_at_rest(),
        }
    }

    fn check_at_rest(&mut self) {
        self.stage = Stage::Done;
        if let Err(violation) = self.world.check_at_rest(self.rigour == Rigour::Thorough) {
            self.fail(Problem::Violation(violation));
        }
    }

    fn take(&mut self, step: &Step) {
        let now = self.world.now();
        if !matches!(step.deed, Deed::Expect(_) | Deed::Fault(_)) {
            self.world.note("user", Happening::Step(step.deed.to_string()), "");
        }
        match &step.deed {
            Deed::Edit(edits) => {
                let result = self.world.act_as("user", |stage| edits.iter().try_for_each(|edit| edit.make(stage)));
                if let (Err(cause), false) = (result, self.derailed) {
                    self.fail(Problem::Mistake(ScenarioError { line: step.line, cause }));
                }
            }
            Deed::Restart(restart) => self.world.restart_operator(|facts| restart.apply(facts)),
            Deed::Wait(span) => self.pass(*span),
            Deed::SetBroken(name, broken) => self.world.cast_mut().set_broken(name, *broken, now),
            Deed::SetRunning(name, true) if name == "operator" => self.world.restart_operator(|_| {}),
            Deed::SetRunning(name, false) if name == "operator" => self.world.stop_operator(),
            Deed::SetRunning(name, running) => self.world.cast_mut().set_running(name, *running, now),
            Deed::Fault(fault) => self.world.strike(fault),
            Deed::Expect(_) if self.derailed => {}
            Deed::Expect(expectations) => self.expect(step, expectations),
        }
    }

    fn expect(&mut self, step: &Step, expectations: &[super::Expectation]) {
        let unmet: Vec<ScenarioError> = self.world.act_as("user", |stage| {
            let unmet = |claim: &super::Expectation| {
                claim.check(stage).err().map(|cause| ScenarioError { line: claim.line, cause })
            };
            expectations.iter().filter_map(unmet).collect()
        });
        let now = self.world.now();
        if unmet.is_empty() {
            self.hopeless_at = None;
            self.world.note("user", Happening::Step(format!("line {}: as expected", step.line)), "");
        } else if self.rigour == Rigour::Thorough && now < *self.hopeless_at.get_or_insert(now + PATIENCE) {
            // A restart resets the operator's timers, so what is expected may only be late.
            self.world.heal();
            self.next_step -= 1;
            self.pass(Duration::seconds(30));
        } else {
            self.fail(Problem::Unmet(unmet));
        }
    }
}

/// The objects in the loop that keeps a cluster from resting.
fn most_written(world: &World) -> Vec<Key> {
    let mut counts = BTreeMap::<&Key, usize>::new();
    world
        .timeline()
        .changes()
        .rev()
        .take(1000)
        .for_each(|(_, change)| *counts.entry(change.object().key()).or_default() += 1);
    let most = counts.values().copied().max().unwrap_or_default();
    counts.into_iter().filter(|(_, count)| 2 * count >= most).map(|(key, _)| key.clone()).take(10).collect()
}
