use lanework::Error;
use lanework::internals::{Kernel, launch};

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
