//! The help, `info`, and the rules that every command follows.

use crate::support::{Folder, Run, assert_transcript};

/// Runs as on a machine with no adapter: this back end exists only in a browser.
fn run_without_adapter(folder: &Folder, arguments: &str) -> Run {
    folder.command(arguments).env("WGPU_BACKEND", "webgpu").output().unwrap().into()
}

#[test]
fn help_describes_each_command() {
    let runs = ["--help", "info --help", "solve --help", "matrix --help", "matrix info --help", "matrix apply --help"];
    assert_transcript!(Folder::new().transcript(&runs));
}

#[test]
fn bad_options_are_explained() {
    assert_transcript!(Folder::new().transcript(&[
        "info --tier fast",
        "info --limit memory",
        "info --limit speed=1",
        "info --limit memory_bytes=1GB",
        "info --adapter no-such-card",
    ]));
}

#[test]
fn info_lists_the_adapters_that_the_library_finds() {
    let folder = Folder::new();
    let (json, summary) = (folder.run("info --json --tier native").json(0), folder.run("info").stdout);
    let (listed, adapters) = (json["adapters"].as_array().unwrap(), lanework::Adapter::list());
    assert_eq!(listed.len(), adapters.len());
    for (listed, adapter) in listed.iter().zip(adapters) {
        assert_eq!(listed["name"], adapter.name);
        assert_eq!(listed["backend"], adapter.backend);
        assert_eq!(listed["f64"], if adapter.capabilities.native_f64 { "native" } else { "software" });
        assert!(summary.contains(&adapter.name));
    }
}

#[test]
fn the_cuda_tier_is_shown_or_refused_with_the_reason() {
    let (folder, available) = (Folder::new(), lanework::Gpu::builder().tier(lanework::Tier::Cuda).open().is_ok());
    let named = folder.run("info --tier cuda");
    let expected = if available { "cuda: compute capability" } else { "error: the cuda tier is not available: " };
    assert!((named.stdout + &named.stderr).contains(expected));
    assert!(folder.run("info --json --tier native").json(0)["chosen"]["cuda"].is_null());
}

#[test]
fn a_command_that_leaves_cuda_out_still_takes_the_tier_that_is_named() {
    let (folder, available) = (Folder::new(), lanework::Gpu::builder().tier(lanework::Tier::Cuda).open().is_ok());
    let solve = |tier| Run::from(folder.command("solve poisson2d:2").env("LANEWORK_TIER", tier).output().unwrap());
    for named in [solve("cuda"), folder.run("solve poisson2d:2 --tier cuda")] {
        assert_eq!(named.stderr.contains("the cuda tier is not available"), !available, "{}", named.stderr);
    }
    assert!(solve("fastest").stderr.contains("error: LANEWORK_TIER: "));
    assert!(!solve("").stderr.contains("error"));
}

#[test]
fn the_tier_and_limits_on_both_sides_of_the_subcommand_reach_the_device() {
    let arguments = "--limit memory_bytes=2MiB --json info --limit Binding-Bytes=4096 --limit storage_bindings=7";
    let run = Run::from(Folder::new().command(arguments).env("LANEWORK_TIER", "baseline").output().unwrap());
    let chosen = &run.json(0)["chosen"];
    assert_eq!([&chosen["tier"], &chosen["f64"]], ["baseline", "software"]);
    let limits = ["memory_bytes", "binding_bytes", "storage_bindings"].map(|name| &chosen["limits"][name]);
    assert_eq!(limits, [2 << 20, 4096, 7]);
}

#[test]
fn a_software_adapter_gets_one_line_and_is_refused_on_request() {
    let folder = Folder::new();
    let info = folder.run("info --json").json(0);
    let is_software = info["adapters"][info["chosen"]["index"].as_u64().unwrap() as usize]["kind"] == "software";
    let stderr = folder.run("solve poisson2d:2").stderr;
    assert_eq!(stderr.lines().filter(|line| line.contains("software adapter")).count(), usize::from(is_software));
    assert!(!stderr.contains("error") && !stderr.contains('\x1b'), "{stderr}");
    let required = folder.run("solve poisson2d:2 --require-gpu --json").json(is_software.into());
    assert_eq!(required["status"], if is_software { "no_adapter" } else { "converged" });
}

#[test]
fn without_an_adapter_only_matrix_info_works_and_the_others_say_what_to_install() {
    let folder = Folder::with_cases(&["io06_skew"]);
    assert_eq!(run_without_adapter(&folder, "matrix info io06.mtx --json").json(0)["entries"], 4);
    assert_eq!(run_without_adapter(&folder, "info --json").json(1)["adapters"], serde_json::json!([]));
    let solve = run_without_adapter(&folder, "solve poisson2d:2 --json");
    assert_eq!(solve.json(1)["status"], "no_adapter");
    assert!(solve.stderr.contains("mesa-vulkan-drivers"), "{}", solve.stderr);
}

#[test]
fn closed_pipes_leave_the_exit_status_alone() {
    for (arguments, status) in [("matrix info poisson2d:2", 0), ("--help", 0), ("matrix info none.mtx --json", 2)] {
        let (_, closed) = std::io::pipe().unwrap();
        let ended = Folder::new().command(arguments).stdout(closed.try_clone().unwrap()).stderr(closed).status();
        assert_eq!(ended.unwrap().code(), Some(status), "{arguments}");
    }
}

#[test]
fn a_closed_pipe_ends_each_command_without_a_word() {
    let folder = Folder::new();
    folder.write("a.txt", "1 1\n0 1\n");
    folder.write("model.toml", "species.A.count = 1");
    lanework::io::write_array(folder.path("x.npy"), &[2u32, 1]).unwrap();
    for (arguments, status) in [
        ("info --json", 0),
        ("solve poisson2d:1 --method lu", 0),
        ("eigen poisson2d:1 -k 1 --json", 0),
        ("matrix spy poisson2d:2", 0),
        ("array reduce x.npy", 0),
        ("bits convert a.txt", 0),
        ("simulate model.toml -o out --duration 0", 0),
        ("bench --list", 0),
        ("completions bash", 0),
        ("bzip2 -k a.txt --json", 0),
        // These have not done their job.
        ("bzip2 -dc a.txt.bz2", 1),
        ("bzip2 -dcf a.txt missing.txt", 1),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let run = Run::from(folder.command(arguments).stdout(closed).output().unwrap());
        let is_quiet = ["error", "panic", "Broken pipe"].iter().all(|word| !run.stderr.contains(word));
        assert!(run.status == status && is_quiet, "{arguments}: {}, {}", run.status, run.stderr);
    }
}

#[test]
#[cfg(unix)]
fn bash_completes_a_flag_and_its_values() {
    let folder = Folder::new();
    folder.write("completions.bash", &folder.run("completions bash").stdout);
    let offered = |before: &str, word: &str| {
        let call = format!(
            "COMP_WORDS=(lanework array scan {before} '{word}'); COMP_CWORD=4; _lanework lanework '{word}' {before}"
        );
        let script = format!("source completions.bash; {call}; echo ${{COMPREPLY[@]}}");
        let mut bash = std::process::Command::new("bash");
        String::from_utf8(bash.current_dir(folder.path("")).args(["-c", &script]).output().unwrap().stdout).unwrap()
    };
    assert_eq!((offered("x.npy", "--ex"), offered("--op", "m")), ("--exclusive\n".into(), "min max\n".into()));
}
