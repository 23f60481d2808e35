/* Every call of the C library, with right and wrong arguments. */
#include <complex.h>
#include <lanework.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(fact) check((fact), __LINE__)
#define OK(call) CHECK((call) == LANEWORK_OK)
#define FAILS(call, status, words) CHECK((call) == (status) && strstr(lanework_error_message(), (words)))
#define REFUSED(call, words) FAILS(call, LANEWORK_INVALID_ARGUMENT, words)

static lanework_device *device;

static void check(int is_true, int line) {
    if (!is_true) {
        fprintf(stderr, "api.c:%d: this does not hold; the latest message is: %s\n", line, lanework_error_message());
        exit(EXIT_FAILURE);
    }
}

static int are_near(const double *found, const double *expected, int length) {
    int near = 0;
    for (int at = 0; at < length; at++) {
        near += fabs(found[at] - expected[at]) < 1e-9;
    }
    return near == length;
}

/* [[4, 1], [2, 3]], with its first row out of order and its 3 in two parts. */
static const int32_t OFFSETS[] = {0, 2, 5}, COLUMNS[] = {1, 0, 1, 0, 1};
static const double VALUES[] = {1, 4, 1, 2, 2};
static const lanework_csr MATRIX = {2, 2, LANEWORK_F64, LANEWORK_I32, 0, OFFSETS, COLUMNS, VALUES};

static void new_values_come_in_the_callers_order_with_any_index_type_and_base(void) {
    const int64_t offsets[] = {1, 3, 6}, columns[] = {2, 1, 2, 1, 2};
    const lanework_csr forms[] = {MATRIX, {2, 2, LANEWORK_F64, LANEWORK_I64, 1, offsets, columns, VALUES}};
    for (int form = 0; form < 2; form++) {
        lanework_solver *solver;
        lanework_report report;
        double x[4] = {NAN, NAN, NAN, NAN};
        OK(lanework_solver_create(device, &forms[form], NULL, &solver));
        OK(lanework_solver_solve(solver, 2, (double[]){6, 8, 4, 2}, NULL, x, &report));
        CHECK(are_near(x, (double[]){1, 2, 1, 0}, 4) && report.relative_residual < 1e-8);
        CHECK(strcmp(report.preconditioner, "direct") == 0);

        /* [[1, 5], [0, 7]] */
        OK(lanework_solver_update(solver, (double[]){5, 1, 3, 0, 4}));
        FAILS(lanework_solver_update(solver, (double[]){NAN, 1, 3, 0, 4}), LANEWORK_NON_FINITE, "entry (0, 1)");
        OK(lanework_solver_solve(solver, 1, (double[]){11, 14}, x, x, NULL));
        CHECK(are_near(x, (double[]){1, 2}, 2));
        OK(lanework_solver_update(solver, (double[]){1, 1, 1, 1, 0}));
        FAILS(lanework_solver_solve(solver, 1, (double[]){1, 2}, NULL, x, NULL), LANEWORK_SINGULAR, "singular");
        REFUSED(lanework_solver_solve(solver, 1, NULL, NULL, x, NULL), "b is null");
        REFUSED(lanework_solver_solve(solver, -1, x, NULL, x, NULL), "count is -1");
        REFUSED(lanework_solver_solve(solver, INT64_MAX, x, NULL, x, NULL), "too long");
        lanework_solver_destroy(solver);
    }
}

static int32_t cancel(void *calls, int64_t iterations, double residual) {
    *(int *)calls += iterations >= 0 && residual >= 0;
    return 1;
}

