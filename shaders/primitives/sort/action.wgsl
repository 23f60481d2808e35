// What a pass does, which is the word after its counts. If all keys have the same digit, they are in its order already.

const SORTS = 0u;
const COPIES = 1u;
const RESTS = 2u;
