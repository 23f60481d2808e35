//! A step of CUDA work in a recorder.
//!
//! Recording a step ends the recorder's encoder and begins another. At submission the step runs between the two, with
//! no other submission among them, so scratch outlives it. An array that CUDA cannot reach is copied at the end of the
//! first encoder and the start of the second: to the workspace or, if that cannot be shared either, to the host.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};

use wgpu::BufferUsages as Usage;

use super::{Command, Cuda};
use crate::gpu::{ARRAY_USAGE, Allocation, Device, lock};
use crate::{Gpu, Recorder, Result, View};

/// Every copy of an array, and the workspace after them, starts on a multiple of this.
const ALIGNMENT: u64 = 256;

/// An array that a step uses.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub(super) words: View<'a, u32>,
    pub(super) is_written: bool,
}

impl<'a> Operand<'a> {
    pub(super) fn read(words: View<'a, u32>) -> Self {
        Self { words, is_written: false }
    }

    pub(super) fn written(words: View<'a, u32>) -> Self {
        Self { words, is_written: true }
    }
}

#[derive(Clone, Copy)]
enum Place {
    Address(u64),
    /// In the memory that holds the copies and the workspace.
    Offset(u64),
}

/// An operand that CUDA cannot reach where it is. Places are in bytes.
struct CopiedOperand<'a> {
    buffer: &'a wgpu::Buffer,
    start: u64,
    /// Where its copy is, among the copies.
    offset: u64,
    bytes: u64,
    is_written: bool,
}

enum Memory {
    Shared { address: u64 },
    Host { outward: Allocation, back: Allocation, bytes: u64 },
}

/// Makes a step's commands from the addresses of its operands and then of its workspace.
type Commands = Box<dyn Fn(&[u64]) -> Vec<Command> + Send + Sync>;

pub(crate) struct Step {
    places: Vec<Place>,
    memory: Memory,
    commands: Commands,
}

impl Cuda {
    fn workspace(&self, gpu: &Gpu, bytes: u64) -> Result<Arc<Allocation>> {
        let kept = lock(&self.workspace).take().filter(|kept| kept.buffer.size() >= bytes);
        let workspace = match kept {
            Some(kept) => kept,
            None => gpu.allocate(bytes.max(self.smallest_shared()), ARRAY_USAGE)?.into(),
        };
        Ok(lock(&self.workspace).insert(workspace).clone())
    }

    pub(super) fn record(
        &self,
        rec: &mut Recorder<'_>,
        operands: &[Operand<'_>],
        workspace_bytes: u64,
        commands: impl Fn(&[u64]) -> Vec<Command> + Send + Sync + 'static,
    ) -> Result<()> {
        let (gpu, mut copied_bytes) = (rec.gpu().clone(), 0);
        let (mut places, mut copies, mut in_use) = (Vec::new(), Vec::new(), Vec::new());
        for operand in operands {
            let region = operand.words.region();
            rec.claim(&region);
            if let Some(address) = self.driver.address(region.buffer) {
                places.push(Place::Address(address + region.bytes.start));
                in_use.push(region.buffer);
            } else {
                let bytes = region.bytes.end - region.bytes.start;
                places.push(Place::Offset(copied_bytes));
                copies.push(CopiedOperand {
                    buffer: region.buffer,
                    start: region.bytes.start,
                    offset: copied_bytes,
                    bytes,
                    is_written: operand.is_written,
                });
                copied_bytes += bytes.next_multiple_of(ALIGNMENT);
            }
        }
        places.push(Place::Offset(copied_bytes));
        let bytes = copied_bytes + workspace_bytes;

        let workspace = self.driver.status()?.shares_memory.then(|| self.workspace(&gpu, bytes)).transpose()?;
        let shared = workspace.as_ref().and_then(|it| Some((&it.buffer, self.driver.address(&it.buffer)?)));
        in_use.extend(shared.map(|(buffer, _)| buffer));
        let (outward, back, memory) = match shared {
            Some((buffer, address)) => (buffer.clone(), buffer.clone(), Memory::Shared { address }),
            None => {
                let outward = gpu.allocate(copied_bytes.max(ALIGNMENT), Usage::MAP_READ | Usage::COPY_DST)?;
                let back = gpu.allocate(copied_bytes.max(ALIGNMENT), Usage::MAP_WRITE | Usage::COPY_SRC)?;
                (outward.buffer.clone(), back.buffer.clone(), Memory::Host { outward, back, bytes })
            }
        };

        for copy in &copies {
            rec.encoder().copy_buffer_to_buffer(copy.buffer, copy.start, &outward, copy.offset, copy.bytes);
        }
        rec.push_step(Step { places, memory, commands: Box::new(commands) });
        // wgpu cannot see CUDA's use of a buffer. Naming it here keeps it alive until that is over.
        let used = |buffer| wgpu::BufferTransition { buffer, state: wgpu::BufferUses::STORAGE_READ_WRITE };
        rec.encoder().transition_resources(in_use.into_iter().map(used), std::iter::empty());
        for copy in copies.iter().filter(|copy| copy.is_written) {
            rec.encoder().copy_buffer_to_buffer(&back, copy.offset, copy.buffer, copy.start, copy.bytes);
        }
        Ok(())
    }

    /// Runs a step after the work submitted so far, and before any that follows. The caller has the queue to itself.
    pub(crate) fn run(&self, device: &Device, step: &Step) -> Result<()> {
        self.handovers.fetch_add(1, Relaxed);
        let commands = |base: u64| {
            let address = |place: &Place| match *place {
                Place::Address(address) => address,
                Place::Offset(offset) => base + offset,
            };
            (step.commands)(&step.places.iter().map(address).collect::<Vec<_>>())
        };
        match &step.memory {
            Memory::Shared { address } => self.driver.run(device, &commands(*address)),
            Memory::Host { outward, back, bytes } => {
                let mut copies = read_mapped(device, &outward.buffer)?;
                self.driver.run_on_copy(&mut copies, *bytes, commands)?;
                let mapped = back.buffer.get_mapped_range_mut(..);
                mapped.map_err(|error| device.failure(error.to_string()))?.copy_from_slice(&copies);
                back.buffer.unmap();
                Ok(())
            }
        }
    }
}

fn read_mapped(device: &Device, buffer: &wgpu::Buffer) -> Result<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    buffer.map_async(wgpu::MapMode::Read, .., move |_| sender.send(()).unwrap_or_default());
    device.wait(None)?;
    // Another thread's poll may still be running the callback. If mapping failed, so does what follows.
    receiver.recv().unwrap_or_default();
    Ok(buffer.get_mapped_range(..).map_err(|error| device.failure(error.to_string()))?.to_vec())
}
