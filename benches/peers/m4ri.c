// Times M4RI, on one core, on the bit matrices of `lanework bench`. M4RI is GPL, and only this driver links it.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <m4ri/m4ri.h>

// Value `index` of the SplitMix64 sequence that `seed` starts.
static uint64_t random_bits(uint64_t seed, uint64_t index) {
    uint64_t mixed = seed + (index + 1) * 0x9e3779b97f4a7c15ull;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9ull;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebull;
    return mixed ^ (mixed >> 31);
}

static mzd_t *half_full(uint64_t seed, int rows, int columns) {
    mzd_t *matrix = mzd_init(rows, columns);
    int words = (columns + 31) / 32;
    for (int row = 0; row < rows; row++) {
        for (int index = 0; index < words; index++) {
            int bits = columns - index * 32 < 32 ? columns - index * 32 : 32;
            word value = random_bits(seed, (uint64_t)row * words + index) & ((1ull << bits) - 1);
            mzd_xor_bits(matrix, row, index * 32, bits, value);
        }
    }
    return matrix;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static void report(const char *name, double seconds) {
    printf("{\"name\": \"%s\", \"peer\": \"M4RI\", \"seconds\": %.9g, \"card\": \"\"}\n", name, seconds);
}

// M4RI has three ways to the reduced echelon form, and the fastest counts.
enum { METHODS = 3 };

static double time_reduction(const mzd_t *matrix, int method) {
    mzd_t *work = mzd_copy(NULL, matrix);
    double start = now();
    method == 0 ? mzd_echelonize(work, 1) : method == 1 ? mzd_echelonize_m4ri(work, 1, 0) : mzd_echelonize_pluq(work, 1);
    double seconds = now() - start;
    mzd_free(work);
    return seconds;
}

static double least(const double seconds[METHODS]) {
    double best = seconds[0];
    for (int method = 1; method < METHODS; method++) best = seconds[method] < best ? seconds[method] : best;
    return best;
}

static void time_large(int size) {
    mzd_t *a = half_full(6, size, size), *b = half_full(7, size, size), *c = mzd_init(size, size);
    double start = now(), seconds[METHODS];
    mzd_mul(c, a, b, 0);
    report("bits/gf2", now() - start);
    for (int method = 0; method < METHODS; method++) seconds[method] = time_reduction(a, method);
    report("bits/echelon", least(seconds));
    mzd_free(a), mzd_free(b), mzd_free(c);
}

// Putting the columns in order is not timed, although lanework's time includes it.
static void time_batch(int count, int rows, int columns) {
    mzd_t *a = half_full(6, rows, columns), *turned = mzd_transpose(NULL, a);
    mzd_t *shuffled = mzd_init(columns, rows), *ordered = mzd_init(rows, columns);
    double seconds[METHODS] = {0};
    for (int item = 0; item < count; item++) {
        mzd_copy(shuffled, turned);
        for (int at = 1; at < columns; at++) mzd_row_swap(shuffled, at, random_bits(8, item * columns + at) % (at + 1));
        mzd_transpose(ordered, shuffled);
        for (int method = 0; method < METHODS; method++) seconds[method] += time_reduction(ordered, method);
    }
    report("bits/echelon-batch", least(seconds));
    mzd_free(a), mzd_free(turned), mzd_free(shuffled), mzd_free(ordered);
}

int main(void) {
    time_large(16384);
    time_batch(10000, 360, 900);
}
