//! Keeping a matrix's units from one solve to the next.

use std::sync::Arc;

use super::Units;
use crate::solve::krylov::System;
use crate::{Gpu, Result, Scalar};

/// The units of a matrix, which its first solve finds. They stay true until its values change.
#[derive(Clone, Default)]
pub(in crate::solve) struct KnownUnits(Option<Arc<Units>>);

impl KnownUnits {
    /// Waits for the units the first time. It gives `None` for a matrix that is not stored.
    pub(in crate::solve) async fn of<T: Scalar>(
        &mut self,
        gpu: &Gpu,
        system: System<'_, T>,
        is_hermitian: bool,
    ) -> Result<Option<&Units>> {
        if self.0.is_none() {
            self.0 = Units::of(&mut gpu.record(), system.matrix, system.adjoint, is_hermitian).await?.map(Arc::new);
        }
        Ok(self.0.as_deref())
    }
}
