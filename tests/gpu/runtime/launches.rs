use lanework::internals::{Kernel, Work, launch, loads};
use lanework::{Error, Gpu, Limit};

use crate::support::{assert_same, gpu, open};

static COUNT_VISITS: Kernel = Kernel::with_text(
    "count_visits",
    "#atomic visits: u32
     fn run(group: u32, lane: u32) { if lane == 0u { atomicAdd(&visits_data[visits_index(group)], 1u); } }",
);

#[test]
fn a_folded_grid_runs_each_workgroup_once() {
    let narrow = open(Gpu::builder().limit(Limit::WorkgroupsPerDimension, 4));
    for (gpu, groups) in (0..=64).map(|groups| (&narrow, groups)).chain([(gpu(), 65_537)]) {
        let mut visits = gpu.zeros::<u32>(groups + 20).unwrap();
        let mut rec = gpu.record();
        launch(&mut rec, COUNT_VISITS.plain()).write("visits", &mut visits).workgroups(groups).unwrap();
        rec.submit().unwrap();
        assert_same(&visits.to_vec().unwrap(), &[vec![1; groups], vec![0; 20]].concat(), groups);
    }
    let error = narrow.record().fill(&mut narrow.zeros(65 * 1024).unwrap(), 1u32).unwrap_err();
    insta::assert_snapshot!(error, @"workgroups in a dispatch: 65 is past the limit of 64");
}

#[test]
fn an_indirect_launch_covers_a_count_made_on_the_device() {
    let gpu = open(Gpu::builder().limit(Limit::WorkgroupsPerDimension, 4));
    for (items, groups) in [(0, 0), (1, 1), (10, 1), (11, 2), (55, 6), (333, 34), (u32::MAX, 50)] {
        let (mut count, mut visits) = (gpu.zeros::<u32>(1).unwrap(), gpu.zeros::<u32>(64).unwrap());
        let mut rec = gpu.record();
        rec.fill(&mut count, items).unwrap();
        launch(&mut rec, COUNT_VISITS.plain()).write("visits", &mut visits).indirect(count.view(), 10, 50).unwrap();
        rec.submit().unwrap();
        let visits = visits.to_vec().unwrap();
        let ran = visits.iter().take_while(|&&count| count == 1).count();
        assert!(visits[ran..].iter().all(|&count| count == 0), "{visits:?}");
        // Folding rounds the count up to whole rows and layers.
        assert!(ran >= groups && ran <= (2 * groups).min(50), "{items} items ran {ran} workgroups");
    }
}

#[test]
fn a_sliced_launch_runs_each_workgroup_once() {
    let gpu = open(Gpu::builder().limit(Limit::WorkgroupsPerDimension, 4).limit(Limit::SubmissionMicroseconds, 1000));
    for (milliseconds, counted) in [2, 5, 13, 70].into_iter().flat_map(|time| [(time, None), (time, Some(37))]) {
        let (count, mut visits) = (gpu.upload(&[counted.unwrap_or(0)]).unwrap(), gpu.zeros::<u32>(64).unwrap());
        let mut rec = gpu.record();
        let work = Work::BYTE * 1_000_000_000 * milliseconds;
        let launch = launch(&mut rec, COUNT_VISITS.plain()).write("visits", &mut visits).work(work);
        if counted.is_some() { launch.indirect(count.view(), 1, 61) } else { launch.workgroups(61) }.unwrap();
        assert!(loads(&gpu, || rec.submit().unwrap()).len() > milliseconds.min(60));
        let visits = visits.to_vec().unwrap();
        let ran = visits.iter().take_while(|&&count| count == 1).count();
        assert!(visits[ran..].iter().all(|&count| count == 0), "{visits:?}");
        // Folding rounds a count up to whole rows.
        assert!(if counted.is_some() { (37..41).contains(&ran) } else { ran == 61 }, "{milliseconds} ms ran {ran}");
    }
}

#[test]
fn every_launch_of_a_long_recording_has_its_own_parameters() {
    let mut array = gpu().zeros::<u32>(700).unwrap();
    let mut rec = gpu().record();
    for index in 0..700 {
        rec.fill(array.slice_mut(index..=index).unwrap(), index as u32).unwrap();
        if index == 600 {
            rec.wait().unwrap();
        }
    }
    rec.submit().unwrap();
    assert_same(&array.to_vec().unwrap(), &(0..700).collect::<Vec<_>>(), "filled one by one");
}

#[test]
fn arguments_that_do_not_match_the_shader_are_named() {
    static SHIFT: Kernel =
        Kernel::with_text("shift", "#param by: u32\n#write x: u32\nfn run(group: u32, lane: u32) {}");
    let (mut words, mut floats) = (gpu().zeros::<u32>(1).unwrap(), gpu().zeros::<f32>(1).unwrap());
    let rec = &mut gpu().record();
    let shift = SHIFT.plain();
    let errors = [
        launch(rec, shift).write("x", &mut words).workgroups(1),
        launch(rec, shift).param("by", 1u32).workgroups(1),
        launch(rec, shift).param("bye", 1u32).workgroups(1),
        launch(rec, shift).param("by", 1f32).workgroups(1),
        launch(rec, shift).read("x", &words).workgroups(1),
        launch(rec, shift).write("x", &mut floats).workgroups(1),
    ]
    .map(Result::unwrap_err);
    assert!(errors.iter().all(|error| matches!(error, Error::Shader { .. })));
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"), @r"
    shift: `by` was not given
    shift: `x` was not given
    shift: `bye` is not one of its parameters
    shift: `by` is declared as u32, but was given f32
    shift: `x` is not an array that it reads
    shift: `x` is declared as u32, but was given f32
    ");
}
