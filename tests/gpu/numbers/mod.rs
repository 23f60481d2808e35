mod complex;
mod evaluate;
mod operands;
mod software_f64;
