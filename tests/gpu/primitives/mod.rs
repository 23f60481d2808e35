mod integers;
mod reduce;
mod scan;
