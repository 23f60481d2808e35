"""Times cuBLAS's int8 product, through PyTorch, on matrices of zeros and ones like those of `lanework bench`.

Packing the bits and reducing the int32 sums to bits are not timed.
"""

import json
import statistics
import time

import torch


def median_seconds(a: torch.Tensor, b: torch.Tensor) -> float:
    """The median of 15 products between events, after two seconds of warming up."""
    sums = torch.empty(a.shape[0], b.shape[1], dtype=torch.int32, device="cuda")
    torch._int_mm(a, b, out=sums)
    warm = time.perf_counter() + 2
    while time.perf_counter() < warm:
        torch.cuda.synchronize()
        for _ in range(15):
            torch._int_mm(a, b, out=sums)
    marks = [torch.cuda.Event(enable_timing=True) for _ in range(16)]
    marks[0].record()
    for mark in marks[1:]:
        torch._int_mm(a, b, out=sums)
        mark.record()
    torch.cuda.synchronize()
    return float(statistics.median(marks[run].elapsed_time(marks[run + 1]) for run in range(15))) / 1e3


def main() -> None:
    torch.manual_seed(6)
    cases = [("bits/gf2", 16384, 1 / 2), ("bits/gf2-4096", 4096, 1 / 2), ("bits/boolean", 16384, 1 / 128)]
    for name, size, density in cases:
        a, b = ((torch.rand(size, size, device="cuda") < density).to(torch.int8) for _ in range(2))
        # The tensor cores' fast kernels take A by rows and B by columns.
        seconds = median_seconds(a, b.t())
        print(
            json.dumps({"name": name, "peer": "cuBLAS int8", "seconds": seconds, "card": torch.cuda.get_device_name()})
        )


if __name__ == "__main__":
    main()
