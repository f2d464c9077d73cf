//! The `retentio` command.

use std::process::ExitCode;

/// Quicker than the system's. It is built without large pages, which cost each busy thread megabytes.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // A write past a limit on file size then fails, as on a full disk, and does not kill the process.
    #[cfg(unix)]
    // SAFETY: no handler is installed, and no other thread has started.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    let program = std::env::current_exe().map_or_else(|_| "retentio".into(), Into::into);
    retentio_cli::run(std::iter::once(program).chain(std::env::args_os().skip(1))).into()
}
