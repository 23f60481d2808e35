// Times cuSPARSE's CSR product. Each matrix is preprocessed, and the faster of the two algorithms counts.

#include <cusparse.h>
#include <thrust/binary_search.h>
#include <thrust/reduce.h>
#include <thrust/sort.h>

#include "common.cuh"

// An entry's place is its row in the high word and its column in the low one.
using Places = thrust::device_vector<uint64_t>;
using Values = thrust::device_vector<double>;

constexpr uint64_t NOWHERE = ~0ull;

void time_product(const char *name, int size, Places places, Values values) {
    thrust::sort_by_key(places.begin(), places.end(), values.begin());
    size_t inside = thrust::lower_bound(places.begin(), places.end(), NOWHERE) - places.begin();
    Places unique(inside);
    Values sums(inside);
    auto ends = thrust::reduce_by_key(places.begin(), places.begin() + inside, values.begin(), unique.begin(), sums.begin());
    size_t entries = ends.first - unique.begin();
    std::fprintf(stderr, "%s has %zu entries\n", name, entries);

    auto columns = tabulated<int>(entries, [place = raw(unique)] __device__(size_t entry) { return static_cast<int>(place[entry]); });
    auto row_starts = tabulated<uint64_t>(size + 1, [] __device__(size_t row) { return static_cast<uint64_t>(row) << 32; });
    thrust::device_vector<int> offsets(size + 1);
    thrust::lower_bound(unique.begin(), ends.first, row_starts.begin(), row_starts.end(), offsets.begin());
    auto x = tabulated<double>(size, [] __device__(size_t index) { return random_unit(2, index); });
    Values y(size);

    cusparseHandle_t handle;
    cusparseDnVecDescr_t x_vector, y_vector;
    CHECK(cusparseCreate(&handle));
    CHECK(cusparseCreateDnVec(&x_vector, size, raw(x), CUDA_R_64F));
    CHECK(cusparseCreateDnVec(&y_vector, size, raw(y), CUDA_R_64F));
    const double one = 1, zero = 0;
    double best = 1e9;
    for (auto algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
        cusparseSpMatDescr_t matrix;
        CHECK(cusparseCreateCsr(&matrix, size, size, entries, raw(offsets), raw(columns), raw(sums), CUSPARSE_INDEX_32I,
                                CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
        auto call = [&](auto function, auto last) {
            CHECK(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x_vector, &zero, y_vector, CUDA_R_64F, algorithm, last));
        };
        size_t bytes;
        call(cusparseSpMV_bufferSize, &bytes);
        thrust::device_vector<char> buffer(bytes);
        call(cusparseSpMV_preprocess, raw(buffer));
        best = std::min(best, median_seconds([&] { call(cusparseSpMV, raw(buffer)); }));
        CHECK(cusparseDestroySpMat(matrix));
    }
    report(name, "cuSPARSE", best);
}

// `reach` is the most axes along which a neighbour differs: 1 for seven points, and 3 for 27.
void time_stencil(const char *name, int side, int reach) {
    int size = side * side * side;
    auto places = tabulated<uint64_t>(size * 27ull, [=] __device__(size_t index) -> uint64_t {
        int row = index / 27, column = 0, moves = 0;
        for (int stride = side * side, digit = 9; digit > 0; stride /= side, digit /= 3) {
            int step = static_cast<int>(index % 27) / digit % 3 - 1, at = row / stride % side + step;
            if (at < 0 || at >= side) return NOWHERE;
            column += at * stride;
            moves += step != 0;
        }
        return moves <= reach ? static_cast<uint64_t>(row) << 32 | column : NOWHERE;
    });
    double diagonal = reach == 1 ? 6 : 26;
    auto values = tabulated<double>(places.size(), [=] __device__(size_t index) { return index % 27 == 13 ? diagonal : -1.0; });
    time_product(name, size, std::move(places), std::move(values));
}

void time_rmat(const char *name, int scale) {
    auto places = tabulated<uint64_t>(16ull << scale, [=] __device__(size_t edge) -> uint64_t {
        uint64_t row = 0, column = 0;
        for (int level = 0; level < scale; level++) {
            uint64_t draw = random_bits(3, edge * 8 + level / 4) >> (level % 4 * 16) & 0xffff;
            int quadrant = (draw >= 37356) + (draw >= 49807) + (draw >= 62259);
            row = row * 2 + quadrant / 2;
            column = column * 2 + quadrant % 2;
        }
        return row << 32 | column;
    });
    auto values = tabulated<double>(places.size(), [] __device__(size_t edge) { return random_unit(4, edge); });
    time_product(name, 1 << scale, std::move(places), std::move(values));
}

int main() {
    time_stencil("spmv/7pt/csr", 256, 1);
    time_stencil("spmv/27pt/csr", 160, 3);
    time_rmat("spmv/rmat/csr", 22);
}
