//! Which faults to try, and when.

use std::mem::{Discriminant, discriminant};

use evenkeel_core::prelude::*;
use fastrand::Rng;

use crate::world::{Fault, Moment, World};

/// With up to this many requests in flight, a crash is tried with every subset of them landed.
const ALL_SUBSETS_UP_TO: usize = 3;
const MOST_FAULTS_IN_A_MIX: u64 = 8;

/// Every fault that would make a difference at this moment.
pub(super) fn faults_at(moment: &Moment) -> Vec<Fault> {
    let any = Text::default;
    let refusals =
        |codes: &[u16]| codes.iter().map(|code| Fault::Refuse { code: *code, kind: any() }).collect::<Vec<_>>();
    match moment {
        Moment::Write { key, in_flight } => {
            let subsets =
                if *in_flight <= ALL_SUBSETS_UP_TO { (0..1 << in_flight).collect() } else { vec![0, 1, !1, u64::MAX] };
            let mut faults: Vec<Fault> = subsets.into_iter().map(|landed| Fault::Crash { landed }).collect();
            faults.extend(refusals(&[403, 409, 429, 500]));
            let kind = Text::from(key.kind.name());
            faults.extend([
                Fault::LoseReply { kind: any() },
                Fault::LandLate { seconds: 5, kind: any() },
                Fault::LagWatch { kind: kind.clone(), seconds: 8 },
                Fault::Unserve { kind, code: 503, seconds: 8 },
                Fault::SecondOperator { seconds: 5 },
                Fault::Touch(key.clone()),
                Fault::Delete(key.clone()),
                Fault::Recreate(key.clone()),
                Fault::Hurry,
            ]);
            faults
        }
        Moment::Question => [refusals(&[403, 500]), vec![Fault::Crash { landed: 0 }, Fault::Hurry]].concat(),
        Moment::Watch(kind) => vec![
            Fault::LagWatch { kind: kind.clone(), seconds: 8 },
            Fault::Relist { kind: kind.clone(), seconds: 8 },
            Fault::DropWatch { kind: kind.clone() },
            Fault::Unserve { kind: kind.clone(), code: 404, seconds: 8 },
        ],
        Moment::Actor(actor) => {
            vec![Fault::SlowActor { actor: (*actor).into(), seconds: 20 }, Fault::Crash { landed: u64::MAX }]
        }
        Moment::Decision => vec![
            Fault::Crash { landed: u64::MAX },
            Fault::Pause { seconds: 20 },
            Fault::ClockJump { seconds: 900 },
            Fault::ClockJump { seconds: -120 },
        ],
        Moment::Other => Vec::new(),
    }
}

/// One run's taste in faults. Each run drops some sorts and bunches the rest differently, which reaches states that
/// an even mix never does.
pub(super) struct Mix {
    rng: Rng,
    only_benign: bool,
    /// Whether each sort of fault met so far is in this mix.
    liked: Vec<(Discriminant<Fault>, bool)>,
    /// The steps from which a fault is due, last first.
    due: Vec<u64>,
}

impl Mix {
    pub(super) fn new(seed: u64, story_steps: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let spread = (story_steps >> rng.u32(0..5)).max(1);
        let first = rng.u64(0..=story_steps.saturating_sub(spread));
        let mut due: Vec<u64> = (0..rng.u64(1..=MOST_FAULTS_IN_A_MIX)).map(|_| first + rng.u64(0..spread)).collect();
        due.sort_unstable_by(|a, b| b.cmp(a));
        Self { only_benign: rng.bool(), rng, liked: Vec::new(), due }
    }

    pub(super) fn schedule_seed(&mut self) -> u64 {
        if self.rng.u32(0..4) == 0 { 0 } else { self.rng.u32(1..).into() }
    }

    pub(super) fn is_spent(&self) -> bool {
        self.due.is_empty()
    }

    pub(super) fn draw(&mut self, step: u64, world: &World) -> Option<Fault> {
        self.due.last().filter(|due| **due <= step)?;
        let mut candidates = faults_at(&world.moment());
        candidates.retain(|fault| self.likes(fault));
        let fault = self.rng.choice(candidates)?;
        self.due.pop();
        Some(self.vary(fault, world))
    }

    fn likes(&mut self, fault: &Fault) -> bool {
        let sort = discriminant(fault);
        let liked = self.liked.iter().find(|(known, _)| *known == sort).map(|(_, liked)| *liked).unwrap_or_else(|| {
            let liked = self.rng.u32(0..3) > 0;
            self.liked.push((sort, liked));
            liked
        });
        liked && (fault.is_benign() || !self.only_benign)
    }

    /// Draws afresh the particulars that the catalogue fixes, and sometimes aims at a bystander.
    fn vary(&mut self, mut fault: Fault, world: &World) -> Fault {
        let (seconds, elsewhere) = (1 << self.rng.u32(0..5), self.rng.u32(0..3) == 0);
        match &mut fault {
            Fault::Crash { landed } => *landed = self.rng.u64(..),
            Fault::LandLate { seconds: span, .. }
            | Fault::SecondOperator { seconds: span }
            | Fault::SlowActor { seconds: span, .. } => *span = seconds,
            Fault::LagWatch { kind, seconds: span }
            | Fault::Relist { kind, seconds: span }
            | Fault::Unserve { kind, seconds: span, .. } => {
                *span = seconds;
                let watched: Vec<&Source> = world.engine().into_iter().flat_map(|engine| engine.sources()).collect();
                if let Some(source) = self.rng.choice(watched).filter(|_| elsewhere) {
                    *kind = source.kind.name().into();
                }
            }
            Fault::Touch(key) | Fault::Delete(key) | Fault::Recreate(key) if elsewhere => {
                // Without its namespaces and CRDs no operator can promise anything.
                let objects =
                    world.server().objects().filter(|object| ![kinds::NAMESPACE, kinds::CRD].contains(object.kind()));
                if let Some(object) = self.rng.choice(objects.collect::<Vec<_>>()) {
                    *key = object.key().clone();
                }
            }
            _ => {}
        }
        fault
    }
}
