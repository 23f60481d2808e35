//! Transfers that move in several chunks.

use lanework::{Gpu, internals};

use super::arrays::Triple;
use crate::support::{Random, assert_same, open};

fn staging_mebibytes(gpu: &Gpu) -> u64 {
    gpu.memory().staging_bytes >> 20
}

#[test]
fn data_survives_more_chunks_than_are_in_flight_whether_small_or_large() {
    let (gpu, data) = (open(Gpu::builder()), Random(1).words((24 << 20) + 3));
    for bytes_for_large_chunks in [u32::MAX, 0] {
        internals::retune(&gpu, &[("BYTES_FOR_LARGE_CHUNKS", bytes_for_large_chunks)]);
        let array = gpu.upload(&data).unwrap();
        assert_same(&array.to_vec().unwrap(), &data, "streamed");
        assert_same(&array.read().unwrap().wait().unwrap(), &data, "as one handle");
    }
}

#[test]
fn elements_that_do_not_divide_a_chunk_survive() {
    let (gpu, words) = (open(Gpu::builder()), Random(2).words(3 * 1_500_001));
    let data: &[Triple] = bytemuck::cast_slice(&words);
    let array = gpu.upload(data).unwrap();
    assert!(array.slice(1..).unwrap().to_vec().unwrap() == data[1..]);
}

#[test]
fn large_staging_buffers_are_allocated_only_for_heavy_traffic_in_their_direction() {
    let (gpu, data) = (open(Gpu::builder()), vec![7u32; 8 << 20]);
    let mut array = gpu.upload(&data).unwrap();
    // Three buffers of 4 MiB carry the first 15 uploads of 32 MiB, and the 16th gets one of its own size.
    for _ in 2..16 {
        array.write(&data).unwrap();
    }
    assert_eq!(staging_mebibytes(&gpu), 12);
    array.write(&data).unwrap();
    assert_eq!(staging_mebibytes(&gpu), 12 + 32);
    assert!(array.to_vec().unwrap() == data);
    assert_eq!(staging_mebibytes(&gpu), 12 + 32 + 12);

    gpu.trim();
    array.write(&data).unwrap();
    assert_eq!(staging_mebibytes(&gpu), 12);
}
