// Times CUB and cudaMemcpy on the cases of the primitives.

#include <cub/cub.cuh>

#include "common.cuh"

// Times a CUB call, which takes its temporary storage and the size of that.
template <typename Call> void time_cub(const char *name, Call call) {
    size_t bytes = 0;
    CHECK(call(nullptr, bytes));
    thrust::device_vector<char> storage(bytes);
    report(name, "CUB", median_seconds([&] { CHECK(call(raw(storage), bytes)); }));
}

template <typename T> thrust::device_vector<T> random_values(uint64_t seed, size_t length) {
    return tabulated<T>(length, [seed] __device__(size_t index) { return static_cast<T>(random_bits(seed, index)); });
}

int main() {
    const int length = 1 << 28;
    auto input = random_values<uint32_t>(1, length);
    thrust::device_vector<uint32_t> output(length);
    uint32_t *in = raw(input), *out = raw(output);

    report("copy", "cudaMemcpy",
           median_seconds([&] { CHECK(cudaMemcpyAsync(out, in, length * sizeof(uint32_t), cudaMemcpyDeviceToDevice)); }));
    time_cub("reduce", [&](void *storage, size_t &bytes) { return cub::DeviceReduce::Sum(storage, bytes, in, out, length); });
    time_cub("scan",
             [&](void *storage, size_t &bytes) { return cub::DeviceScan::InclusiveSum(storage, bytes, in, out, length); });
}
