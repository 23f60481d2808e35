//! The options of every command, and the device that they choose.

use std::cell::{Cell, OnceCell};
use std::thread::{self, JoinHandle};

use clap::{Arg, ArgAction, ArgMatches, Args, Command};
use lanework::cluster::Cluster;
use lanework::{AdapterKind, Gpu, GpuBuilder, Limit, Tier};

use crate::outcome::note;

const HEADING: &str = "Options of every command";

#[derive(Args)]
#[command(next_help_heading = HEADING, next_display_order = 100)]
pub struct Context {
    /// The adapter, by part of its name or its index in `lanework info` [env: LANEWORK_ADAPTER]
    #[arg(long, global = true, value_name = "NAME_OR_INDEX")]
    adapter: Option<String>,

    /// Refuse a software adapter
    #[arg(long, global = true)]
    require_gpu: bool,

    /// What kernels may use: baseline (WebGPU's defaults), native or cuda (the default is native, or cuda where a command can use it) [env: LANEWORK_TIER]
    #[arg(long, global = true)]
    tier: Option<Tier>,

    /// Print one JSON object in place of the summary
    #[arg(long, global = true)]
    pub json: bool,

    /// Whether notes are left out.
    #[arg(skip)]
    pub is_quiet: bool,

    #[arg(skip)]
    limits: Vec<(Limit, u64)>,

    /// The ranks, if there are several.
    #[arg(skip)]
    pub cluster: Option<Cluster>,

    #[arg(skip)]
    gpu: OnceCell<Gpu>,

    #[arg(skip)]
    opening: Opening,
}

/// A thread that opens the device. The process waits for it before it ends, so that it never exits while the driver is starting.
#[derive(Default)]
struct Opening(Cell<Option<JoinHandle<lanework::Result<Gpu>>>>);

impl Opening {
    fn finish(&self) -> Option<lanework::Result<Gpu>> {
        self.0.take()?.join().ok()
    }
}

impl Drop for Opening {
    fn drop(&mut self) {
        self.finish();
    }
}

impl Context {
    /// Gives `command` and each subcommand a `--limit` of its own.
    /// A global option would keep only the values from one side of a subcommand's name.
    pub fn offer_limits(command: Command) -> Command {
        let limit = Arg::new("limit")
            .long("limit")
            .value_name("NAME=VALUE")
            .action(ArgAction::Append)
            .value_parser(parse_limit)
            .help("Lower a limit of the device, such as memory_bytes=2GiB; may be repeated")
            .help_heading(HEADING)
            .display_order(usize::MAX);
        command.arg(limit).mut_subcommands(Self::offer_limits)
    }

    /// Collects the values of the options from [`Context::offer_limits`].
    pub fn take_limits(&mut self, matches: &ArgMatches) {
        self.limits.extend(matches.get_many::<(Limit, u64)>("limit").into_iter().flatten());
        if let Some((_, inner)) = matches.subcommand() {
            self.take_limits(inner);
        }
    }

    /// Leaves CUDA out, unless the user has named a tier.
    pub fn default_to_native_tier(&mut self) {
        if std::env::var_os("LANEWORK_TIER").is_none_or(|name| name.is_empty()) {
            self.tier.get_or_insert(Tier::Native);
        }
    }

    /// The options that the device is opened with.
    pub fn builder(&self) -> GpuBuilder {
        let mut builder = Gpu::builder().require_gpu(self.require_gpu);
        if let Some(adapter) = &self.adapter {
            builder = builder.adapter(adapter);
        }
        if let Some(tier) = self.tier {
            builder = builder.tier(tier);
        }
        for &(limit, value) in &self.limits {
            builder = builder.limit(limit, value);
        }
        builder
    }

    /// Whether this process writes the results and the notes, which it does if it is rank 0 or runs alone.
    pub fn is_first(&self) -> bool {
        self.cluster.as_ref().is_none_or(|cluster| cluster.rank() == 0)
    }

    /// Starts to open the device, so that files can be read meanwhile.
    pub fn open_early(&self) {
        if self.cluster.is_none() {
            let options = self.builder();
            self.opening.0.set(thread::Builder::new().spawn(move || options.open()).ok());
        }
    }

    /// The device, which the first call opens.
    pub fn gpu(&self) -> lanework::Result<&Gpu> {
        if let Some(gpu) = self.gpu.get() {
            return Ok(gpu);
        }
        let options = self.builder();
        let gpu = match &self.cluster {
            Some(cluster) => cluster.open(&options)?,
            None => self.opening.finish().unwrap_or_else(|| options.open())?,
        };
        if self.is_first() && !self.is_quiet && gpu.adapter().kind == AdapterKind::Software {
            note(format_args!("note: running on the CPU, through the software adapter {}", gpu.adapter()));
        }
        Ok(self.gpu.get_or_init(|| gpu))
    }
}

const LIMITS: [(&str, Limit); 7] = [
    ("binding_bytes", Limit::BindingBytes),
    ("memory_bytes", Limit::MemoryBytes),
    ("storage_bindings", Limit::StorageBindings),
    ("submission_microseconds", Limit::SubmissionMicroseconds),
    ("workgroup_invocations", Limit::WorkgroupInvocations),
    ("workgroup_memory_bytes", Limit::WorkgroupMemoryBytes),
    ("workgroups_per_dimension", Limit::WorkgroupsPerDimension),
];

fn parse_limit(text: &str) -> Result<(Limit, u64), String> {
    let text = text.to_lowercase();
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, such as memory_bytes=2GiB")?;
    let name = name.trim().replace('-', "_");
    let Some(&(_, limit)) = LIMITS.iter().find(|(known, _)| *known == name) else {
        return Err(format!("the limits are {}", LIMITS.map(|(known, _)| known).join(", ")));
    };
    if name.ends_with("_bytes") {
        return Ok((limit, parse_size(value)?));
    }
    let count = value.trim().parse().ok().filter(|&count| count > 0);
    Ok((limit, count.ok_or(format!("{name} takes a whole number above 0, with no unit"))?))
}

/// A count, which KiB, MiB or GiB may follow.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let text = text.to_lowercase();
    let value = text.trim();
    let (digits, unit) = [("kib", 1 << 10), ("mib", 1 << 20), ("gib", 1 << 30)]
        .into_iter()
        .find_map(|(suffix, unit)| Some((value.strip_suffix(suffix)?.trim_end(), unit)))
        .unwrap_or((value, 1));
    let value = digits.parse::<u64>().ok().and_then(|count| count.checked_mul(unit)).filter(|&value| value > 0);
    Ok(value.ok_or("the value must be a whole number above 0, which KiB, MiB or GiB may follow")?)
}
