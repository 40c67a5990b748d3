//! Who takes part in a cluster.

use std::net::{SocketAddr, ToSocketAddrs};
use std::path::Path;
use std::time::Duration;

use crate::runtime::Error;

/// The processes that share a search, and which of them this one is; see
/// [`Search::cluster`](crate::Search::cluster).
///
/// Their traffic is neither authenticated nor encrypted, so it belongs on a trusted network.
#[derive(Clone, Debug)]
pub struct Cluster {
    pub(super) hosts: Vec<String>,
    pub(super) process: usize,
    pub(super) timeout: Duration,
}

impl Cluster {
    /// A cluster with one process at each `host:port`. This one is number `process`, counted from
    /// 0, and listens on that address alone. Every process must list the hosts in the same order.
    pub fn new(hosts: impl IntoIterator<Item = impl Into<String>>, process: usize) -> Self {
        Self {
            hosts: hosts.into_iter().map(Into::into).collect(),
            process,
            timeout: Duration::from_secs(30),
        }
    }

    /// Like [`new`](Self::new), from a file with one `host:port` a line. Blank lines, and anything
    /// after a `#`, are skipped.
    ///
    /// # Errors
    ///
    /// If the file cannot be read as text.
    pub fn from_file(path: impl AsRef<Path>, process: usize) -> Result<Self, Error> {
        let path = path.as_ref();
        let text = std::fs::read_to_string(path).map_err(|error| {
            Error::Cluster(format!(
                "cannot read the hosts in {}: {error}",
                path.display()
            ))
        })?;
        let lines = text.trim_start_matches('\u{feff}').lines();
        let hosts = lines
            .filter_map(|line| line.split('#').next())
            .map(str::trim);
        Ok(Self::new(hosts.filter(|host| !host.is_empty()), process))
    }

    /// How long to wait for a peer to start, or to hear from one that has, before giving up. The
    /// default is 30 seconds. A peer that is only busy is still heard from.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// How messages refer to `process`.
    pub(super) fn name(&self, process: usize) -> String {
        format!("process {process} ({})", self.hosts[process])
    }

    /// The addresses of each process, or what is wrong with the list.
    pub(super) fn resolve(&self) -> Result<Vec<Vec<SocketAddr>>, Error> {
        let refuse = |complaint: String| Err(Error::Cluster(complaint));
        let (process, count) = (self.process, self.hosts.len());
        if process >= count {
            return refuse(format!(
                "found process {process}, expected a number below {count}, the number of hosts"
            ));
        } else if self.timeout.is_zero() {
            return refuse("found a timeout of 0, expected a longer one".into());
        }
        let mut resolved: Vec<Vec<SocketAddr>> = Vec::new();
        for (process, host) in self.hosts.iter().enumerate() {
            let found = format!("found {host:?} for process {process}");
            let addresses: Vec<_> = match host.to_socket_addrs() {
                Ok(addresses) => addresses.collect(),
                Err(error) => return refuse(format!("{found}, expected host:port ({error})")),
            };
            if addresses.iter().any(|address| address.port() == 0) {
                return refuse(format!("{found}, expected a port other than 0"));
            } else if let Some(twin) = resolved.iter().position(|other| *other == addresses) {
                return refuse(format!(
                    "{found}, which is also the address of process {twin}"
                ));
            }
            resolved.push(addresses);
        }
        Ok(resolved)
    }
}
