// A scan of an array into itself, through one binding.

#write_packed output: T

fn source_len() -> u32 { return output_len(); }
fn source_pack(pack: u32) -> array<T, T_PACK> { return output_pack(pack); }
