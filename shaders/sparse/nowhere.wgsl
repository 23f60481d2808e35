// The index of something that doesn't exist.

const NOWHERE = 0xffffffffu;
