//! The method for any network, which keeps its rates in a tree of sums and has a kernel made for the model.

use super::Cohort;
use super::memory::Layout;
use super::network::{Network, rate_terms};
use crate::gpu::shader::Text;
use crate::gpu::{Kernel, Launch};
use crate::lattice::Model;
use crate::lattice::law::wgsl;
use crate::{AdapterKind, Array, Gpu, Recorder, Result};

pub(in crate::lattice) static TREE: Kernel = Kernel::new("lattice/kinetics")
    .choices(&[("eventful", &["false", "true"])])
    .workgroup(&super::WORKGROUP)
    .generated(wgsl::longest_sample);

/// The `vec4u`s of a replicate's clock.
pub(super) const CLOCK_PARTS: usize = 5;

/// A turn of the kernel's loops may do an operation on doubles for each of several branches that a subgroup takes.
const STEPS_IN_TURN: usize = 4;

/// Mesa counts the turns of up to 16 invocations together, and they need not make the same ones.
const MOST_TURNS_IN_SOFTWARE: usize = 3500;

pub(super) struct Tree {
    network: Network,
    tables: Array<u32>,
    layout: Layout,
    nodes: usize,
}

/// The inner nodes of a model's tree.
pub(super) fn nodes(model: &Model) -> usize {
    rate_terms(model).count().saturating_sub(1).div_ceil(3).max(1)
}

impl Tree {
    pub(super) fn new(gpu: &Gpu, model: &Model) -> Result<Self> {
        let mut network = Network::of(model, gpu.capabilities().short_code)?;
        let tables = gpu.upload(&std::mem::take(&mut network.words))?;
        Ok(Self { network, tables, layout: Layout::of(&model.kinetics), nodes: nodes(model) })
    }

    pub(super) fn launch<'a, 'e>(&'a self, rec: &'a mut Recorder<'e>) -> Launch<'a, 'e> {
        let variant = TREE.plain().with("eventful", if self.network.is_eventful { "true" } else { "false" });
        rec.launch_with(variant, Text::Generated(&self.network.text))
    }

    /// Gives a launch what is particular to this method. A GPU's launch makes about `budget` loop turns.
    pub(super) fn describe<'a, 'e>(
        &'a self,
        launch: Launch<'a, 'e>,
        cohort: &'a mut Cohort,
        budget: usize,
    ) -> Launch<'a, 'e> {
        let (gpu, Self { network, layout, .. }) = (self.tables.gpu(), self);
        let budget = if gpu.adapter().kind == AdapterKind::Software { MOST_TURNS_IN_SOFTWARE } else { budget };
        // The last task of a launch may overrun its fuel.
        let fuel = budget.min((gpu.most_steps::<u32>() / STEPS_IN_TURN).saturating_sub(network.longest)).max(1);
        let Cohort { replicates, counts, clocks, samples, sums, memory } = cohort;
        launch
            .param("fuel", fuel as u32)
            .param("replicates", replicates.len() as u32)
            .param("nodes", self.nodes as u32)
            .param("reactions", network.reactions)
            .param("events", network.events)
            .param("agendas", network.agendas)
            .param("triggers", layout.triggers as u32)
            .param("queue", layout.queue as u32)
            .param("entry_words", layout.entry_words as u32)
            .param("entries", layout.entries as u32)
            .read("tables", &self.tables)
            .write("clocks", clocks)
            .write("counts", counts)
            .write("samples", samples)
            .write("sums", sums)
            .write("memory", memory)
            .steps((fuel + network.longest) * STEPS_IN_TURN)
    }
}
