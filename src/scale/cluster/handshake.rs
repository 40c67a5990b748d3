//! Connecting each pair of processes.
//!
//! A process dials those before it in the list and accepts those after it. No read blocks, so a
//! caller that stays silent holds nobody up.

use std::io::{self, ErrorKind};
use std::mem::take;
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::time::Duration;

use hmac::{KeyInit, Mac};
use web_time::Instant;

use super::greeting::{Greeting, Key};
use super::hosts::Cluster;
use super::secret::Secret;
use crate::runtime::{Error, Halt, Watch};

/// Changes whenever the messages do, or the version of timely.
const PROTOCOL: u32 = 2;
const POLL: Duration = Duration::from_millis(5);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);
/// Beyond this many, the oldest caller that has not given its proof is dropped.
const MOST_CALLERS: usize = 64;
const STRANGER: &str = "has another secret, search name, list of hosts or release";

pub(super) struct Handshake {
    cluster: Cluster,
    key: Key,
    addresses: Vec<Vec<SocketAddr>>,
    listener: TcpListener,
    began: Option<Instant>,
    /// Those that we dialled, then the callers from the newest on.
    greetings: Vec<Greeting>,
    sockets: Vec<Option<TcpStream>>,
    /// What may explain a timeout.
    hint: String,
}

impl Handshake {
    pub(super) fn listen(cluster: &Cluster, name: &str) -> Result<Self, Error> {
        let (addresses, own) = (cluster.resolve()?, cluster.process);
        let listener = TcpListener::bind(&cluster.own_addresses(&addresses, is_local)?[..])
            .and_then(|listener| listener.set_nonblocking(true).map(|()| listener))
            .map_err(|error| {
                Error::Cluster(format!("{} cannot listen: {error}", cluster.name(own)))
            })?;
        let secret = cluster.secret.clone().map_or_else(Secret::of_user, Ok)?;
        let key = Key::new_from_slice(&secret.0).expect("an HMAC takes a key of any length");
        Ok(Self {
            cluster: cluster.clone(),
            key: key.chain_update(format!("statesearch {PROTOCOL} {} {name}", addresses.len())),
            listener,
            began: None,
            greetings: Vec::new(),
            sockets: addresses.iter().map(|_| None).collect(),
            addresses,
            hint: String::new(),
        })
    }

    /// A socket to each other process. After a limit it goes on where it was.
    pub(super) fn connect(&mut self, watch: &Watch) -> Result<Vec<Option<TcpStream>>, Halt> {
        loop {
            let missing = self
                .cluster
                .peers()
                .filter(|&peer| self.sockets[peer].is_none());
            let missing: Vec<_> = missing.map(|peer| self.cluster.name(peer)).collect();
            let (hint, timeout) = (&self.hint, self.cluster.timeout);
            if missing.is_empty() {
                return Ok(take(&mut self.sockets));
            } else if self.began.get_or_insert_with(Instant::now).elapsed() >= timeout {
                let missing = missing.join(" and ");
                let complaint = format!("{missing} did not join within {timeout:?}{hint}");
                return Err(Error::Cluster(complaint).into());
            }
            watch.check()?;
            // Every peer is needed, so after one failure the others can wait.
            for peer in 0..self.cluster.process {
                if let Err(error) = self.dial(peer) {
                    self.hint =
                        format!("; the last try to connect to process {peer} failed: {error}");
                    break;
                }
            }
            for socket in self
                .listener
                .incoming()
                .map_while(Result::ok)
                .take(MOST_CALLERS / 8)
            {
                self.greetings
                    .splice(..0, Greeting::begin(socket, self.cluster.process, None));
            }
            self.greetings
                .sort_by_key(|greeting| greeting.dialled.is_none());
            self.greetings.truncate(self.sockets.len() + MOST_CALLERS);
            std::thread::sleep(POLL);
            self.hear()?;
        }
    }

    /// Dials `peer`, unless it has answered.
    fn dial(&mut self, peer: usize) -> io::Result<()> {
        let (own, dialled) = (self.cluster.process, Some(peer));
        if self.sockets[peer].is_none()
            && self
                .greetings
                .iter()
                .all(|greeting| greeting.dialled != dialled)
        {
            let mut socket = Err(ErrorKind::AddrNotAvailable.into());
            for address in &self.addresses[peer] {
                socket = socket.or_else(|_| TcpStream::connect_timeout(address, CONNECT_TIMEOUT));
            }
            let socket = socket?;
            // A call to a free port of this machine may be given that very port.
            if socket.local_addr()? != socket.peer_addr()? {
                self.greetings.push(Greeting::begin(socket, own, dialled)?);
            }
        }
        Ok(())
    }

    /// Takes each greeting as far as it can go.
    fn hear(&mut self) -> Result<(), Error> {
        for mut greeting in take(&mut self.greetings) {
            let heard = greeting.advance(&self.key).map_err(|error| error.kind());
            match (heard, greeting.dialled) {
                (Ok(peer), _) if self.cluster.peers().any(|known| known == peer) => {
                    self.sockets[peer] = Some(greeting.socket);
                }
                (Err(ErrorKind::WouldBlock), _) => self.greetings.push(greeting),
                (Err(ErrorKind::PermissionDenied), Some(peer)) => {
                    return Err(Error::Cluster(format!(
                        "{} {STRANGER}",
                        self.cluster.name(peer)
                    )));
                }
                (Err(ErrorKind::PermissionDenied), None) => {
                    self.hint = format!("; a caller was turned away, since it {STRANGER}");
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Whether `address` is this machine's own. Binding tells without sending anything.
fn is_local(address: IpAddr) -> bool {
    address.is_loopback() || UdpSocket::bind((address, 0)).is_ok()
}
