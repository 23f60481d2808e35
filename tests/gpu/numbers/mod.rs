mod complex;
mod convert;
mod evaluate;
mod integers;
mod narrow;
mod operands;
mod software_f64;
