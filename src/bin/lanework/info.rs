//! `lanework info`: the adapters, and what the other commands would run on.

use indicatif::HumanBytes;
use lanework::{Adapter, Capabilities, CudaStatus, Gpu, Tier};
use serde_json::{Value, json};

use crate::context::Context;
use crate::outcome::{Failure, Outcome, Success};

pub fn run(context: &Context) -> Outcome {
    let adapters = Adapter::list();
    let list_at = |tier| -> Value {
        adapters.iter().enumerate().map(|(index, adapter)| adapter_json(index, adapter, tier)).collect()
    };
    let gpu = context.gpu().map_err(|error| Failure::from(error).with(json!({ "adapters": list_at(Tier::Native) })))?;
    let (tier, offers) = (gpu.tier(), gpu.capabilities());
    let chosen = adapters.iter().position(|adapter| adapter == gpu.adapter());

    let mut lines = Vec::new();
    for (index, adapter) in adapters.iter().enumerate() {
        let (kind, f64, driver) = (adapter.kind, f64_at(&adapter.capabilities, tier), &adapter.driver);
        lines.push(format!("{index}: {adapter}\n   kind: {kind}; f64: {f64}; driver: {driver}"));
    }
    lines.push(format!("\nCommands run on {}, up to the {tier} tier.", gpu.adapter()));
    lines.extend(capability_lines(gpu));

    let cuda = gpu.cuda_status();
    lines.push(
        cuda.as_ref()
            .map_or_else(|reason| format!("   {reason}"), |status| format!("   cuda: {}", cuda_summary(status))),
    );

    let json = json!({
        "adapters": list_at(tier),
        "chosen": {
            "index": chosen,
            "tier": tier.to_string(),
            "f64": f64_at(offers, tier),
            "subgroups": offers.subgroups,
            "cuda": cuda.ok().map(cuda_json),
            "limits": limits_json(offers),
        },
    });
    Ok(Success { summary: lines.join("\n"), json })
}

/// The features and limits in force.
pub fn capability_lines(gpu: &Gpu) -> Vec<String> {
    let offers = gpu.capabilities();
    let mut lines = vec![
        format!("   f64: {}; subgroups: {}", f64_at(offers, gpu.tier()), if offers.subgroups { "yes" } else { "no" }),
        format!("   bindings: {} of {}", offers.storage_bindings, HumanBytes(offers.binding_bytes)),
        format!(
            "   largest workgroup: {} invocations and {}",
            offers.workgroup_invocations,
            HumanBytes(offers.workgroup_memory_bytes.into())
        ),
        format!("   longest submission: {} microseconds of an H200's work", offers.submission_microseconds),
    ];
    lines.extend(offers.memory_bytes.map(|cap| format!("   cap on device memory: {}", HumanBytes(cap))));
    lines
}

pub fn limits_json(offers: &Capabilities) -> Value {
    json!({
        "binding_bytes": offers.binding_bytes,
        "memory_bytes": offers.memory_bytes,
        "storage_bindings": offers.storage_bindings,
        "submission_microseconds": offers.submission_microseconds,
        "workgroup_invocations": offers.workgroup_invocations,
        "workgroup_memory_bytes": offers.workgroup_memory_bytes,
        "workgroups_per_dimension": offers.workgroups_per_dimension,
    })
}

fn cuda_summary(status: &CudaStatus) -> String {
    let (major, minor) = status.compute_capability;
    let arrays = match (status.shares_memory, status.shares_semaphores) {
        (true, true) => "arrays are shared, and the GPU orders the work",
        (true, false) => "arrays are shared, and the host waits to order the work",
        (false, _) => "arrays are copied through the host, so its kernels run only with --tier cuda",
    };
    format!("compute capability {major}.{minor}; {arrays}")
}

fn cuda_json(status: CudaStatus) -> Value {
    let (major, minor) = status.compute_capability;
    json!({
        "compute_capability": format!("{major}.{minor}"),
        "shares_memory": status.shares_memory,
        "shares_semaphores": status.shares_semaphores,
    })
}

fn adapter_json(index: usize, adapter: &Adapter, tier: Tier) -> Value {
    json!({
        "index": index,
        "name": adapter.name,
        "backend": adapter.backend,
        "kind": adapter.kind.to_string(),
        "driver": adapter.driver,
        "f64": f64_at(&adapter.capabilities, tier),
    })
}

pub fn f64_at(offers: &Capabilities, tier: Tier) -> &'static str {
    if offers.native_f64 && tier != Tier::Baseline { "native" } else { "software" }
}
