//! The transport: the thread that runs this process's timely worker.
//!
//! The dataflow only carries bytes, so the search itself may borrow its problem. And since this
//! thread never calls the problem, it keeps sending heartbeats however slow that is.

use std::io;
use std::net::TcpStream;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde_bytes::ByteBuf;
use timely::WorkerConfig;
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{Allocator, Hooks};
use timely::dataflow::InputHandleVec;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::Operator;
use timely::worker::Worker;
use web_time::Instant;

use super::connection::{Connection, Route};
use super::hosts::Cluster;

/// How soon a failed connection is noticed.
const POLL: Duration = Duration::from_millis(50);

/// The recipient, the sender, one of the kinds below, and the contents.
pub(super) type Packet = (usize, usize, u8, ByteBuf);
const HEARTBEAT: u8 = 0;
pub(super) const MESSAGE: u8 = 1;
/// These two are a process's last packet. The contents are a complaint, or the number of a limit.
pub(super) const FAILED: u8 = 2;
pub(super) const STOPPED: u8 = 3;

/// The same packet for each peer.
pub(super) fn broadcast(cluster: &Cluster, kind: u8, contents: &[u8]) -> Vec<Packet> {
    let packet = |peer| (peer, cluster.process, kind, contents.to_vec().into());
    cluster.peers().map(packet).collect()
}

pub(super) struct Transport {
    /// It ends when every peer has left or is lost.
    pub(super) thread: JoinHandle<()>,
    outgoing: Sender<Vec<Packet>>,
    pub(super) incoming: Receiver<Packet>,
}

impl Transport {
    /// Begins to carry packets of at most `longest` bytes.
    pub(super) fn start(
        cluster: Cluster,
        sockets: Vec<Option<TcpStream>>,
        longest: usize,
    ) -> io::Result<Self> {
        let (own, (deliver, arrived)) = (cluster.process, channel());
        let connections = sockets.into_iter().enumerate().map(|(peer, socket)| {
            let (deliver, name) = (deliver.clone(), cluster.name(peer));
            // A lost peer seems to have left with a complaint.
            let on_failure = Box::new(move |cause| {
                let complaint = format!("lost {name}: {cause}").into_bytes();
                let _ = deliver.send(vec![(own, peer, FAILED, complaint.into())]);
            });
            let route = Route {
                own: own as u64,
                longest,
                timeout: cluster.timeout,
                on_failure,
            };
            socket
                .map(|socket| Connection::new(socket, route.into()))
                .transpose()
        });
        let (connections, hooks) = (connections.collect::<io::Result<_>>()?, Hooks::default());
        let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (mut builders, guard) =
            initialize_networking_from_sockets(local, connections, own, 1, hooks)?;
        let ((outgoing, to_send), (received, incoming)) = (channel(), channel());
        let thread = thread::Builder::new().spawn(move || {
            let allocator = Allocator::Tcp(builders.remove(0).build());
            // Without a clock, a worker spins while it waits.
            let worker = Worker::new(WorkerConfig::default(), allocator, Some(Instant::now()));
            serve(&cluster, worker, (deliver, arrived), to_send, received);
            // This waits until all that was sent has left.
            drop(guard);
        })?;
        Ok(Self {
            thread,
            outgoing,
            incoming,
        })
    }

    pub(super) fn send(&self, packets: Vec<Packet>) {
        // If the thread has ended, the next wait says why.
        let _ = self.outgoing.send(packets);
        self.thread.thread().unpark();
    }
}

fn serve(
    cluster: &Cluster,
    mut worker: Worker,
    (deliver, arrived): (Sender<Vec<Packet>>, Receiver<Vec<Packet>>),
    outgoing: Receiver<Vec<Packet>>,
    incoming: Sender<Packet>,
) {
    let mut input = InputHandleVec::<u64, Packet>::new();
    worker.dataflow(|scope| {
        let route = Exchange::new(|packet: &Packet| packet.0 as u64);
        input
            .to_stream(scope)
            .sink(route, "deliver", move |(packets, _)| {
                packets.for_each(|_, batch| _ = deliver.send(std::mem::take(batch)));
            });
    });

    let (mut present, mut has_left) = (Vec::from_iter(cluster.peers()), false);
    let (mut last_sent, beat) = (
        Instant::now(),
        cluster.timeout.min(Duration::from_secs(2)) / 8,
    );
    while !present.is_empty() {
        worker.step_or_park(Some(POLL.min(beat)));
        let mut batches: Vec<_> = outgoing.try_iter().collect();
        for packet in arrived.try_iter().flatten() {
            let (_, from, kind, contents) = &packet;
            if *kind == HEARTBEAT || !present.contains(from) {
                continue;
            } else if *kind >= FAILED {
                // No search can go on without a peer, and answering at once lets it exit.
                batches.push(broadcast(cluster, *kind, contents));
                present.retain(|peer| peer != from);
            }
            // The search may have stopped listening.
            let _ = incoming.send(packet);
        }
        if last_sent.elapsed() >= beat {
            batches.push(broadcast(cluster, HEARTBEAT, &[]));
        }
        for mut batch in batches {
            if !has_left {
                has_left = batch.iter().any(|packet| packet.2 >= FAILED);
                input.send_batch(&mut batch);
                // The end of an epoch is what flushes timely's buffers.
                input.advance_to(input.time() + 1);
                worker.step();
                // That step may have delivered packets, so the next must not park.
                thread::current().unpark();
                last_sent = Instant::now();
            }
        }
    }
    for dataflow in worker.installed_dataflows() {
        worker.drop_dataflow(dataflow);
    }
}
