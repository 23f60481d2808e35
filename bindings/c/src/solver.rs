//! The sparse solver.

use std::any::Any;
use std::ffi::{c_char, c_void};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use lanework::solve::{LinearSystem, Settings};
use lanework::{Array, Error, Gpu, Result, Scalar, sparse};

use crate::arguments::{Output, Type, create, destroy, input, invalid, not_null, optional_text, size, typed, upload};
use crate::device::{Device, gpu_of};
use crate::status::{Status, guarded};

/// A sparse matrix in compressed rows. A row's columns may come in any order, and entries at one place add up.
#[repr(C)]
pub struct Csr {
    /// A matrix that is not square is solved in the sense of least squares.
    pub rows: i64,
    /// The length of x.
    pub columns: i64,
    /// That of the values, and of b and x: real or complex.
    pub value_type: Type,
    /// That of the offsets and the indices: LANEWORK_I32, LANEWORK_I64, LANEWORK_U32 or LANEWORK_U64.
    pub index_type: Type,
    /// What the offsets and the indices count from: 0, or 1 as in Fortran.
    pub index_base: i32,
    /// Where each row starts, and then where the last ends: rows + 1 numbers.
    pub row_offsets: *const c_void,
    /// The column of each entry.
    pub column_indices: *const c_void,
    /// The value of each entry.
    pub values: *const c_void,
}

/// It returns 0 to go on, and anything else to cancel. While the matrix is factored, it gets 0 iterations and a residual
/// of 1, and may be called on other threads, one at a time. It may not use its solver, throw or jump out.
pub type Progress = Option<unsafe extern "C" fn(context: *mut c_void, iterations: i64, relative_residual: f64) -> i32>;

/// Set `size`. Whatever else is 0 or NULL is chosen from the matrix.
#[repr(C)]
pub struct Options {
    /// sizeof(lanework_solver_options), by which later versions know these fields.
    pub size: usize,
    /// Such as "cg", "gmres" or "direct".
    pub method: *const c_char,
    /// Such as "none", "jacobi" or "amg".
    pub preconditioner: *const c_char,
    /// The |b - Ax| / |b| to reach. The default is 1e-8, or 1e-5 in single precision, or else what rounding allows.
    pub tolerance: f64,
    /// A solve has also converged once |b - Ax| is at most this.
    pub absolute_tolerance: f64,
    /// The limit for each right-hand side.
    pub max_iterations: i64,
    /// It is called now and then while the solver works.
    pub progress: Progress,
    /// What the callback gets. It is kept until the solver is destroyed.
    pub context: *mut c_void,
}

/// How a solve ended. With several right-hand sides, it is that of the worst.
#[repr(C)]
pub struct Report {
    /// Those of all the methods that were tried.
    pub iterations: i64,
    /// |b - Ax| / |b|, computed afresh from x.
    pub relative_residual: f64,
    /// The name of the method that gave x.
    pub method: [c_char; 32],
    /// The name of its preconditioner.
    pub preconditioner: [c_char; 32],
}

/// A sparse matrix on the device, with all that it takes to solve A x = b again and again.
pub struct Solver {
    value_type: Type,
    /// A `LinearSystem` of that type.
    system: Box<dyn Any + Send>,
    /// The caller's, from 0, in whose order new values come.
    offsets: Array<u32>,
    indices: Array<u32>,
    watcher: Watcher,
}

impl Solver {
    fn system<T: Scalar>(&mut self) -> &mut LinearSystem<T> {
        self.system.downcast_mut().expect("the system has the solver's type")
    }
}

/// The callback, with the address of its context.
#[derive(Clone, Default)]
struct Watcher(Arc<Mutex<(Progress, usize)>>);

