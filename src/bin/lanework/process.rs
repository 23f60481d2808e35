//! What the command needs of the operating system beyond the standard library.

use std::io::{self, Write};

/// Standard output, for data. Unlike `io::stdout`, it fails if it is closed or cannot be written.
pub fn data_output() -> io::Result<impl Write> {
    #[cfg(unix)]
    return unix::data_output();
    #[cfg(not(unix))]
    Ok(io::stdout())
}

/// Makes an interrupt remove the files that are still being written, and then end the process as it would have.
/// No other thread may have started.
pub fn remove_drafts_when_interrupted() {
    #[cfg(unix)]
    unix::watch_signals();
    #[cfg(windows)]
    windows::watch_console();
}

#[cfg(unix)]
mod unix {
    use std::fs::File;
    use std::io;
    use std::mem::zeroed;
    use std::os::fd::AsFd;
    use std::ptr::{null, null_mut};
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    static OUTPUT_WAS_CLOSED: AtomicBool = AtomicBool::new(false);

    /// Before `main`, Rust opens /dev/null in place of a closed stream. This runs before that.
    #[used]
    #[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func"))]
    #[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".init_array"))]
    static NOTE_OUTPUT: extern "C" fn() = {
        extern "C" fn note_output() {
            // SAFETY: this only asks about a descriptor.
            OUTPUT_WAS_CLOSED.store(unsafe { libc::fcntl(libc::STDOUT_FILENO, libc::F_GETFD) } == -1, Relaxed);
        }
        note_output
    };

    pub fn data_output() -> io::Result<File> {
        if OUTPUT_WAS_CLOSED.load(Relaxed) {
            return Err(io::Error::other("standard output is closed"));
        }
        io::stdout().as_fd().try_clone_to_owned().map(File::from)
    }

    /// Every later thread inherits the blocked signals, so only the one that waits for them gets them.
    pub fn watch_signals() {
        // SAFETY: each call gets a set or an action that is initialised and that outlives it.
        unsafe {
            let mut watched = zeroed();
            libc::sigemptyset(&mut watched);
            for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
                let mut action: libc::sigaction = zeroed();
                // One that is ignored, as under nohup, stays so.
                if libc::sigaction(signal, null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_DFL {
                    libc::sigaddset(&mut watched, signal);
                }
            }
            libc::pthread_sigmask(libc::SIG_BLOCK, &watched, null_mut());
            let watcher = std::thread::Builder::new().spawn(move || {
                let mut signal = 0;
                libc::sigwait(&watched, &mut signal);
                lanework::io::abandon_drafts();
                libc::signal(signal, libc::SIG_DFL);
                libc::pthread_sigmask(libc::SIG_UNBLOCK, &watched, null_mut());
                libc::raise(signal);
            });
            if watcher.is_err() {
                libc::pthread_sigmask(libc::SIG_UNBLOCK, &watched, null_mut());
            }
        }
    }
}

#[cfg(windows)]
mod windows {
    unsafe extern "system" {
        fn SetConsoleCtrlHandler(handler: extern "system" fn(u32) -> i32, adds: i32) -> i32;
    }

    /// Its 0 passes the event on to the handler that ends the process.
    extern "system" fn on_event(_: u32) -> i32 {
        lanework::io::abandon_drafts();
        0
    }

    pub fn watch_console() {
        // SAFETY: the handler has the signature that Windows expects, and runs on a thread of its own.
        unsafe { SetConsoleCtrlHandler(on_event, 1) };
    }
}
