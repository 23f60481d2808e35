// A scan from one array into another.

#read_packed input: T
#write_packed output: T

fn load_pack(pack: u32) -> array<T, T_PACK> {
    return input_pack(pack);
}
