//! The kernels to compile ahead of packing and of unpacking.

use super::unpack::COMPOSE_STATES;
use crate::ahead::KernelList;

pub(super) const COMPRESS: KernelList = KernelList { names: include_str!("compress.txt"), sorts_and_scans_with: None };

pub(super) const DECOMPRESS: KernelList =
    KernelList { names: include_str!("decompress.txt"), sorts_and_scans_with: Some(COMPOSE_STATES) };

#[test]
fn every_line_names_a_kernel() {
    assert_eq!([COMPRESS.unknown_name(), DECOMPRESS.unknown_name()], [None, None]);
}
