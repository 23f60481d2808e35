//! A solver's sums over the ranks.

use super::Cluster;
use super::collectives::out_of_step;
use crate::{Real, Recorder, Reducer, Result, ViewMut};

/// For an operator of the caller's own whose rows are spread over the ranks.
impl<R: Real> Reducer<R> for Cluster {
    fn sum(&self, rec: &mut Recorder<'_>, mut sums: ViewMut<'_, R>) -> Result<()> {
        let mut values = rec.wait_for(sums.view())?;
        self.reduce(&mut values, |low, high| low + high)?;
        sums.write(&values)
    }

    fn part(&self) -> usize {
        self.rank()
    }

    fn any(&self, is_true: bool) -> Result<bool> {
        Self::any(self, is_true)
    }

    fn follow_first(&self, bytes: &mut [u8]) -> Result<()> {
        let first = self.broadcast(bytes)?;
        if first.len() != bytes.len() {
            return Err(out_of_step());
        }
        bytes.copy_from_slice(&first);
        Ok(())
    }
}