static void a_solve_can_be_limited_and_cancelled(void) {
    const float complex values[] = {I, 4, 1, 2, 2}, b[] = {4 + 2 * I, 8};
    float complex x[2];
    const lanework_csr matrix = {2, 2, LANEWORK_COMPLEX_F32, LANEWORK_U32, 0, OFFSETS, COLUMNS, values};
    lanework_solver_options options = {.size = sizeof options, .method = "gmres", .preconditioner = "none"};
    lanework_solver *solver;
    lanework_report report;
    OK(lanework_solver_create(device, &matrix, &options, &solver));
    OK(lanework_solver_solve(solver, 1, b, NULL, x, &report));
    CHECK(cabsf(x[0] - 1) + cabsf(x[1] - 2) < 1e-4 && strcmp(report.method, "gmres") == 0);
    lanework_solver_destroy(solver);

    options.max_iterations = 1;
    OK(lanework_solver_create(device, &matrix, &options, &solver));
    FAILS(lanework_solver_solve(solver, 1, b, NULL, x, &report), LANEWORK_NOT_CONVERGED, "reached its limit");
    CHECK(report.iterations == 1 && report.relative_residual > 1e-3 && report.relative_residual < 1);
    lanework_solver_destroy(solver);

    int calls = 0;
    options = (lanework_solver_options){.size = sizeof options, .progress = cancel, .context = &calls};
    OK(lanework_solver_create(device, &MATRIX, &options, &solver));
    FAILS(lanework_solver_analyse(solver), LANEWORK_CANCELLED, "cancelled");
    CHECK(calls > 0);
    lanework_solver_destroy(solver);
}

static lanework_status create(lanework_csr matrix, lanework_solver_options options) {
    lanework_solver *solver = (lanework_solver *)&matrix;
    const lanework_status status = lanework_solver_create(device, &matrix, &options, &solver);
    CHECK(solver == NULL);
    return status;
}

static void a_bad_matrix_or_option_is_named(void) {
    const lanework_solver_options plain = {.size = sizeof plain};
    lanework_csr bad[] = {MATRIX, MATRIX, MATRIX, MATRIX, MATRIX, MATRIX, MATRIX, MATRIX};
    bad[0].index_base = 1;
    bad[1].row_offsets = (int32_t[]){1, 3, 6};
    bad[2].row_offsets = (int32_t[]){0, 5, 2};
    bad[3].columns = 1;
    bad[4].value_type = LANEWORK_I32;
    bad[5].index_type = 0;
    bad[6].values = NULL;
    bad[7].rows = -2;
    const char *words[] = {"row_offsets[0] is 0",      "must start at index_base", "never fall",
                           "column_indices[0] is 1",   "real or complex",          "0 is not the code",
                           "values is null",           "rows is -2"};
    for (int at = 0; at < 8; at++) {
        REFUSED(create(bad[at], plain), words[at]);
    }
    REFUSED(create(MATRIX, (lanework_solver_options){.size = 0}), "sizeof");
    REFUSED(create(MATRIX, (lanework_solver_options){.size = sizeof plain, .method = "magic"}), "no method `magic`");
    REFUSED(create(MATRIX, (lanework_solver_options){.size = sizeof plain, .tolerance = -1}), "tolerance");
    REFUSED(lanework_solver_create(device, &MATRIX, NULL, NULL), "solver is null");
    REFUSED(lanework_solver_analyse(NULL), "solver is null");
}

static void a_band_in_gbsvs_layout_is_solved_and_updated(void) {
    /* [[0, 2, 0], [1, 4, 2], [0, 1, 4]]. Nothing that is a NaN may count. */
    double ab[] = {NAN, NAN, 0, 1, NAN, 2, 4, 1, NAN, 2, 4, NAN}, x[] = {4, 15, 14};
    const double exact[] = {1, 2, 3};
    lanework_band *band;
    REFUSED(lanework_band_factor(device, LANEWORK_F64, 3, 1, 1, ab, 2, &band), "leading dimension is 2");
    OK(lanework_band_factor(device, LANEWORK_F64, 3, 1, 1, ab + 1, 4, &band));
    OK(lanework_band_solve(band, 'n', 1, x, x));
    CHECK(are_near(x, exact, 3));
    ab[2] = 5;
    OK(lanework_band_update(band, ab + 1));
    OK(lanework_band_solve(band, 'T', 1, (double[]){7, 13, 16}, x));
    CHECK(are_near(x, exact, 3));
    REFUSED(lanework_band_solve(band, 'X', 1, x, x), "trans is 'X'");
    lanework_band_destroy(band);
}

