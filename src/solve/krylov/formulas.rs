//! A method's scalar arithmetic, written here and done on the device by `shaders/solve/krylov/formulas.wgsl`.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::state::code_of;
use crate::gpu::Kernel;
use crate::scalar::SCALARS;
use crate::solve::Status;

pub(super) static FORMULAS: Kernel = Kernel::new("solve/krylov/formulas").types(&[SCALARS]);

/// An operation as the shader reads it, which has a table of its bits.
pub(super) type Operation = [u32; 4];

#[derive(Clone, Copy)]
enum Kind {
    Constant,
    Cell,
    Dot,
    Norm,
    Add,
    Multiply,
    Negate,
    Conjugate,
    RealPart,
    Or,
    Max,
    Power,
    InversePower,
    Set,
    Divide,
    Root,
    StopUnlessBelow,
    FinishIteration,
}

/// The operations of one launch, at most one for each invocation. Those after one that stops the solve are not done.
pub(super) struct Formulas {
    operations: RefCell<Vec<Operation>>,
    is_single: bool,
}

/// A scalar that the device will have.
#[derive(Clone, Copy)]
pub(super) struct Term<'f> {
    formulas: &'f Formulas,
    index: u32,
}

impl Formulas {
    pub(super) fn new(is_single: bool) -> Self {
        Self { operations: RefCell::default(), is_single }
    }

    /// The operations, and the number of slots of dot products that they reach.
    pub(super) fn finish(self) -> (Vec<Operation>, usize) {
        let operations = self.operations.into_inner();
        let dots = operations.iter().filter(|operation| operation[0] == Kind::Dot as u32);
        let slots = dots.map(|operation| operation[1] as usize + 1).max().unwrap_or(0);
        (operations, slots)
    }

    fn push(&self, operation: Operation) -> Term<'_> {
        let mut operations = self.operations.borrow_mut();
        operations.push(operation);
        debug_assert!(operations.len() <= Kernel::WORKGROUP);
        Term { formulas: self, index: operations.len() as u32 - 1 }
    }

    pub(super) fn constant(&self, value: f64) -> Term<'_> {
        let bits = if self.is_single { (value as f32).to_bits().into() } else { value.to_bits() };
        self.push([Kind::Constant as u32, 0, bits as u32, (bits >> 32) as u32])
    }

    /// What a cell held before this launch. A cell that was never set holds 0.
    pub(super) fn cell(&self, cell: usize) -> Term<'_> {
        self.push([Kind::Cell as u32, cell as u32, 0, 0])
    }

    /// The dot product in a slot.
    pub(super) fn dot(&self, slot: usize) -> Term<'_> {
        self.push([Kind::Dot as u32, slot as u32, 0, 0])
    }

    /// The norm that the launch is given.
    pub(super) fn norm(&self) -> Term<'_> {
        self.push([Kind::Norm as u32, 0, 0, 0])
    }
}

impl Term<'_> {
    fn with(self, kind: Kind, other: Self, place: u32) -> Self {
        self.formulas.push([kind as u32 | self.index << 8 | other.index << 16, place, 0, 0])
    }

    fn alone(self, kind: Kind) -> Self {
        self.with(kind, self, 0)
    }

    pub(super) fn conj(self) -> Self {
        self.alone(Kind::Conjugate)
    }

    pub(super) fn re(self) -> Self {
        self.alone(Kind::RealPart)
    }

    /// The square root of the real part. A negative one is a breakdown.
    pub(super) fn sqrt(self) -> Self {
        self.alone(Kind::Root)
    }

    /// This, or `other` if this is zero.
    pub(super) fn or(self, other: f64) -> Self {
        self.with(Kind::Or, self.formulas.constant(other), 0)
    }

    /// The one with the larger real part.
    pub(super) fn max(self, other: Self) -> Self {
        self.with(Kind::Max, other, 0)
    }

    /// The power of two at or below the real part's magnitude.
    pub(super) fn power(self) -> Self {
        self.alone(Kind::Power)
    }

    /// The exact inverse of [`power`](Self::power).
    pub(super) fn inverse_power(self) -> Self {
        self.alone(Kind::InversePower)
    }

    /// Also leaves this in a cell.
    pub(super) fn store(self, cell: usize) -> Self {
        self.with(Kind::Set, self, cell as u32)
    }

    /// Stops the solve unless this has the lesser real part.
    pub(super) fn stop_unless_below(self, other: Self, status: Status) {
        self.with(Kind::StopUnlessBelow, other, code_of(status));
    }

    /// Counts an iteration that left this squared residual, and applies the stopping rules.
    pub(super) fn finish_iteration(self) {
        self.alone(Kind::FinishIteration);
    }
}

impl Add for Term<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.with(Kind::Add, other, 0)
    }
}

impl Sub for Term<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(other.neg())
    }
}

impl Mul for Term<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.with(Kind::Multiply, other, 0)
    }
}

/// Dividing by zero is a breakdown.
impl Div for Term<'_> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self.with(Kind::Divide, other, 0)
    }
}

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.alone(Kind::Negate)
    }
}
