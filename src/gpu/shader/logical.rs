//! A way round a fault in FXC that any WGSL can meet, a user's included.
//!
//! If a `bool` starts as true and a loop does `all &= test`, FXC concludes that it stays true, and drops the test.
//! It compiles `&&` rightly. naga evaluates both operands beforehand, so the two mean the same on every back end.

use naga::valid::ModuleInfo;
use naga::{BinaryOperator, Expression, Module, Scalar, TypeInner};

/// Turns each `&` of a `bool` variable and another `bool` into `&&`.
pub(super) fn replace_bitwise_and(module: &mut Module, info: &ModuleInfo) {
    for (handle, function) in module.functions.iter_mut() {
        let expressions = &mut function.expressions;
        let faulty = expressions.iter().filter(|&(at, expression)| {
            matches!(*expression, Expression::Binary { op: BinaryOperator::And, left, .. }
                if matches!(expressions[left], Expression::Load { .. })
                    && *info[handle][at].ty.inner_with(&module.types) == TypeInner::Scalar(Scalar::BOOL))
        });
        for at in Vec::from_iter(faulty.map(|(at, _)| at)) {
            if let Expression::Binary { op, .. } = &mut expressions[at] {
                *op = BinaryOperator::LogicalAnd;
            }
        }
    }
}
