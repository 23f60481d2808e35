//! The work of `lanework array` on the device.

use lanework::Array;
use lanework::primitives::{Combine, Compact, Scan, Sort, reduce};

use super::Command;
use super::dtypes::OnDevice;

pub struct Computed<T> {
    /// The number of elements in the input.
    pub length: usize,
    pub values: Vec<T>,
    /// The input position of each sorted element, if `--indices` asks for them.
    pub indices: Vec<i64>,
}

impl<T> Computed<T> {
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Computed<U> {
        Computed { length: self.length, values: self.values.into_iter().map(convert).collect(), indices: self.indices }
    }
}

pub fn compute<T: OnDevice>(
    command: &Command,
    mut values: Array<T>,
    operator: impl Combine<T>,
) -> lanework::Result<Computed<T>> {
    let (gpu, length) = (values.gpu().clone(), values.len());
    let mut rec = gpu.record();
    let (mut order, mut count) = (None, None);
    match *command {
        Command::Scan { exclusive, .. } => {
            let scan = if exclusive { Scan::exclusive(operator) } else { Scan::inclusive(operator) };
            scan.record_in_place(&mut rec, &mut values)?;
        }
        Command::Reduce { .. } => {
            let input = std::mem::replace(&mut values, gpu.zeros(1)?);
            reduce(&mut rec, &input, &mut values, operator)?;
        }
        Command::Sort { descending, ref indices, .. } => {
            let sort = if descending { Sort::descending() } else { Sort::ascending() };
            if indices.is_some() {
                let positions = gpu.upload(&(0..values.len() as u32).collect::<Vec<_>>())?;
                sort.pairs(&mut rec, &mut values, order.insert(positions))?;
            } else {
                sort.keys(&mut rec, &mut values)?;
            }
        }
        Command::Unique { .. } => {
            let kept = gpu.zeros(values.len())?;
            let input = std::mem::replace(&mut values, kept);
            Compact::unique().record(&mut rec, &input, &mut values, count.insert(gpu.zeros(1)?))?;
        }
    }
    rec.submit()?;
    let kept = match count {
        Some(count) => count.to_vec()?[0] as usize,
        None => values.len(),
    };
    let order = match order {
        Some(order) => order.to_vec()?,
        None => Vec::new(),
    };
    Ok(Computed {
        length,
        values: values.slice(..kept)?.to_vec()?,
        indices: order.into_iter().map(i64::from).collect(),
    })
}