static void tridiagonal_systems_are_solved_side_by_side(void) {
    const double lower[] = {9, 1, 9, 3}, diagonal[] = {0, 1, 2, 1}, upper[] = {2, 9, 1, 9}, zeros[4] = {0};
    double x[] = {4, 3, 10, 13};
    OK(lanework_tridiagonal_solve(device, LANEWORK_F64, 2, 2, lower, diagonal, upper, x, x));
    CHECK(are_near(x, (double[]){1, 2, 3, 4}, 4));
    FAILS(lanework_tridiagonal_solve(device, LANEWORK_F64, 2, 2, zeros, zeros, zeros, x, x), LANEWORK_SINGULAR, "singular");
}

static void sorts_keep_ties_in_order_and_scans_run_in_place(void) {
    float keys[] = {2, -1, 2, 7};
    int64_t values[] = {INT64_MAX, 1, 2, 3};
    int32_t numbers[] = {3, -1, 4, 1};
    OK(lanework_sort_pairs(device, LANEWORK_F32, 4, keys, 8, values, 1));
    CHECK(keys[0] == 7 && keys[3] == -1 && memcmp(values, (int64_t[]){3, INT64_MAX, 2, 1}, sizeof values) == 0);
    OK(lanework_sort(device, LANEWORK_I32, 4, numbers, 0));
    OK(lanework_scan(device, LANEWORK_I32, LANEWORK_SUM, 1, 4, numbers, numbers));
    CHECK(memcmp(numbers, (int32_t[]){0, -1, 0, 3}, sizeof numbers) == 0);
    OK(lanework_scan(device, LANEWORK_I32, LANEWORK_MIN, 0, 4, numbers, numbers));
    CHECK(memcmp(numbers, (int32_t[]){0, -1, -1, -1}, sizeof numbers) == 0);
    OK(lanework_sort(device, LANEWORK_F64, 0, NULL, 0));
    REFUSED(lanework_sort(NULL, LANEWORK_F32, 4, keys, 0), "device is null");
    REFUSED(lanework_sort(device, LANEWORK_F32, 1, (char *)keys + 1, 0), "not aligned");
    REFUSED(lanework_sort_pairs(device, LANEWORK_F32, 4, keys, 3, values, 0), "value_bytes is 3");
    REFUSED(lanework_scan(device, LANEWORK_I32, 0, 0, 4, numbers, numbers), "operator");
}

static void bits_are_added_modulo_two(void) {
    /* The third row of A is the sum of the others, and has rubbish past its end. A row of B takes two words. */
    const uint32_t a[] = {3, 6, 5 | 64}, b[] = {1, 1, 3, 0, 8, 1};
    uint32_t c[6];
    int64_t rank;
    OK(lanework_gf2_multiply(device, 3, 3, 33, a, b, c));
    CHECK(memcmp(c, (uint32_t[]){2, 1, 11, 1, 9, 0}, sizeof c) == 0);
    OK(lanework_gf2_rank(device, 3, 3, a, &rank));
    CHECK(rank == 2);
    REFUSED(lanework_gf2_rank(device, 3, 3, a, NULL), "rank is null");
}

static void a_solver_outlives_its_device_and_null_handles_are_freed(void) {
    lanework_solver *solver;
    double x[] = {6, 8};
    OK(lanework_solver_create(device, &MATRIX, NULL, &solver));
    lanework_device_close(device);
    OK(lanework_solver_solve(solver, 1, x, NULL, x, NULL));
    CHECK(are_near(x, (double[]){1, 2}, 2));
    lanework_solver_destroy(solver);
    lanework_solver_destroy(NULL);
    lanework_band_destroy(NULL);
    lanework_device_close(NULL);
}

int main(void) {
    FAILS(lanework_device_open("no such card", &device), LANEWORK_NO_ADAPTER, "no such card");
    CHECK(device == NULL);
    OK(lanework_device_open(NULL, &device));
    new_values_come_in_the_callers_order_with_any_index_type_and_base();
    a_solve_can_be_limited_and_cancelled();
    a_bad_matrix_or_option_is_named();
    a_band_in_gbsvs_layout_is_solved_and_updated();
    tridiagonal_systems_are_solved_side_by_side();
    sorts_keep_ties_in_order_and_scans_run_in_place();
    bits_are_added_modulo_two();
    a_solver_outlives_its_device_and_null_handles_are_freed();
    /* The leak checker would take this for a reference. */
    device = NULL;
    return EXIT_SUCCESS;
}
