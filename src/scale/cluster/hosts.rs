//! Who takes part in a cluster.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::Path;
use std::time::Duration;

use super::secret::Secret;
use crate::runtime::Error;

/// The processes that share a search, and which of them this one is; see
/// [`Search::cluster`](crate::Search::cluster).
///
/// Only a process that knows the [secret](Self::secret) can join. What they send after that is
/// neither encrypted nor signed.
#[derive(Clone, Debug)]
pub struct Cluster {
    pub(super) hosts: Vec<String>,
    pub(super) process: usize,
    pub(super) timeout: Duration,
    pub(super) secret: Option<Secret>,
}

impl Cluster {
    /// A cluster with one process at each `host:port`. This one is number `process`, counted from
    /// 0, and listens on that address alone. Every process must list the hosts in the same order.
    pub fn new(hosts: impl IntoIterator<Item = impl Into<String>>, process: usize) -> Self {
        Self {
            hosts: hosts.into_iter().map(Into::into).collect(),
            process,
            timeout: Duration::from_secs(30),
            secret: None,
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

    /// What each process must prove that it knows before it can join. It is never sent.
    ///
    /// The default is the file `.statesearch-secret` in the home folder, which is made at first use
    /// and which only its owner can read. So machines that share a home need no set-up.
    #[must_use]
    pub fn secret(mut self, secret: impl Into<Vec<u8>>) -> Self {
        self.secret = Some(Secret(secret.into()));
        self
    }

    /// The numbers of the other processes.
    pub(super) fn peers(&self) -> impl Iterator<Item = usize> {
        (0..self.hosts.len()).filter(|&peer| peer != self.process)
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
        } else if self
            .secret
            .as_ref()
            .is_some_and(|secret| secret.0.is_empty())
        {
            return refuse("found an empty secret, expected at least 1 byte".into());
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

    /// Those of this process's addresses at which all that dial it can reach it.
    pub(super) fn own_addresses(
        &self,
        resolved: &[Vec<SocketAddr>],
        is_local: impl Fn(IpAddr) -> bool,
    ) -> Result<Vec<SocketAddr>, Error> {
        let mut own = resolved[self.process].clone();
        let Some(loopback) = own.iter().map(SocketAddr::ip).find(IpAddr::is_loopback) else {
            return Ok(own);
        };
        let is_remote = |&peer: &usize| !resolved[peer].iter().any(|at| is_local(at.ip()));
        if let Some(peer) = (self.process + 1..resolved.len()).find(is_remote) {
            own.retain(|address| !address.ip().is_loopback());
            if own.is_empty() {
                return Err(Error::Cluster(format!(
                    "{} would listen on the loopback address {loopback}, which {} cannot reach; \
                     list this machine by its network address, or correct its name in /etc/hosts",
                    self.name(self.process),
                    self.name(peer)
                )));
            }
        }
        Ok(own)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where `process` would listen, on a machine whose network address is 192.0.2.1.
    fn listening(addresses: [&[&str]; 2], process: usize) -> Result<String, Error> {
        let parse = |address: &&str| SocketAddr::new(address.parse().unwrap(), 2101);
        let resolved = addresses.map(|list| list.iter().map(parse).collect());
        let is_local = |ip: IpAddr| ip.is_loopback() || ip == IpAddr::from([192, 0, 2, 1]);
        let own = Cluster::new(["a:2101", "b:2101"], process).own_addresses(&resolved, is_local)?;
        Ok(own[0].ip().to_string())
    }

    #[test]
    fn a_loopback_address_that_a_peer_must_reach_is_refused_with_the_cure() {
        let error = listening([&["127.0.1.1"], &["192.0.2.2"]], 0).unwrap_err();
        for words in [
            "loopback address 127.0.1.1",
            "process 1 (b:2101)",
            "/etc/hosts",
        ] {
            assert!(error.to_string().contains(words), "{error}");
        }
    }

    #[test]
    fn a_name_with_a_network_address_too_listens_there() {
        let both = listening([&["127.0.1.1", "192.0.2.1"], &["192.0.2.2"]], 0);
        assert_eq!(both.unwrap(), "192.0.2.1");
    }

    #[test]
    fn loopback_serves_where_no_other_machine_dials_it() {
        let one_machine = listening([&["127.0.1.1"], &["192.0.2.1"]], 0);
        let last = listening([&["192.0.2.2"], &["127.0.1.1"]], 1);
        assert_eq!([one_machine.unwrap(), last.unwrap()], ["127.0.1.1"; 2]);
    }
}
