//! The kernels that suit each bandwidth, when rows are not exchanged.

use super::tuning::{
    LARGE_SWEEP_WORKGROUP, LARGE_TILE, NARROW, NARROW_WORKGROUP, ONE_SIDE, PANEL_WORKGROUP, SEVERAL_SIDES, SMALL_TILE,
    SMALL_WORKGROUP, SWEEP_ROWS, WHOLE_WORKGROUP, WIDE_TILE, WINDOWS,
};
use crate::gpu::shader::Variant;
use crate::gpu::{Kernel, Tunable};
use crate::scalar::SCALARS;
use crate::{Gpu, Scalar};

pub(super) static FACTOR_NARROW: Kernel =
    Kernel::new("banded/factor/narrow").types(&[SCALARS]).tuning(&[&NARROW]).workgroup(&NARROW_WORKGROUP);
pub(super) static SWEEP_NARROW: Kernel =
    Kernel::new("banded/sweep/narrow").types(&[SCALARS]).tuning(&[&NARROW, &SWEEP_ROWS]).workgroup(&NARROW_WORKGROUP);
pub(super) static WIDE_PANEL: Kernel = Kernel::new("banded/factor/wide_panel")
    .types(&[SCALARS])
    .tuning(&[&WIDE_TILE])
    .workgroup(&PANEL_WORKGROUP)
    .indexes_within_bounds();

/// One of the sizes in which a shader is built. Its one choice only names it.
pub(super) struct Build {
    pub(super) kernel: Kernel,
    name: &'static str,
}

impl Build {
    pub(super) fn of<T: Scalar>(&'static self) -> Variant {
        self.kernel.of::<T>().with("size", self.name)
    }
}

macro_rules! build {
    ($path:literal, $name:expr, $tuning:expr, $workgroup:expr) => {{
        let kernel = Kernel::new($path).types(&[SCALARS]).choices(&[("size", &[$name])]);
        Build { kernel: kernel.tuning($tuning).workgroup($workgroup).indexes_within_bounds(), name: $name }
    }};
}

/// The sweeps of factors whose diagonal tiles are inverted.
pub(super) struct Tiles {
    pub(super) columns: &'static Tunable,
    pub(super) workgroup: &'static Tunable,
    pub(super) one_side: Build,
    pub(super) several_sides: Build,
}

macro_rules! tiles {
    ($name:literal, $columns:expr, $workgroup:expr) => {
        Tiles {
            columns: &$columns,
            workgroup: &$workgroup,
            one_side: build!("banded/sweep/tiles", $name, &[&$columns, &ONE_SIDE], &$workgroup),
            several_sides: build!(
                "banded/sweep/tiles",
                concat!($name, "_sides"),
                &[&$columns, &SEVERAL_SIDES],
                &$workgroup
            ),
        }
    };
}

pub(super) static SMALL_TILES: Tiles = tiles!("small", SMALL_TILE, SMALL_WORKGROUP);
pub(super) static LARGE_TILES: Tiles = tiles!("large", LARGE_TILE, LARGE_SWEEP_WORKGROUP);
pub(super) static WIDE_TILES: Tiles = tiles!("wide", WIDE_TILE, WHOLE_WORKGROUP);

/// A window that one workgroup holds, and the factorisation of the bands that fit in it.
pub(super) struct Window {
    pub(super) factor: Build,
    side: &'static Tunable,
    tiles: &'static Tiles,
}

macro_rules! window {
    ($name:literal, $side:expr, $tiles:expr, $columns:expr, $workgroup:expr) => {
        Window {
            factor: build!("banded/factor/medium", $name, &[&$columns, &$side], &$workgroup),
            side: &$side,
            tiles: &$tiles,
        }
    };
}

/// From the narrowest up. Each is named for the widest band that it takes, with the smallest elements.
pub(super) static MEDIUM: [Window; 5] = [
    window!("k16", WINDOWS[0], SMALL_TILES, SMALL_TILE, SMALL_WORKGROUP),
    window!("k32", WINDOWS[1], SMALL_TILES, SMALL_TILE, SMALL_WORKGROUP),
    window!("k48", WINDOWS[2], SMALL_TILES, SMALL_TILE, SMALL_WORKGROUP),
    window!("k80", WINDOWS[3], LARGE_TILES, LARGE_TILE, WHOLE_WORKGROUP),
    window!("k112", WINDOWS[4], LARGE_TILES, LARGE_TILE, WHOLE_WORKGROUP),
];

impl Window {
    /// The widest band that it takes. It also holds a panel.
    pub(super) fn widest<T: Scalar>(&self, gpu: &Gpu) -> usize {
        (gpu.tuned_for::<T>(self.side) - 1) * gpu.tuned_for::<T>(self.tiles.columns)
    }
}

/// The kernels that suit a bandwidth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Width {
    Narrow,
    /// With its place in [`MEDIUM`].
    Medium(usize),
    Wide,
}

impl Width {
    /// Each from the narrowest up, with the widest band that it takes and the columns in its panel.
    pub(super) fn all<T: Scalar>(gpu: &Gpu) -> Vec<(Self, usize, usize)> {
        let medium = MEDIUM.iter().enumerate().map(|(index, window)| (Self::Medium(index), window.widest::<T>(gpu)));
        let all =
            [(Self::Narrow, gpu.tuned_for::<T>(&NARROW))].into_iter().chain(medium).chain([(Self::Wide, usize::MAX)]);
        all.map(|(width, widest)| (width, widest, width.tile::<T>(gpu))).collect()
    }

    pub(super) fn tiles(self) -> Option<&'static Tiles> {
        match self {
            Self::Narrow => None,
            Self::Medium(index) => Some(MEDIUM[index].tiles),
            Self::Wide => Some(&WIDE_TILES),
        }
    }

    /// The columns in a panel.
    pub(super) fn tile<T: Scalar>(self, gpu: &Gpu) -> usize {
        self.tiles().map_or(1, |tiles| gpu.tuned_for::<T>(tiles.columns))
    }
}
