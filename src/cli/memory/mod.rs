//! The default memory limit.

#[cfg(target_os = "linux")]
mod linux;

/// For a system that does not say how much memory it has.
const UNKNOWN: u64 = 2 << 30;

/// Half of what the machine, the process's cgroups and `ulimit` leave to it.
///
/// The limit covers the search's tables. The other half is for the puzzle
/// itself, for what the allocator holds back, and for other programs.
pub fn default_limit() -> u64 {
    free().unwrap_or(UNKNOWN) / 2
}

#[cfg(target_os = "linux")]
fn free() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};

    let read = |path: &std::path::Path| {
        let bytes = std::fs::read(path).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    };
    // Without `/proc` the file cache cannot be told from memory in use, so half is taken for free.
    let machine = linux::available(&read).or_else(|| {
        let info = rustix::system::sysinfo();
        Some(info.totalram as u64 * u64::from(info.mem_unit) / 2)
    });
    let [address_space, data] = [Resource::As, Resource::Data].map(|it| getrlimit(it).current);
    let limits = [machine, linux::left_in_cgroups(&read), address_space, data];
    limits.into_iter().flatten().min()
}

#[cfg(not(target_os = "linux"))]
fn free() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    Some(system.available_memory()).filter(|&bytes| bytes > 0)
}
