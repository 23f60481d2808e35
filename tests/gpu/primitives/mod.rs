mod compact;
mod integers;
mod reduce;
mod scan;
mod scan_options;
mod sort;
mod user_wgsl;
