// Times cuSPARSE's tridiagonal solvers. They overwrite b with x, so the time of restoring the inputs is taken off.

#include <cusparse.h>

#include "common.cuh"

using Values = thrust::device_vector<double>;

constexpr int ROWS = 1 << 24;

// `count` systems of `len` rows, whose rows are `step` apart. cuSPARSE needs zeros outside each matrix.
struct Systems {
    Values lower, diagonal, upper, b, x;

    Systems(int len, int step, double shift) : x(ROWS) { fill(len, step, shift); }

    void fill(int len, int step, double shift) {
        lower = tabulated<double>(ROWS, [=] __device__(size_t i) { return i / step % len == 0 ? 0.0 : random_unit(6, i); });
        diagonal = tabulated<double>(ROWS, [=] __device__(size_t i) { return random_unit(7, i) + shift; });
        upper = tabulated<double>(ROWS, [=] __device__(size_t i) { return i / step % len == len - 1 ? 0.0 : random_unit(8, i); });
        b = tabulated<double>(ROWS, [] __device__(size_t i) { return random_unit(2, i); });
    }
};

void copy(Values &from, Values &to) {
    CHECK(cudaMemcpyAsync(raw(to), raw(from), ROWS * sizeof(double), cudaMemcpyDeviceToDevice));
}

// `call(function, last)` passes all the arguments that a solver shares with its function for the buffer's size.
template <typename Restore, typename Call, typename Size, typename Solve>
void time_solver(const char *name, Restore restore, Call call, Size size, Solve solve) {
    size_t bytes;
    call(size, &bytes);
    thrust::device_vector<char> buffer(bytes);
    double both = median_seconds([&] {
        restore();
        call(solve, raw(buffer));
    });
    report(name, "cuSPARSE", both - median_seconds(restore));
}

int main() {
    cusparseHandle_t handle;
    CHECK(cusparseCreate(&handle));
    Systems s(ROWS, 1, 0);
    auto restore = [&] { copy(s.b, s.x); };
    auto single = [&](auto function, auto last) {
        CHECK(function(handle, ROWS, 1, raw(s.lower), raw(s.diagonal), raw(s.upper), raw(s.x), ROWS, last));
    };
    time_solver("tridiagonal/pivoted", restore, single, cusparseDgtsv2_bufferSizeExt, cusparseDgtsv2);
    s.fill(ROWS, 1, 3);
    time_solver("tridiagonal/dominant", restore, single, cusparseDgtsv2_nopivot_bufferSizeExt, cusparseDgtsv2_nopivot);

    constexpr int LEN = 512, COUNT = ROWS / LEN;
    s.fill(LEN, 1, 3);
    auto strided = [&](auto function, auto last) {
        CHECK(function(handle, LEN, raw(s.lower), raw(s.diagonal), raw(s.upper), raw(s.x), COUNT, LEN, last));
    };
    time_solver("tridiagonal/batch", restore, strided, cusparseDgtsv2StridedBatch_bufferSizeExt, cusparseDgtsv2StridedBatch);

    // Algorithm 0 is Thomas's, which overwrites the upper diagonal too.
    s.fill(LEN, COUNT, 3);
    Values upper(ROWS);
    auto restore_both = [&] {
        restore();
        copy(s.upper, upper);
    };
    auto interleaved = [&](auto function, auto last) {
        CHECK(function(handle, 0, LEN, raw(s.lower), raw(s.diagonal), raw(upper), raw(s.x), COUNT, last));
    };
    time_solver("tridiagonal/interleaved", restore_both, interleaved, cusparseDgtsvInterleavedBatch_bufferSizeExt,
                cusparseDgtsvInterleavedBatch);
}
