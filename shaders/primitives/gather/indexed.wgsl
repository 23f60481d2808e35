// Each index names its source.

fn output_count() -> u32 { return item_count(indices_len()); }

fn source_of(item: u32) -> u32 { return indices_at(item); }
