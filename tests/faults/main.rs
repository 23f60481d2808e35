//! Every family under faults: each must give the right answer or an error that names the fault.
//!
//! One test counts the whole process's memory, so they have a binary of their own and take turns.

mod heap;
mod jobs;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use jobs::JOBS;
use lanework::internals::{poison_scratch, sabotage};
use lanework::{Error, Gpu, Limit};

fn gpu() -> MutexGuard<'static, Gpu> {
    static SHARED: LazyLock<Mutex<Gpu>> = LazyLock::new(|| {
        let gpu = Gpu::open().unwrap();
        poison_scratch(&gpu);
        Mutex::new(gpu)
    });
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The times that the tests of threads and of memory repeat a job. `LANEWORK_REPEATS` raises it.
fn repeats() -> usize {
    std::env::var("LANEWORK_REPEATS").map_or(20, |text| text.parse().expect("LANEWORK_REPEATS is a number"))
}

#[test]
fn memory_refused_at_any_allocation_is_an_error_that_leaves_the_device_whole() {
    let gpu = gpu();
    let fuse = &sabotage(&gpu).allocation;
    for (name, job) in JOBS {
        job(&gpu).unwrap();
        gpu.trim();
        let held = gpu.memory().device_bytes;
        for index in 0.. {
            fuse.set(Some(index));
            let outcome = job(&gpu);
            let was_refused = fuse.seen() > index;
            fuse.set(None);
            gpu.trim();
            assert_eq!(gpu.memory().device_bytes, held, "{name}, after allocation {index}");
            match outcome {
                Err(Error::OutOfMemory { .. }) if was_refused => {}
                Err(other) => panic!("{name}, at allocation {index}: {other}"),
                Ok(()) if was_refused => {}
                Ok(()) if index > 3 => break,
                Ok(()) => panic!("{name} made only {index} allocations"),
            }
        }
    }
}

#[test]
fn a_device_that_is_destroyed_in_the_middle_of_a_job_is_an_error() {
    let shared = gpu();
    for (name, job) in JOBS {
        sabotage(&shared).submission.set(None);
        job(&shared).unwrap();
        let submissions = sabotage(&shared).submission.seen();
        // Each needs a device of its own, which compiles the kernels again.
        for index in [submissions / 2, submissions * 3 / 4] {
            let gpu = Gpu::open().unwrap();
            sabotage(&gpu).submission.set(Some(index));
            let outcome = job(&gpu);
            assert!(matches!(outcome, Err(Error::DeviceLost { .. })), "{name}, at submission {index}: {outcome:?}");
            assert!(matches!(job(&gpu), Err(Error::DeviceLost { .. })), "{name}, afterwards");
        }
    }
}

#[test]
fn work_that_is_silently_aborted_in_the_middle_of_a_job_is_an_error() {
    let shared = gpu();
    for (name, job) in JOBS {
        sabotage(&shared).dispatch.set(None);
        job(&shared).unwrap();
        let gpu = Gpu::open().unwrap();
        sabotage(&gpu).dispatch.set(Some(sabotage(&shared).dispatch.seen() / 2));
        let outcome = job(&gpu);
        assert!(matches!(outcome, Err(Error::DeviceLost { .. })), "{name}: {outcome:?}");
    }
}

#[test]
fn every_family_is_right_with_each_workgroup_in_a_submission_of_its_own() {
    let _turn = gpu();
    let gpu = Gpu::builder().limit(Limit::SubmissionMicroseconds, 0).open().unwrap();
    poison_scratch(&gpu);
    // The second thread's submissions would come between the parts of the first's if they could, and take its scratch.
    let threads = if gpu.adapter().backend == "gl" { 1 } else { 2 };
    for (name, job) in JOBS {
        let run = || job(&gpu).unwrap_or_else(|error| panic!("{name}: {error}"));
        std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(run))));
    }
}

#[test]
fn eight_threads_run_every_family_on_one_device() {
    let gpu = &*gpu();
    // A GL context serves one thread at a time.
    let threads = if gpu.adapter().backend == "gl" { 1 } else { 8 };
    std::thread::scope(|scope| {
        for thread in 0..threads {
            let jobs = JOBS.into_iter().cycle().skip(thread).take(repeats());
            scope.spawn(|| jobs.for_each(|(name, job)| job(gpu).unwrap_or_else(|error| panic!("{name}: {error}"))));
        }
    });
}

#[test]
fn repeating_a_job_grows_neither_host_nor_device_memory() {
    let gpu = gpu();
    for (name, job) in JOBS {
        let use_after = |runs| {
            (0..runs).try_for_each(|_| job(&gpu).and_then(|()| gpu.wait())).unwrap();
            (heap::bytes(), heap::bytes_with_driver(), gpu.memory())
        };
        gpu.trim();
        let ((heap_before, all_before, before), (heap, all, after)) = (use_after(5), use_after(repeats()));
        assert!(after.device_bytes <= before.device_bytes, "{name}: {before:?} became {after:?}");
        assert!(after.staging_bytes <= before.staging_bytes, "{name}: {before:?} became {after:?}");
        // rayon frees its queues' blocks late and in bulk, so the heap swings by tens of kilobytes.
        assert!(heap - heap_before < 128 << 10, "{name}: the heap grew by {} bytes", heap - heap_before);
        if let Some(growth) = all.zip(all_before).map(|(all, before)| all - before) {
            assert!(growth < 2 << 20, "{name}: with the driver's, the heap grew by {growth} bytes");
        }
    }
}
