use lanework::Error;
use lanework::internals::{Kernel, Program, Target, Tunable, launch};

use crate::support::{assert_same, gpu};

static COUNT_LANES: Kernel = Kernel::with_text(
    "count_lanes",
    "#use lib/subgroup
     #write widths: u32
     fn run(group: u32, lane: u32) { widths_set(lane, subgroupAdd(1u)); }",
);

/// `LANEWORK_SUBGROUP_WIDTH` names the width that the driver was told to use.
#[test]
fn subgroups_of_the_expected_width_cover_a_workgroup_or_are_refused() {
    let expected = std::env::var("LANEWORK_SUBGROUP_WIDTH").ok().map(|width| width.parse::<u32>().unwrap());
    let mut widths = gpu().zeros::<u32>(Kernel::WORKGROUP).unwrap();
    let mut rec = gpu().record();
    let launched = launch(&mut rec, COUNT_LANES.plain()).write("widths", &mut widths).workgroups(1);
    if !gpu().capabilities().subgroups && expected.is_none() {
        assert!(matches!(launched, Err(Error::Shader { .. })), "{launched:?}");
        return;
    }
    launched.and_then(|()| rec.submit()).unwrap();
    let widths = widths.to_vec().unwrap();
    let width = expected.unwrap_or(widths[0]);
    assert!(width.is_power_of_two() && (4..=128).contains(&width), "{width}");
    assert_same(&widths, &[width; Kernel::WORKGROUP], "the width that each lane saw");
}

/// In a workgroup that is narrower than a subgroup, the subgroup's last lane doesn't exist.
#[test]
fn a_workgroup_under_128_never_gets_a_subgroup_fragment() {
    static SIZE: Tunable = Tunable::new("SIZE", 0, 0);
    const CHOOSING: &str = "#use lib/counting\nfn run(group: u32, lane: u32) {}";
    const INSISTING: &str = "#use lib/subgroup\nfn run(group: u32, lane: u32) {}";
    static KERNELS: [Kernel; 2] = [
        Kernel::with_text("choosing", CHOOSING).workgroup(&SIZE),
        Kernel::with_text("insisting", INSISTING).workgroup(&SIZE),
    ];
    for (size, fits) in [(32, false), (64, false), (128, true), (192, false), (384, true)] {
        let target = Target { subgroups: true, overrides: vec![("SIZE".into(), size)], ..Target::default() };
        let [choosing, insisting] = KERNELS.each_ref().map(|kernel| Program::new(&kernel.plain(), &target));
        assert_eq!((choosing.unwrap().files.contains("lib/subgroup"), insisting.is_ok()), (fits, fits), "{size}");
    }
}
