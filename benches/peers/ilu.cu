// Times ILU(0) in natural order with cuSPARSE: factoring and analysing, and then the two triangular solves.

#include "matrices.cuh"

// The values of the factors, which have the pattern of the matrix.
Values factored(Matrix &a) {
    Values factors = a.values;
    cusparseMatDescr_t general;
    csrilu02Info_t info;
    CHECK(cusparseCreateMatDescr(&general));
    CHECK(cusparseCreateCsrilu02Info(&info));
    auto call = [&](auto function, auto... last) {
        CHECK(function(handle, a.size, a.values.size(), general, raw(factors), raw(a.offsets), raw(a.columns), info, last...));
    };
    int bytes;
    call(cusparseDcsrilu02_bufferSize, &bytes);
    thrust::device_vector<char> buffer(bytes);
    call(cusparseDcsrilu02_analysis, CUSPARSE_SOLVE_POLICY_USE_LEVEL, raw(buffer));
    call(cusparseDcsrilu02, CUSPARSE_SOLVE_POLICY_USE_LEVEL, raw(buffer));
    CHECK(cudaDeviceSynchronize());
    CHECK(cusparseDestroyCsrilu02Info(info));
    CHECK(cusparseDestroyMatDescr(general));
    return factors;
}

// One triangle of the factors, analysed for solves from one vector into another.
struct Triangle {
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t from, to;
    cusparseSpSVDescr_t plan;
    thrust::device_vector<char> buffer;

    Triangle(Matrix &a, Values &factors, cusparseFillMode_t side, cusparseDiagType_t diagonal, Values &b, Values &x) : matrix(a.csr()) {
        CHECK(cusparseSpMatSetValues(matrix, raw(factors)));
        CHECK(cusparseSpMatSetAttribute(matrix, CUSPARSE_SPMAT_FILL_MODE, &side, sizeof side));
        CHECK(cusparseSpMatSetAttribute(matrix, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal));
        CHECK(cusparseCreateDnVec(&from, a.size, raw(b), CUDA_R_64F));
        CHECK(cusparseCreateDnVec(&to, a.size, raw(x), CUDA_R_64F));
        CHECK(cusparseSpSV_createDescr(&plan));
        size_t bytes;
        call(cusparseSpSV_bufferSize, &bytes);
        buffer.resize(bytes);
        call(cusparseSpSV_analysis, raw(buffer));
    }

    ~Triangle() { CHECK(cusparseSpSV_destroyDescr(plan)); }

    template <typename Function, typename... Last> void call(Function function, Last... last) {
        CHECK(function(handle, AS_IT_IS, &ONE, matrix, from, to, CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, plan, last...));
    }
};

struct Ilu {
    Values factors;
    Triangle lower, upper;

    Ilu(Matrix &a, Values &b, Values &between, Values &x)
        : factors(factored(a)), lower(a, factors, CUSPARSE_FILL_MODE_LOWER, CUSPARSE_DIAG_TYPE_UNIT, b, between),
          upper(a, factors, CUSPARSE_FILL_MODE_UPPER, CUSPARSE_DIAG_TYPE_NON_UNIT, between, x) {}
};

// As for lanework, each run allocates afresh, and freeing the result is not timed.
template <typename Build> double building_seconds(Build build) {
    using Clock = std::chrono::steady_clock;
    auto run = [&] {
        auto start = Clock::now();
        auto built = build();
        CHECK(cudaDeviceSynchronize());
        return std::chrono::duration<double>(Clock::now() - start).count();
    };
    for (double warmed = 0; warmed < 2;) warmed += run();
    std::vector<double> seconds(15);
    std::generate(seconds.begin(), seconds.end(), run);
    std::sort(seconds.begin(), seconds.end());
    return seconds[seconds.size() / 2];
}

int main() {
    CHECK(cusparseCreate(&handle));
    Matrix a = stencil(128, 1);
    Values b = random_vector(a.size, 2), between(a.size), x(a.size);
    auto build = [&] { return Ilu(a, b, between, x); };
    report("ilu/setup", "cuSPARSE", building_seconds(build));
    Ilu ilu = build();
    report("ilu/apply", "cuSPARSE", median_seconds([&] {
        ilu.lower.call(cusparseSpSV_solve);
        ilu.upper.call(cusparseSpSV_solve);
    }));
}
