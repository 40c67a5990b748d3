//! The transport: the thread that runs this process's timely worker.
//!
//! The dataflow only carries bytes, so the search itself may borrow its problem. And since this
//! thread never calls the problem, it keeps sending heartbeats however slow that is.

use std::cell::RefCell;
use std::io::{self, ErrorKind};
use std::net::TcpStream;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use web_time::Instant;

use serde_bytes::ByteBuf;
use timely::WorkerConfig;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{Allocator, Hooks};
use timely::dataflow::InputHandleVec;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::Operator;
use timely::worker::Worker;

use super::Cluster;
use super::connection::Connection;
use crate::runtime::Limit;

/// How soon a failed connection is noticed.
const POLL: Duration = Duration::from_millis(50);

/// Why a process leaves. It matters only to a peer that still expects a message.
#[derive(Clone)]
pub(super) enum LeaveReason {
    Stopped(Limit),
    Failed(String),
}

pub(super) enum Command {
    /// Send each message to its process.
    Send(Vec<(usize, Vec<u8>)>),
    Leave(LeaveReason),
}

pub(super) enum Event {
    Message(usize, Vec<u8>),
    /// Nothing more will come from this process.
    Left(usize, LeaveReason),
    /// Nothing more will come from any.
    Broken(String),
}

/// The recipient, the sender, one of the kinds below, and the contents.
type Packet = (usize, usize, u8, ByteBuf);
const HEARTBEAT: u8 = 0;
const MESSAGE: u8 = 1;
const FAILED: u8 = 2;
/// The contents are a place in [`LIMITS`].
const STOPPED: u8 = 3;
const LIMITS: [Limit; 4] = [Limit::Cancelled, Limit::Time, Limit::Memory, Limit::States];

impl LeaveReason {
    fn pack(&self) -> (u8, Vec<u8>) {
        match self {
            Self::Failed(text) => (FAILED, text.clone().into()),
            Self::Stopped(limit) => {
                let place = LIMITS.iter().position(|known| known == limit);
                (STOPPED, vec![place.unwrap_or(0) as u8])
            }
        }
    }

    fn unpack(kind: u8, contents: &[u8]) -> Self {
        match contents
            .first()
            .and_then(|&place| LIMITS.get(usize::from(place)))
        {
            Some(&limit) if kind == STOPPED => Self::Stopped(limit),
            _ => Self::Failed(String::from_utf8_lossy(contents).into()),
        }
    }
}

struct Transport<'a> {
    cluster: &'a Cluster,
    worker: Worker,
    input: InputHandleVec<u64, Packet>,
    arrived: Rc<RefCell<Vec<Packet>>>,
    last_sent: Instant,
    /// Whether this process has said that it leaves, after which it sends nothing.
    leaving: bool,
}

/// Executes `commands` and passes on `events` until every process has left, or a connection fails.
pub(super) fn serve(
    cluster: &Cluster,
    sockets: Vec<Option<TcpStream>>,
    commands: &Receiver<Command>,
    events: &Sender<Event>,
) -> io::Result<()> {
    let (report, failures) = channel();
    let connections = sockets.into_iter().enumerate().map(|(peer, socket)| {
        let connection = |socket| Connection::new(socket, peer, cluster.timeout, report.clone());
        socket.map(connection).transpose()
    });
    let connections = connections.collect::<io::Result<_>>()?;
    let hooks = Hooks::default();
    let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
    // Dropping the guard waits until all that was sent has left, so it outlives the worker.
    let (mut builders, _guard) =
        initialize_networking_from_sockets(local, connections, cluster.process, 1, hooks)?;
    let mut transport = Transport::new(cluster, Allocator::Tcp(builders.remove(0).build()));

    let mut present = cluster.hosts.len() - 1;
    while present > 0 || !transport.leaving {
        transport
            .worker
            .step_or_park(Some(POLL.min(cluster.timeout / 8)));
        commands
            .try_iter()
            .for_each(|command| transport.execute(command));
        for (_, from, kind, contents) in transport.arrived.take() {
            let item = match kind {
                HEARTBEAT => continue,
                MESSAGE => Event::Message(from, contents.into_vec()),
                _ => {
                    // No search can go on without a peer, and answering at once lets it exit.
                    let reason = LeaveReason::unpack(kind, &contents);
                    transport.execute(Command::Leave(reason.clone()));
                    present -= 1;
                    Event::Left(from, reason)
                }
            };
            // The search may have stopped listening.
            let _ = events.send(item);
        }
        if let Ok((peer, error)) = failures.try_recv() {
            let complaint = describe(cluster, peer, &error);
            transport.execute(Command::Leave(LeaveReason::Failed(complaint.clone())));
            let _ = events.send(Event::Broken(complaint));
            break;
        }
        if transport.last_sent.elapsed() >= cluster.timeout.min(Duration::from_secs(2)) / 8 {
            transport.broadcast(HEARTBEAT, &[]);
        }
    }
    for dataflow in transport.worker.installed_dataflows() {
        transport.worker.drop_dataflow(dataflow);
    }
    Ok(())
}

fn describe(cluster: &Cluster, peer: usize, error: &io::Error) -> String {
    let peer = cluster.name(peer);
    match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut => {
            format!("lost {peer}: it has been silent for {:?}", cluster.timeout)
        }
        ErrorKind::UnexpectedEof => format!("lost {peer}: it closed the connection"),
        _ => format!("lost {peer}: {error}"),
    }
}

impl<'a> Transport<'a> {
    fn new(cluster: &'a Cluster, allocator: Allocator) -> Self {
        // Without a clock, a worker spins while it waits.
        let mut worker = Worker::new(WorkerConfig::default(), allocator, Some(Instant::now()));
        let mut input = InputHandleVec::new();
        let arrived = Rc::new(RefCell::new(Vec::new()));
        let sink = Rc::clone(&arrived);
        worker.dataflow(|scope| {
            let route = Exchange::new(|packet: &Packet| packet.0 as u64);
            input
                .to_stream(scope)
                .sink(route, "deliver", move |(packets, _)| {
                    packets.for_each(|_, batch| sink.borrow_mut().append(batch));
                });
        });
        Self {
            cluster,
            worker,
            input,
            arrived,
            last_sent: Instant::now(),
            leaving: false,
        }
    }

    fn execute(&mut self, command: Command) {
        match command {
            Command::Send(messages) => self.send(MESSAGE, messages),
            Command::Leave(reason) => {
                let (kind, contents) = reason.pack();
                self.broadcast(kind, &contents);
                self.leaving = true;
            }
        }
    }

    fn broadcast(&mut self, kind: u8, contents: &[u8]) {
        let peers = (0..self.cluster.hosts.len()).filter(|&peer| peer != self.cluster.process);
        self.send(kind, peers.map(|peer| (peer, contents.to_vec())).collect());
    }

    fn send(&mut self, kind: u8, packets: Vec<(usize, Vec<u8>)>) {
        if self.leaving {
            return;
        }
        for (to, contents) in packets {
            self.input
                .send((to, self.cluster.process, kind, contents.into()));
        }
        // The end of an epoch is what flushes timely's buffers.
        self.input.advance_to(self.input.time() + 1);
        self.worker.step();
        self.last_sent = Instant::now();
    }
}
