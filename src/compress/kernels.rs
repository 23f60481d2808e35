//! The family's kernels, and the sizes that they share with the host.

use crate::gpu::{Kernel, Tunable};

/// Declares constants, and a list that gives them to shaders under the same names.
macro_rules! sizes {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub(super) const $name: usize = $value;)*
        static SIZES: &[&Tunable] = &[$(&Tunable::new(stringify!($name), $name as u32, $name as u32)),*];
    };
}

sizes! {
    /// Each block starts at a multiple of this many bytes, so one table entry for each granule finds a byte's block.
    GRANULE = 4096;
    /// The bytes that one invocation takes in turn. A piece is longer than any run that bzip2 codes as one token.
    PIECE = 256;
    /// The bytes that one invocation moves to the front, and the words that hold its list.
    CHUNK = 512;
    SLOT_WORDS = 68;
    /// The slots that one workgroup combines.
    MTF_FAN = 64;
    /// The tokens whose output has one offset.
    SPAN = 64;
    /// bzip2's limits: symbols in a table, bits in a code, tables in a block, symbols in a group, groups in a block.
    ALPHABET = 258;
    LONGEST_CODE = 20;
    TABLES = 6;
    GROUP = 50;
    MOST_GROUPS = 18_002;
    /// See `huffman/book.wgsl`.
    BOOK_WORDS = 2 * ALPHABET + 64;
    /// The bits that index the table of the walk over codes.
    WALK_BITS = 10;
    /// The steps of a serial reading in one launch.
    SERIAL_STEPS = 16_000;
}

/// The largest group that is split by comparing all pairs. Larger ones go through the radix sort.
pub(super) static SMALL_GROUP: Tunable = Tunable::new("BWT_SMALL_GROUP", 256, 256);
/// The items of the list that one invocation owns.
pub(super) static LIST_ITEMS: Tunable = Tunable::new("BWT_ITEMS", 3, 3);
/// The bytes that the first sort compares.
pub(super) static FIRST_DEPTH: Tunable = Tunable::new("BWT_FIRST_DEPTH", 7, 7);

static GROUP_SIZES: &[&Tunable] = &[&SMALL_GROUP, &LIST_ITEMS, SIZES[0]];
static ALONE: Tunable = Tunable::new("BZIP2_TABLES_WORKGROUP", 1, 1);
static FEW: Tunable = Tunable::new("BZIP2_WALK_WORKGROUP", 64, 64);
static MANY: Tunable = Tunable::new("BZIP2_LEAP_WORKGROUP", 512, 256);

const DIRECTIONS: &[(&str, &[&str])] = &[("direction", &["forward", "back"])];
const CODES: &[(&str, &[&str])] = &[("code", &["digit_runs", "counted_runs"])];

const fn kernel(path: &'static str) -> Kernel {
    Kernel::new(path).tuning(SIZES)
}

macro_rules! kernels {
    ($($name:ident = $kernel:expr;)*) => {
        $(pub(super) static $name: Kernel = $kernel;)*
        pub(crate) static KERNELS: &[&Kernel] = &[$(&$name),*];
    };
}

kernels! {
    CRC = kernel("compress/crc");

    FIRST_KEYS = kernel("compress/bwt/first_keys");
    REGROUP = kernel("compress/bwt/regroup").tuning(GROUP_SIZES);
    COMPARE = kernel("compress/bwt/compare").tuning(GROUP_SIZES);
    NEXT_KEYS = kernel("compress/bwt/next_keys").tuning(GROUP_SIZES);
    ORDER = kernel("compress/bwt/order");
    LAST_COLUMN = kernel("compress/bwt/last_column");

    COLUMN_KEYS = kernel("compress/unbwt/keys");
    CUT = kernel("compress/unbwt/cut");
    PLACE = kernel("compress/unbwt/place");
    TEXT = kernel("compress/unbwt/text");

    RECENT = kernel("compress/mtf/recent");
    FIRST_LISTS = kernel("compress/mtf/first_lists");
    COMBINE = kernel("compress/mtf/combine").choices(DIRECTIONS);
    REPLAY = kernel("compress/mtf/replay").choices(DIRECTIONS);

    LENGTHS = kernel("compress/huffman/lengths");
    BOOKS = kernel("compress/huffman/books");
    ENCODE = kernel("compress/huffman/encode");
    DECODE = kernel("compress/huffman/decode");

    RUN_STARTS = kernel("compress/pack/run_starts");
    PACK_RUNS = kernel("compress/pack/runs");
    PACK_SYMBOLS = kernel("compress/pack/symbols");
    CHOOSE = kernel("compress/pack/choose");
    PACK_HEADERS = kernel("compress/pack/headers");
    PACK_SELECTORS = kernel("compress/pack/selectors");
    PACK_GROUPS = kernel("compress/pack/groups");

    SEARCH = kernel("compress/unpack/search");
    READ_TABLES = kernel("compress/unpack/tables").workgroup(&ALONE);
    WALK = kernel("compress/unpack/walk").workgroup(&FEW);
    LEAP = kernel("compress/unpack/leap").workgroup(&MANY);
    READ_SYMBOLS = kernel("compress/unpack/symbols");
    RUN_STATES = kernel("compress/unpack/run_states");
    MEASURE = kernel("compress/unpack/measure").choices(CODES);
    EXPAND = kernel("compress/unpack/expand").choices(CODES);
    DERANDOMISE = kernel("compress/unpack/derandomise");
}
