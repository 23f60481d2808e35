//! The kernels to compile ahead of a solve and of building multigrid.

use crate::ahead::KernelList;
use crate::primitives::run_length::SATURATING_SUM;

pub(super) const SOLVE: KernelList = KernelList { names: include_str!("solve.txt"), sorts_and_scans_with: None };

pub(super) const MULTIGRID: KernelList =
    KernelList { names: include_str!("multigrid.txt"), sorts_and_scans_with: Some(SATURATING_SUM) };

#[test]
fn every_line_names_a_kernel() {
    assert_eq!([SOLVE.unknown_name(), MULTIGRID.unknown_name()], [None, None]);
}
