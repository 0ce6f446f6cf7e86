//! Cutting a failing run down to the faults that matter.

use std::mem::discriminant;

use super::{Explorer, Finding};
use crate::scenario::Choices;

/// How far a later fault is moved in search of its old moment, once an earlier one is gone.
const SHIFTS: [i64; 13] = [0, -1, 1, -2, 2, -3, 3, -5, 5, -8, 8, -13, 13];

impl Explorer<'_> {
    pub(super) fn shrink(&self, mut finding: Finding) -> Finding {
        loop {
            let still_fails = |choices: Choices| {
                let violation =
                    self.replay(&choices).1.err().filter(|violation| violation.rule == finding.violation.rule)?;
                Some(Finding { violation, choices })
            };
            let mut candidates = simplifications(&finding.choices).chain(self.lone_faults_like(&finding.choices));
            let Some(simpler) = candidates.find_map(still_fails) else { return finding };
            finding = simpler;
        }
    }

    /// A fault may be there only to move another to the right step, so each sort is also tried alone at every step.
    fn lone_faults_like(&self, choices: &Choices) -> impl Iterator<Item = Choices> + use<'_> {
        let sorts: Vec<_> = choices.faults.iter().map(|(_, fault)| discriminant(fault)).collect();
        let alike =
            self.single_faults.iter().filter(move |(_, fault)| sorts.len() > 1 && sorts.contains(&discriminant(fault)));
        alike.map(|single| Choices { seed: 0, faults: vec![single.clone()] })
    }
}

/// Each has fewer faults, or even delays.
fn simplifications(choices: &Choices) -> impl Iterator<Item = Choices> + use<> {
    let even = (choices.seed != 0).then(|| Choices { seed: 0, ..choices.clone() });
    let choices = choices.clone();
    let count = choices.faults.len();
    let removals = SHIFTS.into_iter().flat_map(move |shift| (0..count).rev().map(move |removed| (removed, shift)));
    let shorter =
        removals.filter(move |(removed, shift)| *shift == 0 || removed + 1 < count).map(move |(removed, shift)| {
            let mut shorter = choices.clone();
            shorter.faults.remove(removed);
            shorter.faults[removed..].iter_mut().for_each(|(step, _)| *step = step.saturating_add_signed(shift));
            shorter.faults.sort_by_key(|(step, _)| *step);
            shorter
        });
    even.into_iter().chain(shorter)
}