impl Watcher {
    fn tell(&self, iterations: usize, residual: f64) -> ControlFlow<()> {
        let turn = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the header's conditions on the callback.
        let answer = turn.0.map_or(0, |callback| unsafe { callback(turn.1 as _, iterations as i64, residual) });
        if answer == 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

/// # Safety
/// `options` is null, or has the size that it states.
unsafe fn settings_of(options: *const Options) -> Result<(Settings, Watcher)> {
    let mut settings = Settings::new();
    if options.is_null() {
        return Ok((settings, Watcher::default()));
    }
    // SAFETY: every version starts with its size.
    let (stated, known) = (unsafe { options.cast::<usize>().read() }, size_of::<Options>());
    if stated != known {
        return Err(invalid(format!(
            "the options' size is {stated}; set it to sizeof(lanework_solver_options), {known}"
        )));
    }
    // SAFETY: the caller's promise, and the header's for the strings.
    let (options, [method, preconditioner]) =
        unsafe { (&*options, [(*options).method, (*options).preconditioner].map(|name| optional_text(name))) };
    settings.method = method.map(|name| name.parse()).transpose()?.unwrap_or_default();
    settings.preconditioner = preconditioner.map(|name| name.parse()).transpose()?;
    settings.tolerance = Some(options.tolerance).filter(|&tolerance| tolerance != 0.0);
    settings.absolute_tolerance = options.absolute_tolerance;
    settings.max_iterations = Some(size("max_iterations", options.max_iterations)?).filter(|&limit| limit > 0);
    let watcher = Watcher(Arc::new(Mutex::new((options.progress, options.context as usize))));
    if options.progress.is_some() {
        let [for_direct, for_spike] = [watcher.clone(), watcher.clone()];
        settings.direct = settings.direct.on_progress(move |_| for_direct.tell(0, 1.0));
        settings.spike = settings.spike.on_progress(move |_| for_spike.tell(0, 1.0));
    }
    Ok((settings, watcher))
}

impl Csr {
    /// The numbers of one of its arrays, counted from 0. Each must then be under `end`.
    ///
    /// # Safety
    /// `data` has `len` numbers of the index type.
    unsafe fn read_from_zero(&self, what: &str, data: *const c_void, len: usize, end: usize) -> Result<Vec<u32>> {
        let (base, end) = (i128::from(self.index_base), end.min(u32::MAX as usize) as i128);
        let from_zero = |(place, number): (usize, i128)| match number - base {
            index if (0..end).contains(&index) => Ok(index as u32),
            _ => Err(invalid(format!("{what}[{place}] is {number}, but it must be from {base} to {}", base + end - 1))),
        };
        typed!(self.index_type, "whole", I => {
            // SAFETY: the caller's promise.
            let numbers = unsafe { input::<I>(what, data, len) }?;
            numbers.iter().map(|&number| i128::from(number)).enumerate().map(from_zero).collect()
        }, LANEWORK_I32: i32, LANEWORK_I64: i64, LANEWORK_U32: u32, LANEWORK_U64: u64)
    }

    /// # Safety
    /// The header's conditions.
    unsafe fn upload_pattern(&self, gpu: &Gpu) -> Result<[Array<u32>; 2]> {
        let (rows, columns, base) = (size("rows", self.rows)?, size("columns", self.columns)?, self.index_base);
        if !matches!(base, 0 | 1) {
            return Err(invalid(format!("index_base is {base}, but it must be 0 or 1")));
        }
        // SAFETY: the caller's promise.
        let offsets = unsafe { self.read_from_zero("row_offsets", self.row_offsets, rows + 1, usize::MAX) }?;
        // With the wrong base, the last offset would lead past the end of the other arrays.
        if offsets[0] != 0 || !offsets.is_sorted() {
            return Err(invalid(format!("row_offsets must start at index_base, which is {base}, and never fall")));
        }
        // SAFETY: the same.
        let indices =
            unsafe { self.read_from_zero("column_indices", self.column_indices, offsets[rows] as usize, columns) }?;
        Ok([gpu.upload(&offsets)?, gpu.upload(&indices)?])
    }
}

/// Copies a matrix to the device. `options` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_solver_create(
    device: Option<&Device>,
    matrix: Option<&Csr>,
    options: *const Options,
    solver: *mut *mut Solver,
) -> Status {
    // SAFETY: the header's conditions.
    unsafe {
        create("solver", solver, || {
            let (gpu, matrix, (settings, watcher)) =
                (gpu_of(device)?, not_null("matrix", matrix)?, settings_of(options)?);
            let ([offsets, indices], columns) = (matrix.upload_pattern(gpu)?, matrix.columns as usize);
            typed!(matrix.value_type, T in scalars => {
                sparse::check_declared_size::<T>(gpu, (offsets.len() - 1, columns), indices.len())?;
                let values = upload::<T>(gpu, "values", matrix.values, indices.len())?;
                let system = LinearSystem::new(sparse::Csr::from_arrays(columns, &offsets, &indices, &values)?, settings)?;
                Ok(Solver { value_type: matrix.value_type, system: Box::new(system), offsets, indices, watcher })
            })
        })
    }
}

/// Chooses the method, and builds its factors or its preconditioner, by solving for a right-hand side of its own.
/// Without this call, the first solve does that.
#[unsafe(no_mangle)]
pub extern "C" fn lanework_solver_analyse(solver: Option<&mut Solver>) -> Status {
    guarded(|| {
        let solver = not_null("solver", solver)?;
        let watcher = solver.watcher.clone();
        typed!(solver.value_type, T in scalars => {
            solver.system::<T>().prepare_with_progress(|at| watcher.tell(at.iterations, at.relative_residual))
        })
    })
}

/// Replaces the values, which come in the order of the first ones. The next solve keeps the method, and the ordering or
/// the aggregates. After a failure, the solver is as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_solver_update(solver: Option<&mut Solver>, values: *const c_void) -> Status {
    guarded(|| {
        let solver = not_null("solver", solver)?;
        typed!(solver.value_type, T in scalars => {
            let columns = solver.system::<T>().matrix().columns();
            // SAFETY: the header's conditions.
            let values = unsafe { upload::<T>(solver.indices.gpu(), "values", values, solver.indices.len()) }?;
            let matrix = sparse::Csr::from_arrays(columns, &solver.offsets, &solver.indices, &values)?;
            solver.system::<T>().update(matrix.values())
        })
    })
}

