//! The kernels that suit each bandwidth, when rows are not exchanged.
//!
//! | Bandwidth | Factorisation | Sweep |
//! |---|---|---|
//! | Narrow, to 8 | An invocation for each partition, with its storage interleaved with its neighbours' | An invocation for each partition and right-hand side |
//! | Medium, to 112 | A workgroup for each partition, in panels of 8 or 16 columns | A workgroup for each partition and up to 8 right-hand sides |
//! | Wide | Two launches for each panel of 32 columns, the second over the whole GPU | The same, with larger workgroups |
//!
//! The window is the part of the band that the current columns update. Narrow and medium kernels keep it in registers.
//! A panel's pivot block is its square on the diagonal. Medium and wide kernels store that inverted, so that a sweep
//! needs only products.
//!
//! The bandwidths and panels are smaller for `Complex<f64>`, for software `f64` and on DX12, and a wide panel has 16
//! columns in the baseline tier. The systems at SPIKE's interfaces use the same kernels, as bands that are full.

use super::tuning::{
    LARGE_PANEL_COLUMNS, LARGE_SWEEP_WORKGROUP, NARROW, NARROW_WORKGROUP, ONE_SIDE, PANEL_WORKGROUP, SEVERAL_SIDES,
    SMALL_PANEL_COLUMNS, SMALL_WORKGROUP, SWEEP_ROWS, WHOLE_WORKGROUP, WIDE_PANEL_COLUMNS, WINDOWS,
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
    .tuning(&[&WIDE_PANEL_COLUMNS])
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

/// The sweeps of factors whose pivot blocks are inverted.
pub(super) struct PanelSweeps {
    pub(super) columns: &'static Tunable,
    pub(super) workgroup: &'static Tunable,
    pub(super) one_side: Build,
    pub(super) several_sides: Build,
}

macro_rules! sweeps {
    ($name:literal, $columns:expr, $workgroup:expr) => {
        PanelSweeps {
            columns: &$columns,
            workgroup: &$workgroup,
            one_side: build!("banded/sweep/panels", $name, &[&$columns, &ONE_SIDE], &$workgroup),
            several_sides: build!(
                "banded/sweep/panels",
                concat!($name, "_sides"),
                &[&$columns, &SEVERAL_SIDES],
                &$workgroup
            ),
        }
    };
}

pub(super) static SMALL_SWEEPS: PanelSweeps = sweeps!("small", SMALL_PANEL_COLUMNS, SMALL_WORKGROUP);
pub(super) static LARGE_SWEEPS: PanelSweeps = sweeps!("large", LARGE_PANEL_COLUMNS, LARGE_SWEEP_WORKGROUP);
pub(super) static WIDE_SWEEPS: PanelSweeps = sweeps!("wide", WIDE_PANEL_COLUMNS, WHOLE_WORKGROUP);

/// A window that one workgroup holds, and the factorisation of the bands that fit in it.
pub(super) struct Window {
    pub(super) factor: Build,
    side: &'static Tunable,
    sweeps: &'static PanelSweeps,
}

macro_rules! window {
    ($name:literal, $side:expr, $sweeps:expr, $columns:expr, $workgroup:expr) => {
        Window {
            factor: build!("banded/factor/medium", $name, &[&$columns, &$side], &$workgroup),
            side: &$side,
            sweeps: &$sweeps,
        }
    };
}

/// From the narrowest up. Each is named for the widest band that it takes, with the smallest elements.
pub(super) static MEDIUM: [Window; 5] = [
    window!("k16", WINDOWS[0], SMALL_SWEEPS, SMALL_PANEL_COLUMNS, SMALL_WORKGROUP),
    window!("k32", WINDOWS[1], SMALL_SWEEPS, SMALL_PANEL_COLUMNS, SMALL_WORKGROUP),
    window!("k48", WINDOWS[2], SMALL_SWEEPS, SMALL_PANEL_COLUMNS, SMALL_WORKGROUP),
    window!("k80", WINDOWS[3], LARGE_SWEEPS, LARGE_PANEL_COLUMNS, WHOLE_WORKGROUP),
    window!("k112", WINDOWS[4], LARGE_SWEEPS, LARGE_PANEL_COLUMNS, WHOLE_WORKGROUP),
];

impl Window {
    /// The widest band that it takes, which leaves it room for one panel too.
    pub(super) fn widest<T: Scalar>(&self, gpu: &Gpu) -> usize {
        (gpu.tuned_for::<T>(self.side) - 1) * gpu.tuned_for::<T>(self.sweeps.columns)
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

/// The bands that one [`Width`] takes, on a device and for a type.
#[derive(Clone, Copy, Debug)]
pub(super) struct WidthRange {
    pub(super) width: Width,
    pub(super) widest: usize,
    pub(super) panel_columns: usize,
}

impl Width {
    /// From the narrowest up. The last takes any band.
    pub(super) fn all<T: Scalar>(gpu: &Gpu) -> Vec<WidthRange> {
        let range = |width: Self, widest| WidthRange { width, widest, panel_columns: width.panel_columns::<T>(gpu) };
        let mut all = vec![range(Self::Narrow, gpu.tuned_for::<T>(&NARROW))];
        for (index, window) in MEDIUM.iter().enumerate() {
            all.push(range(Self::Medium(index), window.widest::<T>(gpu)));
        }
        all.push(range(Self::Wide, usize::MAX));
        all
    }

    pub(super) fn sweeps(self) -> Option<&'static PanelSweeps> {
        match self {
            Self::Narrow => None,
            Self::Medium(index) => Some(MEDIUM[index].sweeps),
            Self::Wide => Some(&WIDE_SWEEPS),
        }
    }

    /// The columns in a panel.
    pub(super) fn panel_columns<T: Scalar>(self, gpu: &Gpu) -> usize {
        self.sweeps().map_or(1, |sweeps| gpu.tuned_for::<T>(sweeps.columns))
    }
}
