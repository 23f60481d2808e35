// The inputs and the timing method of `lanework bench`, for the CUDA drivers.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include <thrust/device_vector.h>
#include <thrust/tabulate.h>

// CUDA's libraries all report success as 0.
#define CHECK(call) check(static_cast<int>(call), #call)

inline void check(int status, const char *call) {
    if (status != 0) {
        std::fprintf(stderr, "%s failed with status %d\n", call, status);
        std::exit(1);
    }
}

// Value `index` of the SplitMix64 sequence that `seed` starts.
__host__ __device__ inline uint64_t random_bits(uint64_t seed, uint64_t index) {
    uint64_t mixed = seed + (index + 1) * 0x9e3779b97f4a7c15ull;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9ull;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebull;
    return mixed ^ (mixed >> 31);
}

// Uniform in [-1, 1).
__host__ __device__ inline double random_unit(uint64_t seed, uint64_t index) {
    return static_cast<double>(random_bits(seed, index) >> 11) / (1ull << 52) - 1.0;
}

template <typename T> T *raw(thrust::device_vector<T> &vector) { return thrust::raw_pointer_cast(vector.data()); }

template <typename T, typename Make> thrust::device_vector<T> tabulated(size_t length, Make make) {
    thrust::device_vector<T> vector(length);
    thrust::tabulate(vector.begin(), vector.end(), make);
    return vector;
}

// The median of 15 runs between events, after two seconds of warming up. The runs are queued without
// waiting, so that the host's time to launch them is hidden as far as it can be.
template <typename Work> double median_seconds(Work work) {
    constexpr int RUNS = 15;
    cudaEvent_t marks[RUNS + 1];
    for (auto &mark : marks) CHECK(cudaEventCreate(&mark));
    auto warm = std::chrono::steady_clock::now() + std::chrono::seconds(2);
    do {
        CHECK(cudaDeviceSynchronize());
        for (int run = 0; run < RUNS; run++) work();
    } while (std::chrono::steady_clock::now() < warm);
    CHECK(cudaEventRecord(marks[0]));
    for (int run = 1; run <= RUNS; run++) {
        work();
        CHECK(cudaEventRecord(marks[run]));
    }
    CHECK(cudaDeviceSynchronize());
    std::vector<float> milliseconds(RUNS);
    for (int run = 0; run < RUNS; run++) CHECK(cudaEventElapsedTime(&milliseconds[run], marks[run], marks[run + 1]));
    std::sort(milliseconds.begin(), milliseconds.end());
    return milliseconds[RUNS / 2] / 1e3;
}

// Prints one line of JSON for compare.py.
inline void report(const std::string &name, const std::string &peer, double seconds) {
    cudaDeviceProp card;
    CHECK(cudaGetDeviceProperties(&card, 0));
    std::printf("{\"name\": \"%s\", \"peer\": \"%s\", \"seconds\": %.9g, \"card\": \"%s\"}\n", name.c_str(), peer.c_str(),
                seconds, card.name);
}
