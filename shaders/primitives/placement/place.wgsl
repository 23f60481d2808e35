// Moves runs of items from a section of a job, where they lie end to end, to their places in one section of its output.
//
// Each workgroup works out which part of each run lands in that section. The invocations then share those items out,
// and find an item's run by bisection. Traffic: what is moved, once each way.

#use lib/counting

// An item is this many elements.
#param parts: u32
// The place in the whole output of the first item of `output`.
#param first: u32
// For each run, of which there is at most one to a lane: its place in the whole output, and its items.
#read starts: u32
#read lengths: u32
#read source: T
#write output: T

// For each run: the moved elements that come before it, and where its own begin in `source` and in `output`.
var<workgroup> moved_before: array<u32, WORKGROUP>;
var<workgroup> sources: array<u32, WORKGROUP>;
var<workgroup> places: array<u32, WORKGROUP>;

fn run(group: u32, lane: u32) {
    var start = 0u;
    var length = 0u;
    if lane < lengths_len() {
        start = starts_at(lane);
        length = lengths_at(lane);
    }
    let skipped = clamp(params.first, start, start + length) - start;
    let moved = clamp(params.first + output_len() / params.parts, start, start + length) - start - skipped;
    sources[lane] = (workgroup_scan(lane, length).before + skipped) * params.parts;
    places[lane] = (start + skipped - params.first) * params.parts;
    workgroupBarrier();
    let scanned = workgroup_scan(lane, moved * params.parts);
    moved_before[lane] = scanned.before;
    workgroupBarrier();

    let end = min(scanned.total, output_len());
    for (var index = group * WORKGROUP + lane; index < end; index += params.groups * WORKGROUP) {
        var own = 0u;
        #for k in 1..9
        own += select(0u, WORKGROUP >> $k, moved_before[own + (WORKGROUP >> $k)] <= index);
        #end
        let within = index - moved_before[own];
        output_set(places[own] + within, source_at(sources[own] + within));
    }
}
