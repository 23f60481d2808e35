//! The method for a small network of mass action, which adds up all rates at every firing.

use super::Cohort;
use crate::gpu::{Kernel, Launch};
use crate::lattice::Model;
use crate::lattice::reaction::RateTerm;
use crate::lattice::tables::integer_rate;
use crate::{AdapterKind, Array, Gpu, Result};

pub(in crate::lattice) static LINEAR: Kernel = Kernel::new("lattice/mixed").workgroup(&super::WORKGROUP);

/// The reactions as the kernel reads them, for one length of step.
pub(super) struct Linear {
    pub(super) step: f64,
    list: Array<[u32; 4]>,
    changes: Array<u32>,
    /// The most loop turns in one turn of the kernel.
    work: usize,
}

impl Linear {
    pub(super) fn new(gpu: &Gpu, model: &Model, step: f64) -> Result<Self> {
        let (mut list, mut changes, mut most_changes) = (Vec::new(), Vec::new(), 0);
        for reaction in &model.reactions {
            for RateTerm { weight, reactants } in reaction.terms() {
                let [mantissa, exponent] = integer_rate(weight * model.frequency(reaction) * step);
                list.push([mantissa, exponent, reactants, changes.len() as u32]);
                changes
                    .extend(reaction.equation.changes.iter().flat_map(|&(species, change)| [species, change as u32]));
            }
            most_changes = most_changes.max(reaction.equation.changes.len());
        }
        list.push([0, 0, 0, changes.len() as u32]);
        let work = 2 * list.len() + most_changes + model.species().len() + 4;
        Ok(Self { step, list: gpu.upload(&list)?, changes: gpu.upload(&changes)?, work })
    }

    /// Gives a launch what is particular to this method. A GPU's launch makes about `budget` loop turns.
    pub(super) fn describe<'a, 'e>(
        &'a self,
        launch: Launch<'a, 'e>,
        cohort: &'a mut Cohort,
        budget: usize,
    ) -> Launch<'a, 'e> {
        let gpu = self.list.gpu();
        // A launch stays within Mesa's budget of loop turns.
        let budget = if gpu.adapter().kind == AdapterKind::Software { 20_000 } else { budget };
        let turns = (budget.min(gpu.most_steps::<u32>()) / self.work).max(1);
        let launch = launch.param("turns", turns as u32).read("reactions", &self.list).read("changes", &self.changes);
        let Cohort { counts, clocks, samples, .. } = cohort;
        launch.write("clocks", clocks).write("counts", counts).write("samples", samples).steps(turns * self.work)
    }
}
