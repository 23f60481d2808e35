//! A formula as a constant times some factors, over other factors.

use super::Operation::*;
use super::{Formula, Kind};

/// A product with more parts than this is left as it is.
const MOST_PARTS: usize = 128;

/// How deeply factors are compared, which reaches the count in a power of a concentration.
const COMPARED_LEVELS: usize = 3;

struct Product<'a> {
    constant: f64,
    above: Vec<&'a Formula>,
    below: Vec<&'a Formula>,
}

impl<'a> Product<'a> {
    fn of(formula: &'a Formula) -> Option<Self> {
        let mut product = Self { constant: 1.0, above: Vec::new(), below: Vec::new() };
        let mut stack = vec![(formula, false)];
        for _ in 0..MOST_PARTS {
            let Some((factor, divides)) = stack.pop() else { return product.constant.is_normal().then_some(product) };
            match (factor.kind(), factor.number()) {
                (Kind::Apply(operation @ (Mul | Div), parts), _) => {
                    stack.extend([(&parts[1], divides != (*operation == Div)), (&parts[0], divides)]);
                }
                (_, Some(number)) if divides => product.constant /= number,
                (_, Some(number)) => product.constant *= number,
                _ if divides => product.below.push(factor),
                _ => product.above.push(factor),
            }
        }
        None
    }

    fn formula(&self) -> Formula {
        let multiplied = |factors: &[&Formula]| factors.iter().fold(Formula::from(1.0), |so_far, &next| so_far * next);
        self.constant * multiplied(&self.above) / multiplied(&self.below)
    }
}

/// The same product with its constants gathered into one factor and at most one division. Laws that differ only in how
/// their constants are arranged then have one program.
pub(crate) fn gather_factors(formula: &Formula) -> Formula {
    Product::of(formula).map_or_else(|| formula.clone(), |product| product.formula())
}

/// The same product without the factors that it also divides by, so that it has a value where those are 0.
pub(super) fn cancel_factors(formula: &Formula) -> Formula {
    let Some(mut product) = Product::of(formula) else { return formula.clone() };
    product.below.retain(|divisor| {
        let match_above = product.above.iter().position(|factor| are_alike(factor, divisor, COMPARED_LEVELS));
        match_above.map(|index| product.above.remove(index)).is_none()
    });
    product.formula()
}

fn are_alike(first: &Formula, second: &Formula, levels: usize) -> bool {
    match (first.kind(), second.kind()) {
        (Kind::Leaf(first), Kind::Leaf(second)) => first == second,
        (Kind::Apply(operation, operands), Kind::Apply(other, others)) if levels > 0 && operation == other => {
            operands.iter().zip(others).all(|(first, second)| are_alike(first, second, levels - 1))
        }
        _ => false,
    }
}
