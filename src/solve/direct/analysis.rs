//! What a factorisation needs to know before any number is computed.

use std::fmt;
use std::sync::Arc;

use super::batches::Batches;
use super::diagonal::{Arrangement, Weakness, arrange_rows};
use super::fronts::Fronts;
use super::host::HostMatrix;
use super::tree::Tree;
use super::{DirectOptions, DirectProgress, Factoring, FillOrder};
use crate::error::{check_length, check_limit};
use crate::io::Triplets;
use crate::sparse::ordering::fill::{Adjacency, minimum_degree, nested_dissection};
use crate::sparse::ordering::{check_shape, inverse};
use crate::{Error, Result, Scalar};

/// The most entries in a column of the factors, since a remainder's entries are numbered by a `u32`.
const LONGEST_COLUMN: u64 = 46_000;

/// A graph with no more edges than this is ordered both ways at once.
const FEW_EDGES: usize = 200_000;

/// The tree of a solid mesh of n rows is a few times n^⅔ high, and minimum degree does badly there.
const MESH_HEIGHT: f64 = 8.0;

/// What the host takes for minimum degree, for each edge of the graph.
const DEGREE_SECONDS: f64 = 2e-7;

/// The order and the structure of a sparse matrix's factors. Clones share it, and it belongs to no device or number type.
///
/// It serves any matrix whose entries lie in the same places. The values steer its choices, so analyse typical ones.
///
/// ```
/// use lanework::solve::{Analysis, Direct, DirectOptions};
/// use lanework::sparse::{Csr, Stencil};
///
/// let matrix = Stencil::Poisson2d.triplets::<f32>(20)?;
/// let analysis = Analysis::new(&matrix)?;
/// println!("{} bytes, {:e} operations", analysis.bytes::<f32>(), analysis.operations());
///
/// let a = Csr::new(&lanework::Gpu::open()?, &matrix)?;
/// let factors = Direct::with_analysis(&a, &analysis, DirectOptions::new())?;
/// assert!(factors.analysis().entries() < 400 * 20);
/// # Ok::<(), lanework::Error>(())
/// ```
#[derive(Clone)]
pub struct Analysis(pub(super) Arc<Structure>);

pub(super) struct Structure {
    pub(super) factoring: Factoring,
    order: FillOrder,
    pub(super) fronts: Fronts,
    /// The place of each row among the columns, if they moved.
    pub(super) moved: Option<Vec<u32>>,
    /// The exponents of the powers of two that scale each row, and then each column.
    pub(super) exponents: Vec<i32>,
    /// The sign to give a pivot that is too small to have one.
    pub(super) missing_sign: f64,
    cost: Cost,
}

/// The cost of one triangle of the factors.
#[derive(Clone, Copy)]
struct Cost {
    entries: u64,
    operations: f64,
    height: usize,
}

impl Cost {
    fn of(tree: &Tree) -> Self {
        Self { entries: tree.entries(), operations: tree.operations(), height: tree.height() }
    }

    /// What a large GPU takes to factor and solve. Only comparisons use it.
    fn seconds(self, sides: usize) -> f64 {
        sides as f64 * (self.operations * 1e-13 + self.entries as f64 * 4e-10) + self.height as f64 * 4e-6
    }
}

impl Analysis {
    /// Analyses a square matrix, on all the host's cores.
    pub fn new<T: Scalar>(matrix: &Triplets<T>) -> Result<Self> {
        Self::with(matrix, &DirectOptions::new())
    }

    /// The same with options.
    pub fn with<T: Scalar>(matrix: &Triplets<T>, options: &DirectOptions) -> Result<Self> {
        crate::operator::check_square("a direct solver", matrix.rows(), matrix.columns())?;
        check_shape(matrix)?;
        Self::of(&HostMatrix::new(matrix)?, options, false)
    }

    /// With `matches`, LU moves the largest entries onto the diagonal even if that looks good enough.
    pub(super) fn of<T: Scalar>(matrix: &HostMatrix<T>, options: &DirectOptions, matches: bool) -> Result<Self> {
        options.on_progress.tell(DirectProgress::Analysing)?;
        let diagonal = matrix.diagonal();
        let symmetries = matrix.symmetries(&diagonal);
        let factoring = match (options.factoring, symmetries.is_hermitian, symmetries.is_symmetric) {
            (Some(Factoring::Cholesky | Factoring::Hermitian), false, _) => return Err(lacks("Hermitian")),
            (Some(Factoring::Symmetric), _, false) => return Err(lacks("symmetric")),
            (Some(given), ..) => given,
            (None, true, _) => Factoring::Hermitian,
            (None, _, true) => Factoring::Symmetric,
            (None, ..) => Factoring::Lu,
        };
        let weakness = (factoring != Factoring::Lu).then(|| Weakness::of(matrix, &diagonal));
        let Arrangement { moved, exponents } = match &weakness {
            Some(weakness) => weakness.arrangement(),
            None => arrange_rows(matrix, &diagonal, matches)?,
        };
        let graph = match &moved {
            Some(moved) => matrix.graph_of_sum(moved),
            None if symmetries.of_pattern => matrix.graph(),
            None => matrix.graph_of_sum(&Vec::from_iter(0..matrix.rows() as u32)),
        };
        let delay = |order: &mut [u32]| match &weakness {
            Some(weakness) => weakness.delay(matrix, order),
            None => vec![false; order.len()],
        };
        let Candidate { order, tree, is_second, cost } = best_order(&graph, options, factoring.sides(), &delay)?;
        let longest = tree.lengths.iter().max().map_or(0, |&length| length.into());
        check_limit("entries in a column of this matrix's factors", longest, LONGEST_COLUMN)?;
        options.on_progress.tell(DirectProgress::Analysing)?;
        let fronts = Fronts::new(&graph, &tree, &is_second)?;
        let missing_sign = weakness.map_or(1.0, |weakness| weakness.missing_sign(matrix));
        Ok(Self(Arc::new(Structure { factoring, order, fronts, moved, exponents, missing_sign, cost })))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.0.fronts.places.len()
    }

