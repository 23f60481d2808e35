// Four values that are stored as f16, which are read as those of f32 are.

#use sparse/product/quads_single
