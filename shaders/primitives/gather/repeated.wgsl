// The indices are where runs end, and the source is the run that an element lies in. There is at least one.

#use lib/partition_point name=runs_before Needle=u32 precedes=ends_by

fn ends_by(run_number: u32, item: u32) -> bool { return indices_at(run_number) <= item; }

fn output_count() -> u32 { return indices_at(indices_len() - 1u); }

fn source_of(item: u32) -> u32 { return runs_before(indices_len(), item); }
