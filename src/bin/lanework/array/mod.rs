//! `lanework array`: the primitives, on npy files.

mod compute;
mod dtypes;

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};
use lanework::f16;
use lanework::io::{self, Reader};
use lanework::primitives::{And, Combine, Max, Min, Or, Product, Sum, Xor};
use serde_json::json;

use crate::context::Context;
use crate::operands::counted;
use crate::outcome::{Failure, Outcome, Success};
use crate::progress;
use compute::{Computed, compute};
use dtypes::{Dtype, Integer, OnDevice};

const TOTALS_HELP: &str = "\
As in NumPy, sums and products of integers and bool widen to int64, or to uint64 if unsigned. One that doesn't fit is an error.
float16 is computed in float32, and a result that is too large for float16 is an error. A NaN wins in min and max.
The total of no elements is the operator's identity. For min, that is the dtype's greatest value or infinity.";

#[derive(Subcommand)]
pub enum Command {
    /// Compute running totals
    #[command(after_help = TOTALS_HELP)]
    Scan {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        operator: Operator,
        /// Leave each element out of its own total, so that the first is the operator's identity
        #[arg(long)]
        exclusive: bool,
    },
    /// Combine all elements into one value
    #[command(after_help = TOTALS_HELP)]
    Reduce {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        operator: Operator,
    },
    /// Sort, keeping equal elements in order
    #[command(after_help = "-0 and +0 are equal, and NaNs are greater than all numbers.")]
    Sort {
        #[command(flatten)]
        files: Files,
        /// Put the greatest first
        #[arg(long)]
        descending: bool,
        /// Where to write the input position of each sorted element, as int64
        #[arg(long, value_name = "FILE.npy")]
        indices: Option<PathBuf>,
    },
    /// Drop adjacent repeats; sort first to drop all of them
    #[command(after_help = "The first of the repeats is kept. -0 and +0 are equal, and so are all NaNs.")]
    Unique {
        #[command(flatten)]
        files: Files,
    },
}

#[derive(Args)]
pub struct Files {
    /// A vector of booleans, integers or floats of up to 64 bits, with the shape (n,), (n, 1) or (1, n)
    #[arg(value_name = "IN.npy")]
    input: PathBuf,

