//! Connecting each pair of processes, and checking that they run the same search.
//!
//! A process dials those before it in the list and accepts those after it. Nothing here blocks for
//! long, so a stray connection that stays silent holds nobody up.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::time::Duration;

use web_time::Instant;

use super::Cluster;

use crate::problem::{Arithmetic, Objective};
use crate::runtime::{Bounds, Error, Halt, Limits, Watch};

const MAGIC: u64 = u64::from_le_bytes(*b"SSEARCHC");
/// Changes whenever the messages do, or the version of timely.
const PROTOCOL: u64 = 1;
const POLL: Duration = Duration::from_millis(10);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(1);
/// How long to stay after a disagreement, so that the other peers hear of it too.
const GRACE: Duration = Duration::from_secs(2);
/// Beyond this many, the oldest connection that has not introduced itself is dropped.
const MOST_PENDING: usize = 64;

/// What all processes must agree on.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    /// The digest of the search's identity, once that is complete.
    pub(super) search: u64,
    /// The most moves that the cost bound and the depth limit allow.
    depth: Option<u32>,
    /// The `threads` option.
    threads: usize,
}

impl Terms {
    pub(crate) fn new<O: Objective>(bounds: &Bounds<O>, limits: &Limits) -> Self {
        // When moves weigh 1 `Bounds` has merged the two, and a census takes no cost bound.
        let depth = bounds
            .depth_limit
            .or(bounds.bound.map(|bound| bound.to_f64() as u32));
        Self {
            search: 0,
            depth,
            threads: limits.threads,
        }
    }
}

/// The first thing that each side of a connection sends: [`MAGIC`], the sender's number, then the
/// fields that must be equal.
#[derive(Clone, Copy)]
struct Hello([u64; 7]);

impl Hello {
    const BYTES: usize = size_of::<Self>();

    fn new(cluster: &Cluster, terms: Terms) -> Self {
        let (process, count) = (cluster.process as u64, cluster.hosts.len() as u64);
        let threads = if terms.threads == usize::MAX {
            0
        } else {
            terms.threads as u64
        };
        let depth = terms.depth.map_or(u64::MAX, u64::from);
        Self([
            MAGIC,
            process,
            PROTOCOL,
            count,
            terms.search,
            depth,
            threads,
        ])
    }

    fn parse(bytes: &[u8]) -> Option<Self> {
        let words: [[u8; 8]; 7] = bytes.as_chunks().0.try_into().ok()?;
        Some(Self(words.map(u64::from_le_bytes))).filter(|hello| hello.0[0] == MAGIC)
    }

    fn send(self, mut socket: &TcpStream) -> bool {
        socket
            .write_all(self.0.map(u64::to_le_bytes).as_flattened())
            .is_ok()
    }

    fn process(self) -> usize {
        usize::try_from(self.0[1]).unwrap_or(usize::MAX)
    }

    /// What sets `peer` apart from this process, if anything.
    fn difference(self, peer: Self) -> Option<String> {
        let field = (2..self.0.len()).find(|&field| self.0[field] != peer.0[field])?;
        let (ours, theirs) = (self.0[field], peer.0[field]);
        let threads = |count| {
            if count == 0 {
                "the default".into()
            } else {
                format!("{count}")
            }
        };
        Some(match field {
            2 => format!("runs another release: found protocol {theirs}, expected {ours}"),
            3 => format!("has another list of hosts: found {theirs} of them, expected {ours}"),
            4 => "runs another problem: its name, starts or kind of search differ".into(),
            5 => "has another cost bound or depth limit".into(),
            _ => format!(
                "has another thread count: found {}, expected {}",
                threads(theirs),
                threads(ours)
            ),
        })
    }
}

/// A connection that has not yet said who is on the other end.
struct Pending {
    socket: TcpStream,
    heard: Vec<u8>,
    /// The process that we dialled, or `None` if it dialled us.
    dialled: Option<usize>,
}

impl Pending {
    fn new(socket: TcpStream, dialled: Option<usize>) -> Option<Self> {
        socket.set_nonblocking(true).ok()?;
        Some(Self {
            socket,
            heard: Vec::new(),
            dialled,
        })
    }

    /// Reads what has arrived of the greeting. Returns whether more is to come.
    fn listen(&mut self) -> bool {
        let missing = (Hello::BYTES - self.heard.len()) as u64;
        let read = (&self.socket).take(missing).read_to_end(&mut self.heard);
        read.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }
}

struct Handshake<'a> {
    cluster: &'a Cluster,
    hello: Hello,
    pending: VecDeque<Pending>,
    peers: Vec<Option<TcpStream>>,
    /// The first disagreement, and when it came to light.
    mismatch: Option<(String, Instant)>,
    /// The last process that could not be dialled, and why.
    unreachable: Option<(usize, io::Error)>,
}

