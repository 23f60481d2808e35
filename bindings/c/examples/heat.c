/* Heat on a square plate whose edges are cold, by implicit steps that grow longer. The solver is made once, and each step
 * gives it new values.
 *
 *     cc heat.c $(pkg-config --cflags --libs lanework) -lm && ./a.out
 */
#include <lanework.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 24, POINTS = SIDE * SIDE, STEPS = 4 };

static int32_t offsets[POINTS + 1], columns[5 * POINTS];
static double values[5 * POINTS], start[POINTS], heat[POINTS];

static void check(lanework_status status) {
    if (status != LANEWORK_OK) {
        fprintf(stderr, "error: %s\n", lanework_error_message());
        exit(EXIT_FAILURE);
    }
}

/* The identity, plus `step` times the five-point Laplacian. */
static void assemble(double step) {
    int32_t entries = 0;
    for (int32_t point = 0; point < POINTS; point++) {
        const int32_t x = point % SIDE, y = point / SIDE;
        const int32_t others[] = {x > 0 ? point - 1 : -1, x < SIDE - 1 ? point + 1 : -1, y > 0 ? point - SIDE : -1,
                                  y < SIDE - 1 ? point + SIDE : -1};
        columns[entries] = point;
        values[entries++] = 1 + 4 * step;
        for (int side = 0; side < 4; side++) {
            if (others[side] >= 0) {
                columns[entries] = others[side];
                values[entries++] = -step;
            }
        }
        offsets[point + 1] = entries;
    }
}

int main(void) {
    /* The slowest mode keeps its shape, so the exact result is known. */
    const double angle = acos(-1.0) / (SIDE + 1), rate = 4 - 4 * cos(angle);
    for (int point = 0; point < POINTS; point++) {
        const int x = point % SIDE, y = point / SIDE;
        heat[point] = start[point] = sin(angle * (x + 1)) * sin(angle * (y + 1));
    }

    const lanework_csr matrix = {.rows = POINTS,
                                 .columns = POINTS,
                                 .value_type = LANEWORK_F64,
                                 .index_type = LANEWORK_I32,
                                 .index_base = 0,
                                 .row_offsets = offsets,
                                 .column_indices = columns,
                                 .values = values};
    const lanework_solver_options options = {.size = sizeof options, .tolerance = 1e-10};
    lanework_device *device;
    lanework_solver *solver;
    assemble(1);
    check(lanework_device_open(NULL, &device));
    check(lanework_solver_create(device, &matrix, &options, &solver));
    check(lanework_solver_analyse(solver));
    printf("lanework %s on %s\n", lanework_version(), lanework_device_name(device));

    double left = 1, error = 0;
    for (int step = 1; step <= STEPS; step++) {
        lanework_report report;
        assemble(step);
        check(lanework_solver_update(solver, values));
        check(lanework_solver_solve(solver, 1, heat, NULL, heat, &report));
        printf("step %d: %s, with a residual of %.1e\n", step, report.method, report.relative_residual);
        left /= 1 + step * rate;
    }
    lanework_solver_destroy(solver);
    lanework_device_close(device);

    for (int point = 0; point < POINTS; point++) {
        error += fabs(heat[point] - left * start[point]) / POINTS;
    }
    printf("%.1f%% of the heat is left, and the mean error is %.1e\n", 100 * left, error);
    return error < 1e-9 ? EXIT_SUCCESS : EXIT_FAILURE;
}
