/* lanework: sparse and banded solvers, sorts, scans and GF(2) matrices on any vendor's GPU.
 *
 * Every pointer is to the host's memory, and no array is kept once its call returns. A call that can fail returns a
 * lanework_status, and lanework_error_message() then says why. Any thread may use a device at any time, but only one
 * at a time may use a solver or a band. */

#ifndef LANEWORK_H
#define LANEWORK_H

/* scripts/c-header makes this file from bindings/c/src. */

#include <stddef.h>
#include <stdint.h>

// The factors of a banded matrix.
typedef struct lanework_band lanework_band;

// An open GPU. It keeps the kernels that it has compiled, so open one and use it throughout.
typedef struct lanework_device lanework_device;

// A sparse matrix on the device, with all that it takes to solve A x = b again and again.
typedef struct lanework_solver lanework_solver;

// LANEWORK_OK, or one of the failures.
typedef int32_t lanework_status;

// The type of an array's elements. A complex number is its real part and then its imaginary part.
typedef int32_t lanework_type;

// The operator of a scan.
typedef int32_t lanework_operation;

// A sparse matrix in compressed rows. A row's columns may come in any order, and entries at one place add up.
typedef struct lanework_csr {
  // A matrix that is not square is solved in the sense of least squares.
  int64_t rows;
  // The length of x.
  int64_t columns;
  // That of the values, and of b and x: real or complex.
  lanework_type value_type;
  // That of the offsets and the indices: LANEWORK_I32, LANEWORK_I64, LANEWORK_U32 or LANEWORK_U64.
  lanework_type index_type;
  // What the offsets and the indices count from: 0, or 1 as in Fortran.
  int32_t index_base;
  // Where each row starts, and then where the last ends: rows + 1 numbers.
  const void *row_offsets;
  // The column of each entry.
  const void *column_indices;
  // The value of each entry.
  const void *values;
} lanework_csr;

// It returns 0 to go on, and anything else to cancel. While the matrix is factored, it gets 0 iterations and a residual
// of 1, and may be called on other threads, one at a time. It may not use its solver, throw or jump out.
typedef int32_t (*lanework_progress)(void *context, int64_t iterations, double relative_residual);

// Set `size`. Whatever else is 0 or NULL is chosen from the matrix.
typedef struct lanework_solver_options {
  // sizeof(lanework_solver_options), by which later versions know these fields.
  size_t size;
  // Such as "cg", "gmres" or "direct".
  const char *method;
  // Such as "none", "jacobi" or "amg".
  const char *preconditioner;
  // The |b - Ax| / |b| to reach. The default is 1e-8, or 1e-5 in single precision, or else what rounding allows.
  double tolerance;
  // A solve has also converged once |b - Ax| is at most this.
  double absolute_tolerance;
  // The limit for each right-hand side.
  int64_t max_iterations;
  // It is called now and then while the solver works.
  lanework_progress progress;
  // What the callback gets. It is kept until the solver is destroyed.
  void *context;
} lanework_solver_options;

// How a solve ended. With several right-hand sides, it is that of the worst.
typedef struct lanework_report {
  // Those of all the methods that were tried.
  int64_t iterations;
  // |b - Ax| / |b|, computed afresh from x.
  double relative_residual;
  // The name of the method that gave x.
  char method[32];
  // The name of its preconditioner.
  char preconditioner[32];
} lanework_report;

// float
#define LANEWORK_F32 1

// double
#define LANEWORK_F64 2

// float _Complex
#define LANEWORK_COMPLEX_F32 3

// double _Complex
#define LANEWORK_COMPLEX_F64 4

// int32_t
#define LANEWORK_I32 5

// int64_t
#define LANEWORK_I64 6

// uint32_t
#define LANEWORK_U32 7

// uint64_t
#define LANEWORK_U64 8

// From 0. Integers wrap.
#define LANEWORK_SUM 1

// From 1. Integers wrap.
#define LANEWORK_PRODUCT 2

// From the type's greatest value, or infinity. A NaN wins.
#define LANEWORK_MIN 3

// From the type's least value, or minus infinity. A NaN wins.
#define LANEWORK_MAX 4

// The call succeeded.
#define LANEWORK_OK 0

// An argument is null, out of range or of the wrong size.
#define LANEWORK_INVALID_ARGUMENT 1

// There is no GPU or software adapter, or none with that name.
#define LANEWORK_NO_ADAPTER 2

// The device or the host has no room.
#define LANEWORK_OUT_OF_MEMORY 3

// A size is past a limit of the device or of lanework.
#define LANEWORK_LIMIT 4

// The matrix is singular, or has a pivot that the chosen method cannot take.
#define LANEWORK_SINGULAR 5

// A solve stopped short of its tolerance.
#define LANEWORK_NOT_CONVERGED 6

// The input has an infinity or a NaN, or the result overflowed.
#define LANEWORK_NON_FINITE 7

// The progress callback asked to stop.
#define LANEWORK_CANCELLED 8

// The driver refused a call, or the device was lost. Open it again.
#define LANEWORK_DEVICE_FAILED 9

