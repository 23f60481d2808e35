// Times CUB and cudaMemcpy on the cases of the primitives.

#include <cub/cub.cuh>
#include <thrust/scan.h>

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

struct IsOdd {
    __device__ bool operator()(uint32_t value) const { return value & 1; }
};

void time_streaming(int length) {
    auto input = random_values<uint32_t>(1, length);
    thrust::device_vector<uint32_t> output(length);
    uint32_t *in = raw(input), *out = raw(output);

    report("copy", "cudaMemcpy",
           median_seconds([&] { CHECK(cudaMemcpyAsync(out, in, length * sizeof(uint32_t), cudaMemcpyDeviceToDevice)); }));
    time_cub("reduce", [&](void *storage, size_t &bytes) { return cub::DeviceReduce::Sum(storage, bytes, in, out, length); });
    time_cub("scan",
             [&](void *storage, size_t &bytes) { return cub::DeviceScan::InclusiveSum(storage, bytes, in, out, length); });

    auto flags = tabulated<uint32_t>(length, [in] __device__(size_t index) { return in[index] & 1; });
    thrust::device_vector<int> count(1);
    time_cub("compact", [&](void *storage, size_t &bytes) {
        return cub::DeviceSelect::If(storage, bytes, in, out, raw(count), length, IsOdd());
    });
    time_cub("compact/flags", [&](void *storage, size_t &bytes) {
        return cub::DeviceSelect::Flagged(storage, bytes, in, raw(flags), out, raw(count), length);
    });
}

void time_grouping(int length) {
    auto input = random_values<uint32_t>(1, length);
    thrust::device_vector<uint32_t> output(length), bins(256);
    // CUB marks segments by equal keys, which take as many bytes as head flags do.
    auto keys = tabulated<uint32_t>(length, [] __device__(size_t index) {
        return static_cast<uint32_t>(random_bits(6, index)) % 1000 == 0;
    });
    thrust::inclusive_scan(keys.begin(), keys.end(), keys.begin());
    time_cub("scan/segmented", [&](void *storage, size_t &bytes) {
        return cub::DeviceScan::InclusiveSumByKey(storage, bytes, raw(keys), raw(input), raw(output), length);
    });
    // The levels have the samples' own type, which leaves out the one value 2^32 - 1.
    time_cub("histogram", [&](void *storage, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(storage, bytes, raw(input), raw(bins), 257, 0u, UINT32_MAX, length);
    });
}

template <typename Key> void time_keys(const char *name, int length) {
    auto keys = random_values<Key>(1, length);
    thrust::device_vector<Key> sorted(length);
    time_cub(name, [&](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(storage, bytes, raw(keys), raw(sorted), length);
    });
}

template <typename Key> void time_pairs(const char *name, thrust::device_vector<Key> keys) {
    int length = keys.size();
    auto values = random_values<uint32_t>(7, length);
    thrust::device_vector<Key> sorted_keys(length);
    thrust::device_vector<uint32_t> sorted_values(length);
    time_cub(name, [&](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(storage, bytes, raw(keys), raw(sorted_keys), raw(values), raw(sorted_values), length);
    });
}

int main() {
    time_streaming(1 << 28);
    time_grouping(1 << 27);
    time_keys<uint32_t>("sort/keys", 1 << 28);
    time_keys<uint64_t>("sort/keys-64", 1 << 27);
    time_pairs("sort/pairs", random_values<uint32_t>(1, 1 << 28));
    time_pairs("sort/pairs-1m", random_values<uint32_t>(1, 1 << 20));
    time_pairs("sort/depths", tabulated<float>(3000000, [] __device__(size_t index) {
        double radius = (1 - random_unit(1, index)) / 2, turn = (1 - random_unit(2, index)) / 2;
        return static_cast<float>(exp(sqrt(-2 * log(radius)) * cospi(2 * turn)));
    }));
    time_pairs("sort/zipf", tabulated<uint32_t>(1 << 26, [] __device__(size_t index) {
        return static_cast<uint32_t>(exp2(16 + 16 * random_unit(1, index)));
    }));
    time_pairs("sort/20-bits", tabulated<uint32_t>(1 << 28, [] __device__(size_t index) {
        return static_cast<uint32_t>(random_bits(1, index)) >> 12 | 0xa53u << 20;
    }));
}
