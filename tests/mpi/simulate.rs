//! `lanework simulate` on two and three ranks.

use super::runs::{CELL, assert_same_files, files};
use super::support::Folder;
use super::{mpirun, only_error};

fn folder_with(model: &str) -> Folder {
    let folder = Folder::new();
    folder.write("model.toml", model);
    folder
}

/// Three ranks share the twelve planes of two replicates, so the middle one has a part of each.
#[test]
fn a_run_with_a_fresh_seed_resumes_on_other_ranks_and_writes_the_files_of_one() {
    let folder = folder_with(CELL);
    let first = mpirun(&folder, 3, "simulate model.toml -o spread --replicates 2 --duration 1.2 --json").json(0);
    assert!(first["ranks"] == 3 && first["message_bytes"].as_u64().unwrap() > 0, "{first}");
    mpirun(&folder, 2, "simulate model.toml -o spread --resume --duration 2 --json").json(0);
    folder.run(&format!("simulate model.toml -o alone --replicates 2 --seed {} --json", first["seed"])).json(0);
    assert_same_files(&folder.path(""), "alone", "spread");
}

#[test]
fn a_rank_may_have_no_well_mixed_replicate() {
    let folder = folder_with("species.A.count = 100\n[[reaction]]\nequation = 'A ->'\nrate = '0.5 /s'");
    let arguments = "simulate model.toml --seed 1 --replicates 2 --duration 3 --json -o";
    mpirun(&folder, 3, &format!("{arguments} spread")).json(0);
    folder.run(&format!("{arguments} alone")).json(0);
    assert_same_files(&folder.path(""), "alone", "spread");
}

/// There are two planes, so a third rank has none. Only the second has particles.
#[test]
fn a_fault_on_one_rank_is_printed_once_and_leaves_only_whole_files() {
    let model = "lattice = { size = [2, 2, 2], spacing = '1 m' }\nrun = { duration = '4 s', timestep = '1 s' }\n\
                 [species.A]\n[[place]]\nspecies = 'A'\nsite = [1, 0, 1]\ncount = 600\n";
    let folder = folder_with(&format!("{model}[[reaction]]\nequation = 'A -> 2 A'\nrate = '1e4 /s'"));
    let run = mpirun(&folder, 3, "simulate model.toml -o out --interval 1 --json");
    assert_eq!(run.json(1)["status"], "crowded");
    assert!(only_error(&run).contains("site [1, 0, 1] of replicate 0 in step 1 would hold more"), "{}", run.stderr);
    let written = files(&folder.path("out"));
    let names = ["counts.csv", "frame_000000.npy", "frame_000000.vti", "kymograph.csv", "run.json"];
    assert_eq!(Vec::from_iter(written.keys()), names);
    assert_eq!(written["counts.csv"], b"replicate,time,A\n0,0,600\n");

    folder.write("model.toml", &format!("{model}[[place]]\nspecies = 'A'\nsite = [1, 0, 1]\ncount = 600"));
    let run = mpirun(&folder, 2, "simulate model.toml -o out --overwrite");
    assert!(run.status == 1 && only_error(&run).starts_with("rank 1: the lattice is too crowded"), "{}", run.stderr);
    assert_eq!(files(&folder.path("out")), written);
}
