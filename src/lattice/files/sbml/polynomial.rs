//! A kinetic law as a polynomial in the counts of species, which shows whether it is mass action.

use std::collections::BTreeMap;

use crate::lattice::law::{Formula, Kind, Leaf, Operation};

const MOST_TERMS: usize = 32;
const HIGHEST_DEGREE: usize = 4;

/// The coefficient, which is not 0, of each ascending list of species.
#[derive(Clone, Debug, Default)]
pub(super) struct Polynomial(pub(super) BTreeMap<Vec<u32>, f64>);

impl Polynomial {
    pub(super) fn term(species: Vec<u32>, coefficient: f64) -> Self {
        Self(Some((species, coefficient)).filter(|_| coefficient != 0.0).into_iter().collect())
    }

    pub(super) fn constant(value: f64) -> Self {
        Self::term(Vec::new(), value)
    }

    /// Multiplies out a law, given the polynomial of each symbol. Keep the order of this arithmetic: another order would
    /// round the rates differently, and so change the trajectory of a stored run that is resumed.
    pub(super) fn of(law: &Formula, symbols: &[Option<Self>]) -> Option<Self> {
        law.fold(|part, operands: &[Option<Self>]| match *part.kind() {
            Kind::Leaf(Leaf::Number(value)) => Some(Self::constant(value)),
            Kind::Leaf(Leaf::Symbol(symbol)) => symbols[symbol as usize].clone(),
            Kind::Leaf(_) => None,
            Kind::Apply(operation, _) => apply(operation, &operands.iter().cloned().collect::<Option<Vec<_>>>()?),
        })
    }

    fn as_constant(&self) -> Option<f64> {
        self.0.keys().all(Vec::is_empty).then(|| self.0.values().copied().next().unwrap_or(0.0))
    }

    fn plus(mut self, other: Self) -> Option<Self> {
        for (species, coefficient) in other.0 {
            *self.0.entry(species).or_default() += coefficient;
        }
        self.0.retain(|_, coefficient| *coefficient != 0.0);
        (self.0.len() <= MOST_TERMS && self.0.keys().all(|species| species.len() <= HIGHEST_DEGREE)).then_some(self)
    }

    fn times(&self, other: &Self) -> Option<Self> {
        let mut pairs = self.0.iter().flat_map(|first| other.0.iter().map(move |second| (first, second)));
        pairs.try_fold(Self::default(), |sum, (first, second)| {
            let mut species = [&first.0[..], second.0].concat();
            species.sort_unstable();
            sum.plus(Self::term(species, first.1 * second.1))
        })
    }
}

fn apply(operation: Operation, operands: &[Polynomial]) -> Option<Polynomial> {
    let scaled = |value: &Polynomial, factor| value.times(&Polynomial::constant(factor));
    match (operation, operands) {
        (Operation::Add, [first, second]) => first.clone().plus(second.clone()),
        (Operation::Mul, [first, second]) => first.times(second),
        (Operation::Sub, [first, second]) => scaled(second, -1.0)?.plus(first.clone()),
        (Operation::Div, [above, below]) => scaled(above, 1.0 / below.as_constant().filter(|&divisor| divisor != 0.0)?),
        (Operation::Pow, [base, exponent]) => match exponent.as_constant()? {
            power @ (0.0 | 1.0 | 2.0 | 3.0) => {
                (0..power as u32).try_fold(Polynomial::constant(1.0), |product, _| product.times(base))
            }
            power => Some(Polynomial::constant(base.as_constant()?.powf(power))),
        },
        _ => {
            let numbers = operands.iter().map(|operand| operand.as_constant().map(Formula::from));
            Formula::apply(operation, &numbers.collect::<Option<Vec<_>>>()?).number().map(Polynomial::constant)
        }
    }
}
