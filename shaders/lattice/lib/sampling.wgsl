// What the two well-mixed kernels share. Each declares `counts`, which is by species and then by replicate.

#use lattice/lib/faults
#use lattice/lib/seed

#param steps: u32
#param species_count: u32
// By step, replicate and species.
#write samples: u32

// These words of `faults` follow those of the causes.
// The number of the latest launch that left a replicate with more to do.
const UNFINISHED = 12u;
// The bitwise or of all samples, from which the host sees whether they fit 8 or 16 bits.
const SAMPLE_BITS = 13u;
// The complement of the lowest replicate that has failed.
const FIRST_FAILED = 14u;

var<private> sample_bits: u32;

fn write_sample(step: u32, replicate: u32, replicates: u32) {
    let first = (step * replicates + replicate) * params.species_count;
    for (var species = 0u; species < params.species_count; species++) {
        let count = counts_at(species * replicates + replicate);
        samples_set(first + species, count);
        sample_bits |= count;
    }
}

// `unfinished` is the launch's number if the replicate has more to do, and otherwise 0.
fn end_launch(replicate: u32, unfinished: u32) {
    if unfinished > 0u {
        atomicStore(&faults_data[faults_index(UNFINISHED)], unfinished);
    }
    if (sample_bits & ~atomicLoad(&faults_data[faults_index(SAMPLE_BITS)])) != 0u {
        atomicOr(&faults_data[faults_index(SAMPLE_BITS)], sample_bits);
    }
    check_loops(params.step_low, replicate);
}
