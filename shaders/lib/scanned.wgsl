// The result of `workgroup_scan`. Two calls of that need a barrier between them.

struct Scanned {
    // The values of the lanes before this one, combined.
    before: $V,
    // The values of all lanes, combined.
    total: $V,
}