// A fault in lanework itself. Destroy the handle that the call was given.
#define LANEWORK_INTERNAL 10

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Factors a band with `lower` diagonals below the main one and `upper` above it, exchanging rows where that is needed.
//
// Counting from 0, entry (i, j) is `values[j * leading + upper + i - j]`, as for LAPACK's gbmv. For an array that is laid
// out for gbsv, pass the address of its element `lower`.
lanework_status lanework_band_factor(const struct lanework_device *device,
                                     lanework_type value_type,
                                     int64_t rows,
                                     int64_t lower,
                                     int64_t upper,
                                     const void *values,
                                     int64_t leading,
                                     struct lanework_band **band);

// Factors new values in the same layout. If that fails, solves are refused until an update succeeds.
lanework_status lanework_band_update(struct lanework_band *band, const void *values);

// Solves for `count` right-hand sides, which lie one after another. `x` may be `b`. As in LAPACK, `trans` is 'N' for
// the matrix, 'T' for its transpose and 'C' for its conjugate transpose.
lanework_status lanework_band_solve(struct lanework_band *band, char trans, int64_t count, const void *b, void *x);

// Frees the factors, which may be NULL.
void lanework_band_destroy(struct lanework_band *band);

// Solves `systems` tridiagonal systems of `rows` rows each, with partial pivoting. `x` may be `b`.
//
// All five arrays have rows * systems elements, system after system. Row i is
// `lower[i] * x[i - 1] + diagonal[i] * x[i] + upper[i] * x[i + 1] = b[i]`, so a system's first `lower` and last `upper`
// are ignored.
lanework_status lanework_tridiagonal_solve(const struct lanework_device *device,
                                           lanework_type value_type,
                                           int64_t rows,
                                           int64_t systems,
                                           const void *lower,
                                           const void *diagonal,
                                           const void *upper,
                                           const void *b,
                                           void *x);

// C = A B over GF(2), where A is `rows` by `inner` and B is `inner` by `columns`.
//
// A row of n bits takes (n + 31) / 32 words, and column j is bit j % 32 of word j / 32. Bits past the last column are
// ignored, and are written as zeros.
lanework_status lanework_gf2_multiply(const struct lanework_device *device,
                                      int64_t rows,
                                      int64_t inner,
                                      int64_t columns,
                                      const uint32_t *a,
                                      const uint32_t *b,
                                      uint32_t *c);

// The rank over GF(2) of a matrix in the same layout.
lanework_status lanework_gf2_rank(const struct lanework_device *device,
                                  int64_t rows,
                                  int64_t columns,
                                  const uint32_t *a,
                                  int64_t *rank);

// Opens the adapter with this index or part of a name. With NULL, that is LANEWORK_ADAPTER from the environment, or
// else the fastest.
lanework_status lanework_device_open(const char *adapter, struct lanework_device **device);

// A description of the adapter, which lasts as long as the handle.
const char *lanework_device_name(const struct lanework_device *device);

// Frees the handle, which may be NULL. Solvers and bands keep the GPU open until they are destroyed too.
void lanework_device_close(struct lanework_device *device);

// Sorts real or integer keys in place, in ascending order unless `descending` is not 0. NaNs count as the greatest.
lanework_status lanework_sort(const struct lanework_device *device,
                              lanework_type key_type,
                              int64_t length,
                              void *keys,
                              int32_t descending);

// The same, with each value following its key. A value is any 4 or 8 bytes, and equal keys keep their order.
lanework_status lanework_sort_pairs(const struct lanework_device *device,
                                    lanework_type key_type,
                                    int64_t length,
                                    void *keys,
                                    int32_t value_bytes,
                                    void *values,
                                    int32_t descending);

// Writes the running results of an operator over real or integer elements. `output` may be `input`. If `exclusive` is
// not 0, each leaves its own element out, so the first is the operator's identity.
lanework_status lanework_scan(const struct lanework_device *device,
                              lanework_type element_type,
                              lanework_operation operation,
                              int32_t exclusive,
                              int64_t length,
                              const void *input,
                              void *output);

// Copies a matrix to the device. `options` may be NULL.
lanework_status lanework_solver_create(const struct lanework_device *device,
                                       const struct lanework_csr *matrix,
                                       const struct lanework_solver_options *options,
                                       struct lanework_solver **solver);

// Chooses the method, and builds its factors or its preconditioner, by solving for a right-hand side of its own.
// Without this call, the first solve does that.
lanework_status lanework_solver_analyse(struct lanework_solver *solver);

// Replaces the values, which come in the order of the first ones. The next solve keeps the method, and the ordering or
// the aggregates. After a failure, the solver is as it was.
lanework_status lanework_solver_update(struct lanework_solver *solver, const void *values);

// Solves for `count` right-hand sides, which lie one after another in `b`, as their solutions do in `x`.
//
// `guess` is laid out like `x`, or is NULL for zeros, and `x` may be `guess` or `b`. `report` may be NULL. After
// LANEWORK_NOT_CONVERGED, `x` and the report are those of the best iterate.
lanework_status lanework_solver_solve(struct lanework_solver *solver,
                                      int64_t count,
                                      const void *b,
                                      const void *guess,
                                      void *x,
                                      struct lanework_report *report);

// Frees the solver, which may be NULL.
void lanework_solver_destroy(struct lanework_solver *solver);

// Why this thread's latest failed call failed. The text lasts until its next one fails.
const char *lanework_error_message(void);

// The library's version, such as "0.1.0".
const char *lanework_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LANEWORK_H */
