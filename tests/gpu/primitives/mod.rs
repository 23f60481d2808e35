mod reduce;
mod scan;
