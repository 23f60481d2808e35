//! Work that the browser refuses or loses is an error, and never stale data.

use lanework::internals::{Kernel, launch};
use lanework::interop::wgpu31;
use lanework::solve::Cg;
use lanework::sparse::{Csr, Stencil};
use lanework::{Error, Gpu, Result};

use crate::support::{fetch, open, tests};

tests![a_shader_that_only_the_browser_refuses_is_an_error, a_destroyed_device_ends_a_solve];

static SOUND: Kernel = Kernel::with_text(
    "sound",
    "#write x: u32
     fn run(group: u32, lane: u32) { workgroupBarrier(); if lane == 0u { x_set(0u, 2u); } }",
);

/// naga accepts a barrier that only some invocations reach, and Tint doesn't.
static DIVERGENT: Kernel = Kernel::with_text(
    "divergent",
    "#write x: u32
     fn run(group: u32, lane: u32) { if lane == 0u { workgroupBarrier(); x_set(0u, 3u); } }",
);

async fn a_shader_that_only_the_browser_refuses_is_an_error(gpu: &Gpu) -> Result<()> {
    let gpu = open(Gpu::builder().tier(gpu.tier())).await?;
    let (mut x, rec) = (gpu.upload(&[1u32])?, &mut gpu.record());
    launch(rec, SOUND.plain()).write("x", &mut x).workgroups(1)?;
    assert_eq!(fetch(rec, &x).await?, [2]);

    // The read-back is in a submission of its own, which is valid.
    launch(rec, DIVERGENT.plain()).write("x", &mut x).workgroups(1)?;
    rec.flush()?;
    let error = fetch(rec, &x).await.expect_err("the kernel never ran");
    assert!(error.to_string().contains("uniform control flow"), "{error}");

    // The read-back is in the submission that is refused.
    let gpu = open(Gpu::builder().tier(gpu.tier())).await?;
    let (mut x, rec) = (gpu.upload(&[1u32])?, &mut gpu.record());
    assert_eq!(fetch(rec, &x).await?, [1]);
    launch(rec, DIVERGENT.plain()).write("x", &mut x).workgroups(1)?;
    let error = fetch(rec, &x).await.expect_err("the kernel never ran");
    assert!(error.to_string().contains("uniform control flow"), "{error}");
    Ok(())
}

async fn a_destroyed_device_ends_a_solve(gpu: &Gpu) -> Result<()> {
    let gpu = open(Gpu::builder().tier(gpu.tier())).await?;
    let a = Csr::<f32>::new(&gpu, &Stencil::Poisson2d.triplets(4)?)?;
    let (b, mut x) = (gpu.upload(&[1.0; 16])?, gpu.zeros(16)?);
    wgpu31::device(&gpu).0.destroy();
    let outcome = Cg::new(&a).solve_async(&b, &mut x).await;
    assert!(matches!(outcome, Err(Error::DeviceLost { .. })), "{outcome:?}");
    Ok(())
}
