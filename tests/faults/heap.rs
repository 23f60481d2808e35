//! Counts of the bytes that the process has on the heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

struct Counted(AtomicIsize);

#[global_allocator]
static HEAP: Counted = Counted(AtomicIsize::new(0));

// SAFETY: every call is passed on to the system's allocator as it is.
unsafe impl GlobalAlloc for Counted {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size() as isize, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size() as isize, Relaxed);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size() as isize, Relaxed);
        unsafe { System.dealloc(memory, layout) }
    }
}

/// Those of Rust's code.
pub fn bytes() -> isize {
    HEAP.0.load(Relaxed)
}

/// Those of the driver too, where the C library tells.
pub fn bytes_with_driver() -> Option<isize> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        /// glibc's `struct mallinfo2`.
        #[repr(C)]
        struct Usage([usize; 10]);
        const MAPPED: usize = 4;
        const IN_ARENAS: usize = 7;
        unsafe extern "C" {
            safe fn mallinfo2() -> Usage;
        }
        let Usage(fields) = mallinfo2();
        Some((fields[MAPPED] + fields[IN_ARENAS]) as isize)
    }
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    None
}
