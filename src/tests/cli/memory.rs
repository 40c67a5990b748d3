//! The default memory limit, on systems that are laid out in other ways.

#[path = "../../runtime/free_memory/linux.rs"]
mod linux;

use std::io::Cursor;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::kit::ships::Ship;
use crate::{Run, start};

const MOUNTS: &str = "/proc/self/mountinfo";
const GROUPS: &str = "/proc/self/cgroup";
const VERSION_2: &str = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n\
    30 22 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate";

fn left(files: &[(&str, &str)]) -> Option<u64> {
    linux::left_in_cgroups(&|path| {
        let file = files.iter().find(|(name, _)| Path::new(name) == path);
        file.map(|(_, text)| text.to_string())
    })
}

#[test]
fn the_tightest_of_a_services_groups_counts() {
    let service = |own, high, slice| {
        left(&[
            (MOUNTS, VERSION_2),
            (GROUPS, "0::/work.slice/a:b.service\n"),
            ("/cg/work.slice/a:b.service/memory.max", own),
            ("/cg/work.slice/a:b.service/memory.high", high),
            ("/cg/work.slice/memory.max", slice),
            ("/cg/work.slice/memory.stat", "anon 90\nfile 700\nshmem 10"),
            ("/cg/other.slice/memory.max", "1\n"),
        ])
    };
    assert_eq!(service("500\n", "max\n", "max\n"), Some(500));
    assert_eq!(service("500\n", "400\n", "900\n"), Some(400));
    assert_eq!(service("850\n", "max\n", "900\n"), Some(800));
    assert_eq!(service("max\n", "max\n", "50\n"), Some(0));
    assert_eq!(service("max\n", "max\n", "max\n"), None);
}

#[test]
fn a_version_1_group_counts_when_only_a_part_of_the_tree_is_mounted() {
    let mounts = "37 36 0:33 / /cpu rw - cgroup cgroup rw,cpu\n\
        40 36 0:36 /a\\134x2db /my\\040memory rw - cgroup cgroup rw,blkio,memory";
    let with = |stat| {
        left(&[
            (MOUNTS, mounts),
            (GROUPS, "5:cpu:/\n4:blkio,memory:/a\\x2db/job\n0::/"),
            ("/my memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("/my memory/job/memory.limit_in_bytes", "600\n"),
            ("/my memory/job/memory.stat", stat),
        ])
    };
    assert_eq!(with("shmem 5\ntotal_rss 95\ntotal_shmem 5"), Some(500));
    assert_eq!(with("hierarchical_memory_limit 300"), Some(300));
}

#[test]
fn ulimit_leaves_what_is_not_yet_mapped() {
    let left = |space: &str, data: &str| {
        let limits = format!("Max data size {data} unlimited\nMax address space {space} 99999");
        linux::left_by_ulimit(&|path| match path.ends_with("limits") {
            true => Some(limits.clone()),
            false => Some("VmSize:\t 4 kB\nVmData:\t 1 kB".into()),
        })
    };
    assert_eq!(left("5000", "unlimited"), Some(904));
    assert_eq!(left("5000", "1500"), Some(476));
    assert_eq!(left("4000", "1500"), Some(0));
    assert_eq!(left("unlimited", "unlimited"), None);
}

#[test]
fn missing_and_garbled_files_say_nothing() {
    assert_eq!(left(&[]), None);
    assert_eq!(left(&[(MOUNTS, " - cgroup2\n-"), (GROUPS, "0::\n:")]), None);
    assert_eq!(left(&[("/sys/fs/cgroup/memory.max", "700")]), Some(700));
    let available = |text: &'static str| linux::available(&|_| Some(text.into()));
    assert_eq!(available("MemFree: 1 kB\nMemAvailable:  2 kB"), Some(2048));
    assert_eq!(available("MemAvailable:"), None);
}

#[test]
#[ignore = "needs `unshare` and user namespaces"]
fn the_program_keeps_to_its_own_group_and_runs_without_proc() {
    let run_after = |setup: &str, args: &str| {
        let script = format!("mount -t tmpfs none /proc && {setup} && exec \"$0\" {args}");
        let mut command = Command::new("unshare");
        command.args([
            "-rm",
            "sh",
            "-c",
            &script,
            env!("CARGO_BIN_EXE_statesearch"),
        ]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        Run::of(start(&mut command, Cursor::new(Ship::hard().text()))).json()
    };
    let args = "nonary --players 16 --json --strategy bfs --time-limit";
    let bare = run_after("true", &format!("{args} 50ms"));
    assert_eq!(bare["stats"]["stopped_by"], "time");

    let group = "cd /proc && mkdir -p self cg/job && echo 0::/job > self/cgroup \
        && echo '1 1 0:1 / /proc/cg rw - cgroup2 none rw' > self/mountinfo \
        && echo 8000000 > cg/job/memory.max";
    let stats = &run_after(group, &format!("{args} 10s"))["stats"];
    assert_eq!(stats["stopped_by"], "memory");
    assert!(stats["peak_bytes"].as_u64() < Some(8_000_000), "{stats}");
}
