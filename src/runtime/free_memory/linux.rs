//! What `/proc` and the cgroup files say about memory. Any of them may be missing.

use std::path::{Path, PathBuf};

/// Gives the text of a file.
pub type Read<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// The bytes that the machine can give without swapping.
pub fn available(read: Read) -> Option<u64> {
    let kibibytes = field(&read(Path::new("/proc/meminfo"))?, "MemAvailable:")?;
    Some(kibibytes.saturating_mul(1024))
}

/// What `ulimit -v` and `ulimit -d` leave, beyond what is mapped already.
pub fn left_by_ulimit(read: Read) -> Option<u64> {
    let limits = read(Path::new("/proc/self/limits"))?;
    let status = read(Path::new("/proc/self/status"))?;
    let left = |(limit, mapped)| {
        let taken = field(&status, mapped)?.saturating_mul(1024);
        Some(field(&limits, limit)?.saturating_sub(taken))
    };
    let kinds = [
        ("Max address space", "VmSize:"),
        ("Max data size", "VmData:"),
    ];
    kinds.into_iter().filter_map(left).min()
}

/// The least that the process's cgroup, or any above it, has left.
pub fn left_in_cgroups(read: Read) -> Option<u64> {
    // Inside a container, the top of the usual mounts is the container's own group.
    let usual = ["/sys/fs/cgroup", "/sys/fs/cgroup/memory"].map(PathBuf::from);
    let groups = own_groups(read).unwrap_or(usual.into());
    groups.iter().filter_map(|group| left_in(group, read)).min()
}

/// The folders of the process's groups and of those above them, as far as they are mounted.
fn own_groups(read: Read) -> Option<Vec<PathBuf>> {
    let memberships = read(Path::new("/proc/self/cgroup"))?;
    let mounts = read(Path::new("/proc/self/mountinfo"))?;
    // `4:memory:/a/b` in version 1, and `0::/a/b` in version 2.
    let path_under = |controller: &str| {
        memberships.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
            lists(controllers, controller).then_some(Path::new(path))
        })
    };
    // `40 36 0:36 /a /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory` shows the group `/a`.
    let groups_in = |mount: &str| {
        let (place, kind) = mount.split_once(" - ")?;
        let own = match kind.split(' ').collect::<Vec<_>>()[..] {
            ["cgroup2", ..] => path_under("")?,
            ["cgroup", _, options] if lists(options, "memory") => path_under("memory")?,
            _ => return None,
        };
        let mut paths = place.split(' ').skip(3).map(unescaped);
        let (shown, folder) = (paths.next()?, paths.next()?);
        let below = own.strip_prefix(shown).unwrap_or(Path::new(""));
        Some(Vec::from_iter(below.ancestors().map(|up| folder.join(up))))
    };
    Some(mounts.lines().filter_map(groups_in).flatten().collect())
}

fn left_in(group: &Path, read: Read) -> Option<u64> {
    let stat = read(&group.join("memory.stat")).unwrap_or_default();
    // Above `memory.high` a group is slowed to a crawl. No limit is spelled `max`.
    let limits = ["memory.max", "memory.high", "memory.limit_in_bytes"]
        .map(|name| read(&group.join(name))?.trim().parse::<u64>().ok());
    let inherited = field(&stat, "hierarchical_memory_limit");
    let limit = limits.into_iter().flatten().chain(inherited).min()?;
    // The group's own "usage" counts its file cache, which gives way, so it is no guide.
    let sum = |names: [&str; 2]| {
        let bytes = names.into_iter().filter_map(|name| field(&stat, name));
        bytes.fold(0, u64::saturating_add)
    };
    let held = sum(["anon", "shmem"]).max(sum(["total_rss", "total_shmem"]));
    Some(limit.saturating_sub(held))
}

/// The number after `name`, in lines of names and numbers.
fn field(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| {
        let rest = line.strip_prefix(name)?.strip_prefix([' ', '\t'])?;
        rest.split_whitespace().next()?.parse().ok()
    })
}

fn lists(list: &str, item: &str) -> bool {
    list.split(',').any(|listed| listed == item)
}

/// The mount table writes a space or a backslash in octal. systemd's names are full of the latter.
fn unescaped(path: &str) -> PathBuf {
    path.replace("\\040", " ").replace("\\134", "\\").into()
}
