//! The thread that runs this process's timely worker.
//!
//! The dataflow only carries bytes, so the search itself may borrow its problem. And since this
//! thread never calls the problem, it keeps sending heartbeats however slow that is.

use std::cell::RefCell;
use std::io::{self, ErrorKind};
use std::net::TcpStream;
use std::rc::Rc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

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
use super::wire::Wire;
use crate::runtime::Limit;

/// How soon a failed wire is noticed.
const NAP: Duration = Duration::from_millis(50);

/// Why a process leaves. It matters only to a peer that still expects a letter.
#[derive(Clone)]
pub(super) enum Farewell {
    Stopped(Limit),
    Failed(String),
}

pub(super) enum Order {
    /// Send each letter to its process.
    Send(Vec<(usize, Vec<u8>)>),
    Leave(Farewell),
}

pub(super) enum News {
    Letter(usize, Vec<u8>),
    /// Nothing more will come from this process.
    Left(usize, Farewell),
    /// Nothing more will come from any.
    Broken(String),
}

/// The recipient, the sender, one of the kinds below, and the contents.
type Parcel = (usize, usize, u8, ByteBuf);
const HEARTBEAT: u8 = 0;
const LETTER: u8 = 1;
const FAILED: u8 = 2;
/// The contents are a place in [`LIMITS`].
const STOPPED: u8 = 3;
const LIMITS: [Limit; 4] = [Limit::Cancelled, Limit::Time, Limit::Memory, Limit::States];

impl Farewell {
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

struct Courier<'a> {
    cluster: &'a Cluster,
    worker: Worker,
    input: InputHandleVec<u64, Parcel>,
    arrived: Rc<RefCell<Vec<Parcel>>>,
    last_sent: Instant,
    /// Whether this process has said farewell, after which it sends nothing.
    leaving: bool,
}

/// Carries out `orders` and passes on `news` until every process has left, or a wire fails.
pub(super) fn serve(
    cluster: &Cluster,
    sockets: Vec<Option<TcpStream>>,
    orders: &Receiver<Order>,
    news: &Sender<News>,
) -> io::Result<()> {
    let (report, failures) = channel();
    let wires = sockets.into_iter().enumerate().map(|(peer, socket)| {
        let wire = |socket| Wire::new(socket, peer, cluster.timeout, report.clone());
        socket.map(wire).transpose()
    });
    let wires = wires.collect::<io::Result<_>>()?;
    let hooks = Hooks::default();
    let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
    // Dropping the guard waits until all that was sent has left, so it outlives the worker.
    let (mut builders, _guard) =
        initialize_networking_from_sockets(local, wires, cluster.process, 1, hooks)?;
    let mut courier = Courier::new(cluster, Allocator::Tcp(builders.remove(0).build()));

    let mut present = cluster.hosts.len() - 1;
    while present > 0 || !courier.leaving {
        courier
            .worker
            .step_or_park(Some(NAP.min(cluster.timeout / 8)));
        orders.try_iter().for_each(|order| courier.carry_out(order));
        for (_, from, kind, contents) in courier.arrived.take() {
            let item = match kind {
                HEARTBEAT => continue,
                LETTER => News::Letter(from, contents.into_vec()),
                _ => {
                    // No search can go on without a peer, and answering at once lets it exit.
                    let farewell = Farewell::unpack(kind, &contents);
                    courier.carry_out(Order::Leave(farewell.clone()));
                    present -= 1;
                    News::Left(from, farewell)
                }
            };
            // The search may have stopped listening.
            let _ = news.send(item);
        }
        if let Ok((peer, error)) = failures.try_recv() {
            let complaint = describe(cluster, peer, &error);
            courier.carry_out(Order::Leave(Farewell::Failed(complaint.clone())));
            let _ = news.send(News::Broken(complaint));
            break;
        }
        if courier.last_sent.elapsed() >= cluster.timeout.min(Duration::from_secs(2)) / 8 {
            courier.broadcast(HEARTBEAT, &[]);
        }
    }
    for dataflow in courier.worker.installed_dataflows() {
        courier.worker.drop_dataflow(dataflow);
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

impl<'a> Courier<'a> {
    fn new(cluster: &'a Cluster, allocator: Allocator) -> Self {
        // Without a clock, a worker spins while it waits.
        let mut worker = Worker::new(WorkerConfig::default(), allocator, Some(Instant::now()));
        let mut input = InputHandleVec::new();
        let arrived = Rc::new(RefCell::new(Vec::new()));
        let tray = Rc::clone(&arrived);
        worker.dataflow(|scope| {
            let route = Exchange::new(|parcel: &Parcel| parcel.0 as u64);
            input
                .to_stream(scope)
                .sink(route, "deliver", move |(parcels, _)| {
                    parcels.for_each(|_, batch| tray.borrow_mut().append(batch));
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

    fn carry_out(&mut self, order: Order) {
        match order {
            Order::Send(letters) => self.send(LETTER, letters),
            Order::Leave(farewell) => {
                let (kind, contents) = farewell.pack();
                self.broadcast(kind, &contents);
                self.leaving = true;
            }
        }
    }

    fn broadcast(&mut self, kind: u8, contents: &[u8]) {
        let peers = (0..self.cluster.hosts.len()).filter(|&peer| peer != self.cluster.process);
        self.send(kind, peers.map(|peer| (peer, contents.to_vec())).collect());
    }

    fn send(&mut self, kind: u8, parcels: Vec<(usize, Vec<u8>)>) {
        if self.leaving {
            return;
        }
        for (to, contents) in parcels {
            self.input
                .send((to, self.cluster.process, kind, contents.into()));
        }
        // The end of an epoch is what flushes timely's buffers.
        self.input.advance_to(self.input.time() + 1);
        self.worker.step();
        self.last_sent = Instant::now();
    }
}