    /// The kind of factors.
    pub fn factoring(&self) -> Factoring {
        self.0.factoring
    }

    /// Where the order came from.
    pub fn order(&self) -> &FillOrder {
        &self.0.order
    }

    /// The entries of L with the diagonal, and for LU those of U too.
    pub fn entries(&self) -> u64 {
        let (sides, rows) = (self.0.factoring.sides() as u64, self.rows() as u64);
        sides * (self.0.cost.entries - rows) + rows
    }

    /// The additions and multiplications of a factorisation. A complex one takes four times as many real ones.
    pub fn operations(&self) -> f64 {
        self.0.factoring.sides() as f64 * self.0.cost.operations
    }

    /// The device memory of factors that are held as `T`. Fronts are dense, so it is more than their entries take.
    pub fn factor_bytes<T: Scalar>(&self) -> u64 {
        let numbers: u64 = self.0.fronts.all.iter().map(|front| front.panel_len()).sum();
        (self.0.factoring.sides() as u64 * numbers + 2 * self.rows() as u64) * size_of::<T>() as u64
    }

    /// About the most device memory that making those takes, beside the matrix.
    pub fn bytes<T: Scalar>(&self) -> u64 {
        let Structure { fronts, factoring, .. } = &*self.0;
        let remainders: u64 =
            Batches::new(fronts, factoring.sides(), (1 << 30) / size_of::<T>() as u64).slots.iter().sum();
        let words = 3 * fronts.borders.len() as u64 + 8 * self.rows() as u64 + 24 * fronts.all.len() as u64;
        self.factor_bytes::<T>() + remainders * size_of::<T>() as u64 + 4 * words
    }

    /// What a large GPU takes to factor and solve, roughly.
    pub(crate) fn seconds(&self) -> f64 {
        self.0.cost.seconds(self.0.factoring.sides())
    }
}

pub(super) fn lacks(symmetry: &str) -> Error {
    Error::invalid(format!("the matrix is not {symmetry}, as these factors need; give both its triangles, or use LU"))
}

struct Candidate {
    order: FillOrder,
    tree: Tree,
    /// Whether each row is the second of a 2 × 2 pivot.
    is_second: Vec<bool>,
    cost: Cost,
}

/// The order whose factors should take the least time. Nested dissection runs on all cores and minimum degree on one, so
/// a large graph gets minimum degree too only if its factors are dear.
fn best_order(
    graph: &Adjacency,
    options: &DirectOptions,
    sides: usize,
    delay: &(dyn Fn(&mut [u32]) -> Vec<bool> + Sync),
) -> Result<Candidate> {
    let weights = vec![1; graph.starts.len() - 1];
    let is_cancelled = || options.on_progress.ask(DirectProgress::Analysing).is_break();
    let candidate = |order: FillOrder| {
        let mut sequence = match &order {
            FillOrder::MinimumDegree => minimum_degree(graph, &weights, &is_cancelled).ok_or(Error::Cancelled {})?,
            FillOrder::NestedDissection => {
                nested_dissection(graph, &weights, &is_cancelled).ok_or(Error::Cancelled {})?
            }
            FillOrder::Given(given) => checked(given, weights.len())?,
        };
        let is_second = delay(&mut sequence);
        let tree = Tree::new(graph, &sequence);
        Ok(Candidate { order, cost: Cost::of(&tree), tree, is_second })
    };
    let (dissect, by_degree) = (|| candidate(FillOrder::NestedDissection), || candidate(FillOrder::MinimumDegree));
    let (first, second): (Result<_>, Result<_>) = match &options.order {
        Some(order) => return candidate(order.clone()),
        None if graph.neighbours.len() <= FEW_EDGES => rayon::join(dissect, by_degree),
        None => {
            let dissected = dissect()?;
            let is_mesh = dissected.cost.height as f64 <= MESH_HEIGHT * (weights.len() as f64).powf(2.0 / 3.0);
            if is_mesh || dissected.cost.seconds(sides) <= DEGREE_SECONDS * graph.neighbours.len() as f64 {
                return Ok(dissected);
            }
            (Ok(dissected), by_degree())
        }
    };
    let (first, second) = (first?, second?);
    Ok(if second.cost.seconds(sides) < first.cost.seconds(sides) { second } else { first })
}

fn checked(order: &[u32], rows: usize) -> Result<Vec<u32>> {
    check_length("the order of elimination", order.len(), rows)?;
    match inverse(order).iter().position(|&place| place == u32::MAX) {
        Some(column) => Err(Error::invalid(format!("the order leaves out column {column} (counting from 0)"))),
        None => Ok(order.to_vec()),
    }
}

impl fmt::Debug for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (factoring, order) = (self.factoring().name(), self.order().name());
        write!(f, "Analysis[{} rows, {factoring} by {order}, {} entries]", self.rows(), self.entries())
    }
}