/// Solves for `count` right-hand sides, which lie one after another in `b`, as their solutions do in `x`.
///
/// `guess` is laid out like `x`, or is NULL for zeros, and `x` may be `guess` or `b`. `report` may be NULL. After
/// LANEWORK_NOT_CONVERGED, `x` and the report are those of the best iterate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_solver_solve(
    solver: Option<&mut Solver>,
    count: i64,
    b: *const c_void,
    guess: *const c_void,
    x: *mut c_void,
    report: *mut Report,
) -> Status {
    guarded(|| {
        let (solver, count) = (not_null("solver", solver)?, size("count", count)?);
        let (gpu, watcher) = (solver.indices.gpu().clone(), solver.watcher.clone());
        if count == 0 {
            return Err(invalid("count is 0, but there must be a right-hand side".into()));
        }
        typed!(solver.value_type, T in scalars => {
            let system = solver.system::<T>();
            let [b_len, x_len] = [system.matrix().rows(), system.matrix().columns()].map(|len| len.saturating_mul(count));
            // SAFETY: the header's conditions.
            let (b, result) = unsafe { (upload::<T>(&gpu, "b", b, b_len)?, Output::new("x", x, x_len)?) };
            // SAFETY: the same.
            let mut x = if guess.is_null() { gpu.zeros(x_len) } else { unsafe { upload(&gpu, "guess", guess, x_len) } }?;
            let outcome = system.solve_with_progress(&b, &mut x, |at| watcher.tell(at.iterations, at.relative_residual));
            if let Ok(own) | Err(Error::NotConverged { report: own, .. }) = &outcome {
                result.receive(&x)?;
                if !report.is_null() {
                    let used = system.details().used().map_or("", |attempt| attempt.preconditioning.name());
                    let (iterations, relative_residual) = (own.iterations as i64, own.relative_residual);
                    let [method, preconditioner] = [own.method, used].map(padded);
                    // SAFETY: the same.
                    unsafe { report.write(Report { iterations, relative_residual, method, preconditioner }) };
                }
            }
            outcome.map(drop)
        })
    })
}

fn padded(name: &str) -> [c_char; 32] {
    let mut text = [0; 32];
    text[..31].iter_mut().zip(name.bytes()).for_each(|(place, byte)| *place = byte as c_char);
    text
}

/// Frees the solver, which may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanework_solver_destroy(solver: *mut Solver) {
    // SAFETY: the header's conditions.
    unsafe { destroy(solver) }
}
