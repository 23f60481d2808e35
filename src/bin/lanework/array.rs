//! `lanework array`: the primitives, on npy files.

use std::fmt::Debug;
use std::ops::BitAnd;
use std::path::{Path, PathBuf};

use clap::{Args, Subcommand, ValueEnum};
use lanework::io::{self, Reader};
use lanework::primitives::sort::Key;
use lanework::primitives::{And, Combine, Compact, Max, Min, Or, Product, Scan, Sort, Sum, Xor, reduce};
use lanework::{Array, Number};
use serde_json::{Value, json};

use crate::context::Context;
use crate::operands::counted;
use crate::outcome::{Failure, Outcome, Success};
use crate::progress;

#[derive(Subcommand)]
pub enum Command {
    /// Compute running totals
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
    Reduce {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        operator: Operator,
    },
    /// Sort, keeping equal elements in order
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
    Unique {
        #[command(flatten)]
        files: Files,
    },
}

#[derive(Args)]
pub struct Files {
    /// A vector of integers, float32 or float64
    #[arg(value_name = "IN.npy")]
    input: PathBuf,

    /// Where to write the result, which has the input's dtype
    #[arg(short, long, value_name = "OUT.npy")]
    output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Operator {
    /// How elements combine. Integers wrap, and only they take and, or and xor
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    op: Op,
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

    fn op(&self) -> Option<Op> {
        match self {
            Self::Scan { operator, .. } | Self::Reduce { operator, .. } => Some(operator.op),
            _ => None,
        }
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
        outputs.into_iter().flatten().try_for_each(io::check_array_path)?;
        match outputs {
            [Some(output), Some(indices)] if place_of(output) == place_of(indices) => {
                Err(Failure::bad_input(format!("-o and --indices both name {}", output.display())))
            }
            _ => Ok(()),
        }
    }
}

/// The one name of a file that may not exist yet, in a folder that does.
fn place_of(path: &Path) -> PathBuf {
    let in_folder = || Some(Path::new(".").join(path.parent()?).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.into())
}

/// A type that the command takes.
trait Dtype: Number + Key + PartialOrd + Into<Value> {}

impl<T: Number + Key + PartialOrd + Into<Value>> Dtype for T {}

pub fn run(command: &Command, context: &Context) -> Outcome {
    command.check_outputs()?;
    let input = &command.files().input;
    let reader = Reader::open(input)?;
    let Some(dtype) = reader.dtype() else {
        return Err(Failure::bad_input(format!("{}: this is not an npy file; numpy.save writes one", input.display())));
    };
    let job = Job { command, context, reader, dtype: &dtype };
    match dtype.as_str() {
        "int8" => job.on_integers::<i8>(),
        "int16" => job.on_integers::<i16>(),
        "int32" => job.on_integers::<i32>(),
        "int64" => job.on_integers::<i64>(),
        "uint8" => job.on_integers::<u8>(),
        "uint16" => job.on_integers::<u16>(),
        "uint32" => job.on_integers::<u32>(),
        "uint64" => job.on_integers::<u64>(),
        "float32" => job.on_numbers::<f32>(),
        "float64" => job.on_numbers::<f64>(),
        _ => Err(job.refusal("it must be an integer type, float32 or float64; convert it with astype")),
    }
}

struct Job<'a> {
    command: &'a Command,
    context: &'a Context,
    reader: Reader,
    dtype: &'a str,
}

impl Job<'_> {
    fn refusal(&self, reason: &str) -> Failure {
        let input = self.command.files().input.display();
        Failure::bad_input(format!("{input}: the dtype is {}, but {reason}", self.dtype))
    }

    fn on_integers<T: Dtype + BitAnd>(self) -> Outcome {
        match self.command.op() {
            Some(Op::And) => self.run::<T>(And),
            Some(Op::Or) => self.run::<T>(Or),
            Some(Op::Xor) => self.run::<T>(Xor),
            _ => self.on_numbers::<T>(),
        }
    }

    fn on_numbers<T: Dtype>(self) -> Outcome {
        match self.command.op().unwrap_or_default() {
            Op::Sum => self.run::<T>(Sum),
            Op::Product => self.run::<T>(Product),
            Op::Min => self.run::<T>(Min),
            Op::Max => self.run::<T>(Max),
            Op::And | Op::Or | Op::Xor => Err(self.refusal("the operators and, or and xor need integers")),
        }
    }

    fn run<T: Dtype>(self, operator: impl Combine<T>) -> Outcome {
        let Self { command, context, reader, dtype } = self;
        let Files { input, output } = command.files();
        let values = {
            let _spinner = progress::spinner(format!("reading {}", input.display()));
            reader.array::<T>()?
        };
        let (gpu, length) = (context.gpu()?, values.len());
        let on_device = gpu.upload(&values)?;
        drop(values);
        let (result, indices) = compute(command, on_device, operator)?;

        let mut summary = format!("{}: {} of {dtype}\n", input.display(), counted(length, "element", "elements"));
        let mut json =
            json!({ "dtype": dtype, "length": length, "output_length": result.len(), "adapter": gpu.adapter().name });
        if let Command::Reduce { .. } = command {
            summary += &format!("{}: {:?}", command.label(), result[0]);
            json["value"] = to_json(result[0]);
        } else {
            summary += &format!("{}: {}", command.label(), preview(&result));
        }
        summary += &write(output.as_deref(), &result)?;
        summary += &write(command.indices(), &indices)?;
        Ok(Success { summary, json })
    }
}

/// The result, and a sort's indices if they are asked for.
fn compute<T: Dtype>(
    command: &Command,
    mut values: Array<T>,
    operator: impl Combine<T>,
) -> lanework::Result<(Vec<T>, Vec<i64>)> {
    let gpu = values.gpu().clone();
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
    let kept = count.map_or(Ok(values.len()), |count| count.to_vec().map(|count| count[0] as usize))?;
    let order = order.map_or(Ok(Vec::new()), |order| order.to_vec())?;
    Ok((values.slice(..kept)?.to_vec()?, order.into_iter().map(i64::from).collect()))
}

/// JSON has no NaN or infinity, so they are strings that Python's `float` and JavaScript's `Number` read.
fn to_json<T: Dtype>(value: T) -> Value {
    match value.into() {
        Value::Null if value > T::ZERO => "Infinity".into(),
        Value::Null if value < T::ZERO => "-Infinity".into(),
        Value::Null => "NaN".into(),
        number => number,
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

/// Writes a file that was asked for, and gives its line of the summary. The path was checked before the work.
fn write<T: Number>(path: Option<&Path>, values: &[T]) -> Result<String, Failure> {
    let Some(path) = path else { return Ok(String::new()) };
    let _spinner = progress::spinner(format!("writing {}", path.display()));
    io::write_array(path, values).map_err(|error| Failure::not_done("write_failed", error))?;
    Ok(format!("\nwrote {}", path.display()))
}