    /// Where to write the result, in the input's dtype, or in 64 bits for sums and products of integers
    #[arg(short, long, value_name = "OUT.npy")]
    output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Operator {
    /// How elements combine. Floats don't take and, or and xor
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    op: Op,

    /// Keep sums and products of integers in their own dtype, and let them wrap
    #[arg(long)]
    wrap: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Op {
    #[default]
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl Command {
    fn files(&self) -> &Files {
        let (Self::Scan { files, .. } | Self::Reduce { files, .. } | Self::Sort { files, .. } | Self::Unique { files }) =
            self;
        files
    }

    fn operator(&self) -> Option<&Operator> {
        match self {
            Self::Scan { operator, .. } | Self::Reduce { operator, .. } => Some(operator),
            _ => None,
        }
    }

    fn op(&self) -> Option<Op> {
        self.operator().map(|operator| operator.op)
    }

    fn indices(&self) -> Option<&Path> {
        match self {
            Self::Sort { indices, .. } => indices.as_deref(),
            _ => None,
        }
    }

    /// The word that stands before the result in the summary.
    fn label(&self) -> String {
        let op = self.op().and_then(|op| op.to_possible_value());
        let op = op.as_ref().map_or("", |op| op.get_name());
        match self {
            Self::Scan { .. } => format!("running {op}"),
            Self::Reduce { .. } => op.into(),
            Self::Sort { .. } => "sorted".into(),
            Self::Unique { .. } => "without adjacent repeats".into(),
        }
    }

    fn check_outputs(&self) -> Result<(), Failure> {
        let outputs = [self.files().output.as_deref(), self.indices()];
        for path in outputs.into_iter().flatten() {
            io::check_array_path(path)?;
        }
        crate::files::check_apart(&[Some(&self.files().input)], &outputs)
    }
}

pub fn run(command: &Command, context: &Context) -> Outcome {
    command.check_outputs()?;
    let input = &command.files().input;
    let reader = Reader::open(input)?;
    let Some(dtype) = reader.dtype() else {
        return Err(Failure::bad_input(format!("{}: this is not an npy file; numpy.save writes one", input.display())));
    };
    let job = Job { command, context, dtype: &dtype };
    match dtype.as_str() {
        "bool" => job.on_booleans(job.read(|| reader.vector::<f32>())?),
        "int8" => job.on_integers::<i8, i64>(reader),
        "int16" => job.on_integers::<i16, i64>(reader),
        "int32" => job.on_integers::<i32, i64>(reader),
        "int64" => job.on_integers::<i64, i64>(reader),
        "uint8" => job.on_integers::<u8, u64>(reader),
        "uint16" => job.on_integers::<u16, u64>(reader),
        "uint32" => job.on_integers::<u32, u64>(reader),
        "uint64" => job.on_integers::<u64, u64>(reader),
        "float16" => job.on_halves(job.read(|| reader.vector::<f32>())?),
        "float32" => job.finish(job.on_numbers(job.read(|| reader.array::<f32>())?)?),
        "float64" => job.finish(job.on_numbers(job.read(|| reader.array::<f64>())?)?),
        _ => Err(job.refusal("it must be bool, an integer type or a float of up to 64 bits; convert it with astype")),
    }
}

struct Job<'a> {
    command: &'a Command,
    context: &'a Context,
    dtype: &'a str,
}

impl Job<'_> {
    fn refusal(&self, reason: &str) -> Failure {
        let input = self.command.files().input.display();
        Failure::bad_input(format!("{input}: the dtype is {}, but {reason}", self.dtype))
    }

    /// The failure of a result whose element `index` doesn't fit its dtype.
    fn overflow(&self, index: usize, dtype: &str, advice: &str) -> Failure {
        let (input, label) = (self.command.files().input.display(), self.command.label());
        let place = if let Command::Scan { .. } = self.command {
            format!(" at element {index} (counting from 0)")
        } else {
            String::new()
        };
        Failure::not_done("overflow", format!("{input}: the {label} overflows {dtype}{place}; {advice}"))
    }

    fn read<T>(&self, read: impl FnOnce() -> lanework::Result<Vec<T>>) -> lanework::Result<Vec<T>> {
        let _spinner = progress::spinner(format!("reading {}", self.command.files().input.display()));
        read()
    }

    fn on_integers<T: Integer, Wide: Integer + From<T>>(&self, reader: Reader) -> Outcome {
        let values = self.read(|| reader.array::<T>())?;
        match self.command.operator() {
            Some(Operator { op: Op::Sum | Op::Product, wrap: false }) => {
                self.widened(values.into_iter().map(Wide::from).collect())
            }
            _ => self.finish(self.on_bits(values)?),
        }
    }

    /// Computes sums or products, and fails if one doesn't fit 64 bits. To find that out it repeats the work in f64: a
    /// rounded result stays near the true one, and a result that has wrapped is far from it.
    fn widened<T: Integer>(&self, values: Vec<T>) -> Outcome {
        const FAR_OFF: f64 = (1u64 << 62) as f64;
        let largest = values.iter().map(|value| value.to_f64().abs()).fold(0.0, f64::max);
        let surely_fits = matches!(self.command.op(), Some(Op::Sum)) && largest * (values.len() as f64) < FAR_OFF;
        let rough =
            (!surely_fits).then(|| self.on_numbers(values.iter().map(|value| value.to_f64()).collect())).transpose()?;
        let exact = self.on_numbers(values)?;
        // A NaN is a zero times a later product that overflowed, and the wrapped result is then right.
        let is_off = |(rough, exact): (&f64, &T)| (rough - exact.to_f64()).abs() > FAR_OFF;
        match rough.and_then(|rough| rough.values.iter().zip(&exact.values).position(is_off)) {
            Some(index) => Err(self.overflow(index, T::DTYPE, "convert it to float64, or add --wrap")),
            None => self.finish(exact),
        }
    }

    fn on_booleans(&self, values: Vec<f32>) -> Outcome {
        if let Some(Op::Sum | Op::Product) = self.command.op() {
            return self.finish(self.on_numbers(values.into_iter().map(|value| value as i64).collect())?);
        }
        self.finish(self.on_bits(values.into_iter().map(|value| value as u8).collect())?.map(|value| value != 0))
    }

    /// The work is in f32, and only its results are rounded.
    fn on_halves(&self, values: Vec<f32>) -> Outcome {
        let result = self.on_numbers(values)?;
        match result.values.iter().position(|&value| value.is_finite() && f16::from_f32(value).is_infinite()) {
            Some(index) => Err(self.overflow(index, f16::DTYPE, "convert it to float32")),
            None => self.finish(result.map(f16::from_f32)),
        }
    }

    fn on_bits<T: Integer>(&self, values: Vec<T>) -> Result<Computed<T>, Failure> {
        match self.command.op() {
            Some(Op::And) => self.compute(values, And),
            Some(Op::Or) => self.compute(values, Or),
            Some(Op::Xor) => self.compute(values, Xor),
            _ => self.on_numbers(values),
        }
    }

    fn on_numbers<T: OnDevice>(&self, values: Vec<T>) -> Result<Computed<T>, Failure> {
        match self.command.op().unwrap_or_default() {
            Op::Sum => self.compute(values, Sum),
            Op::Product => self.compute(values, Product),
            Op::Min => self.compute(values, Min),
            Op::Max => self.compute(values, Max),
            Op::And | Op::Or | Op::Xor => Err(self.refusal("the operators and, or and xor need integers or bool")),
        }
    }

    fn compute<T: OnDevice>(&self, values: Vec<T>, operator: impl Combine<T>) -> Result<Computed<T>, Failure> {
        let on_device = self.context.gpu()?.upload(&values)?;
        drop(values);
        Ok(compute(self.command, on_device, operator)?)
    }

    fn finish<T: Dtype>(&self, Computed { length, values, indices }: Computed<T>) -> Outcome {
        let (Self { command, context, dtype }, Files { input, output }) = (self, self.command.files());
        let mut summary = format!("{}: {} of {dtype}\n", input.display(), counted(length, "element", "elements"));
        let mut json = json!({
            "dtype": dtype,
            "length": length,
            "output_dtype": T::DTYPE,
            "output_length": values.len(),
            "adapter": context.gpu()?.adapter().name,
        });
        if let Command::Reduce { .. } = command {
            summary += &format!("{}: {:?}", command.label(), values[0]);
            json["value"] = values[0].to_json();
        } else {
            summary += &format!("{}: {}", command.label(), preview(&values));
        }
        summary += &write(output.as_deref(), &values)?;
        summary += &write(command.indices(), &indices)?;
        Ok(Success { summary, json })
    }
}

/// All of a short array, or both ends of a long one and its length.
fn preview<T: Debug>(values: &[T]) -> String {
    let list = |values: &[T]| values.iter().map(|value| format!("{value:?}")).collect::<Vec<_>>().join(", ");
    match values.len() {
        ..=10 => format!("[{}]", list(values)),
        len => format!("[{}, ..., {}] ({len} elements)", list(&values[..4]), list(&values[len - 4..])),
    }
}

/// Writes a file that was asked for, and gives its line of the summary.
fn write<T: Dtype>(path: Option<&Path>, values: &[T]) -> Result<String, Failure> {
    let Some(path) = path else { return Ok(String::new()) };
    let _spinner = progress::spinner(format!("writing {}", path.display()));
    T::write(path, values).map_err(Failure::of_writing)?;
    Ok(format!("\nwrote {}", path.display()))
}
