//! How much more memory this process can take before the system ends it.

#[cfg(target_os = "linux")]
mod linux;

/// The bytes that this process can still take, if the system says: on Linux, the least that the
/// machine, the process's cgroups and `ulimit` leave.
///
/// A large search asks this by itself, and stops with [`Limit::Memory`](crate::Limit::Memory) before
/// it runs out. Use it to choose a [`memory_limit`](crate::Search::memory_limit) that leaves more to
/// others.
#[must_use]
pub fn free_memory() -> Option<u64> {
    ask_system()
}

#[cfg(target_os = "linux")]
fn ask_system() -> Option<u64> {
    let read = |path: &std::path::Path| {
        let bytes = std::fs::read(path).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    };
    let sources = [
        linux::available,
        linux::left_in_cgroups,
        linux::left_by_ulimit,
    ];
    sources.into_iter().filter_map(|left| left(&read)).min()
}

#[cfg(not(target_os = "linux"))]
fn ask_system() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    Some(system.available_memory()).filter(|&bytes| bytes > 0)
}
