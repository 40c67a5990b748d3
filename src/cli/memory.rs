//! The default memory limit.

use sysinfo::System;

/// For a system that does not say how much memory it has.
const UNKNOWN: u64 = 2 << 30;

/// Half of what the machine, the container and `ulimit` leave to this process.
///
/// The limit covers the search's tables. The other half is for the puzzle
/// itself, for what the allocator holds back, and for other programs.
pub fn default_limit() -> u64 {
    let mut system = System::new();
    system.refresh_memory();
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0);
    // A container's "free" figure counts its file cache as used, so it is no guide.
    let container = system.cgroup_limits();
    let container = container.map(|limits| limits.total_memory.saturating_sub(limits.rss));
    let limits = [machine, container, ulimit()].into_iter().flatten();
    limits.min().unwrap_or(UNKNOWN) / 2
}

#[cfg(target_os = "linux")]
fn ulimit() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};

    let limits = [Resource::As, Resource::Data].into_iter();
    limits.filter_map(|limit| getrlimit(limit).current).min()
}

#[cfg(not(target_os = "linux"))]
fn ulimit() -> Option<u64> {
    None
}
