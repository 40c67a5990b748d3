//! File systems that refuse a system call. A seccomp filter on one thread stands in for them.

use std::path::Path;

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, c_int, c_long, c_ulong};
use statesearch::{Census, Error};
use tempfile::tempdir;

use crate::maze::{Maze, Moves};

/// A census on a thread of its own, for which the system answers `call` with `errno`.
fn census_without(call: c_long, errno: c_int, folder: &Path) -> Result<Census, Error> {
    let step = |code: u32, k, jf| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let search = || {
        let mut steps = [
            step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
            step(BPF_JMP | BPF_JEQ | BPF_K, call as u32, 1),
            step(BPF_RET | BPF_K, libc::SECCOMP_RET_ERRNO | errno as u32, 0),
            step(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW, 0),
        ];
        let program = libc::sock_fprog {
            len: steps.len() as u16,
            filter: steps.as_mut_ptr(),
        };
        let (on, off, mode): (c_ulong, c_ulong, c_ulong) = (1, 0, libc::SECCOMP_MODE_FILTER.into());
        // SAFETY: the only pointers are to `program` and its steps, which outlive the calls.
        unsafe {
            assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, on, off, off, off), 0);
            assert_eq!(
                libc::prctl(libc::PR_SET_SECCOMP, mode, &raw const program),
                0
            );
        }
        Maze::new(Moves::Grid(4)).on_disk(folder).explore()
    };
    std::thread::scope(|scope| scope.spawn(search).join().unwrap())
}

#[test]
fn a_file_system_without_locks_or_syncs_will_do() {
    for (call, errno) in [
        (libc::SYS_flock, libc::ENOSYS),
        (libc::SYS_flock, libc::ENOTSUP),
        (libc::SYS_flock, libc::ENOLCK),
        (libc::SYS_fsync, libc::ENOTSUP),
        (libc::SYS_fsync, libc::EINVAL),
    ] {
        let folder = tempdir().unwrap();
        for expanded in [16, 0] {
            let census = census_without(call, errno, folder.path()).unwrap();
            assert_eq!((census.total(), census.stats.expanded), (16, expanded));
        }
    }
}

#[test]
fn the_parent_of_a_new_folder_is_synced_and_a_real_failure_is_reported() {
    let parent = tempdir().unwrap();
    let error = census_without(libc::SYS_fsync, libc::EIO, &parent.path().join("new")).unwrap_err();
    let words = format!("cannot write to {}: ", parent.path().display());
    assert!(error.to_string().starts_with(&words), "{error}");
}
