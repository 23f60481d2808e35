// What a pass does. sort/count writes one of these as the last word of `counts`. If all keys have the same digit, they
// are already in order by it, so the pass only copies them or does nothing.

const SORTS = 0u;
const COPIES = 1u;
const RESTS = 2u;