impl Handshake<'_> {
    fn missing(&self) -> impl Iterator<Item = usize> {
        let others = (0..self.peers.len()).filter(|&process| process != self.cluster.process);
        others.filter(|&process| self.peers[process].is_none())
    }

    fn dial(&mut self, addresses: &[Vec<SocketAddr>]) {
        let dialling = |process| {
            self.pending
                .iter()
                .any(|connection| connection.dialled == Some(process))
        };
        let next = self
            .missing()
            .filter(|&process| process < self.cluster.process && !dialling(process));
        for process in next.collect::<Vec<_>>() {
            let connect = |address| {
                let socket = TcpStream::connect_timeout(address, CONNECT_TIMEOUT);
                socket
                    .map_err(|error| self.unreachable = Some((process, error)))
                    .ok()
            };
            let Some(socket) = addresses[process].iter().find_map(connect) else {
                // Every peer is needed, so the others can wait, and one poll takes one timeout.
                break;
            };
            if self.hello.send(&socket) {
                self.pending.extend(Pending::new(socket, Some(process)));
            }
        }
    }

    fn accept(&mut self, listener: &TcpListener) {
        for socket in listener.incoming().map_while(Result::ok).take(MOST_PENDING) {
            self.pending.extend(Pending::new(socket, None));
        }
        for mut connection in std::mem::take(&mut self.pending) {
            if connection.listen() {
                self.pending.push_back(connection);
            } else if let Some(hello) = Hello::parse(&connection.heard) {
                self.admit(connection, hello);
            }
        }
        let mut excess = self.pending.len().saturating_sub(MOST_PENDING);
        self.pending.retain(|connection| {
            let dropped = excess > 0 && connection.dialled.is_none();
            excess -= usize::from(dropped);
            !dropped
        });
    }

    fn admit(&mut self, connection: Pending, hello: Hello) {
        let process = hello.process();
        let expected = match connection.dialled {
            Some(dialled) => process == dialled,
            // Even a caller with no place here gets an answer, from which it learns why.
            None => self.hello.send(&connection.socket) && process > self.cluster.process,
        };
        if expected && let Some(place @ None) = self.peers.get_mut(process) {
            *place = Some(connection.socket);
            if let Some(difference) = self.hello.difference(hello) {
                let complaint = format!("{} {difference}", self.cluster.name(process));
                self.mismatch.get_or_insert((complaint, Instant::now()));
            }
        }
    }
}

/// Whether `address` is this machine's own. Binding tells without sending anything.
fn is_local(address: IpAddr) -> bool {
    address.is_loopback() || UdpSocket::bind((address, 0)).is_ok()
}

/// A socket to each other process. The listener closes on return, so later callers are refused.
pub(super) fn connect(
    cluster: &Cluster,
    terms: Terms,
    watch: &Watch,
) -> Result<Vec<Option<TcpStream>>, Halt> {
    let addresses = cluster.resolve()?;
    let listener = TcpListener::bind(&cluster.own_addresses(&addresses, is_local)?[..])
        .and_then(|listener| listener.set_nonblocking(true).map(|()| listener))
        .map_err(|error| {
            Error::Cluster(format!(
                "{} cannot listen: {error}",
                cluster.name(cluster.process)
            ))
        })?;
    let mut handshake = Handshake {
        cluster,
        hello: Hello::new(cluster, terms),
        pending: VecDeque::new(),
        peers: addresses.iter().map(|_| None).collect(),
        mismatch: None,
        unreachable: None,
    };
    let began = Instant::now();
    loop {
        handshake.dial(&addresses);
        handshake.accept(&listener);
        let missing: Vec<_> = handshake
            .missing()
            .map(|process| cluster.name(process))
            .collect();
        let late = began.elapsed() >= cluster.timeout;
        let complaint = match handshake.mismatch {
            Some((complaint, since)) if missing.is_empty() || late || since.elapsed() >= GRACE => {
                complaint
            }
            None if missing.is_empty() => return Ok(handshake.peers),
            None if late => {
                let cause = match handshake.unreachable {
                    Some((process, error)) if handshake.peers[process].is_none() => {
                        format!("; the last try to connect to process {process} failed: {error}")
                    }
                    _ => String::new(),
                };
                let missing = missing.join(" and ");
                format!("{missing} did not join within {:?}{cause}", cluster.timeout)
            }
            _ => {
                watch.check()?;
                std::thread::sleep(POLL);
                continue;
            }
        };
        return Err(Error::Cluster(complaint).into());
    }
}
