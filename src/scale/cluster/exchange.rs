//! Rounds of messages, as the search's own thread sees them.

use std::collections::VecDeque;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use super::handshake::Handshake;
use super::hosts::Cluster;
use super::transport::{FAILED, MESSAGE, Packet, STOPPED, Transport, broadcast};
use crate::runtime::{Context, Error, Halt, Limit, Watch};
use crate::scale::identity::Identity;
use crate::scale::peers::{LONGEST_MESSAGE, Peers, garbled};
use crate::scale::record::{Share, put_numbers};

/// How often the limits are checked while waiting.
const POLL: Duration = Duration::from_millis(10);
/// What may stop a process, by its number in a packet.
const LIMITS: [Limit; 4] = [Limit::Cancelled, Limit::Time, Limit::Memory, Limit::States];

pub(crate) struct AllToAll {
    cluster: Cluster,
    /// The listener, which closes once all have joined, and then the transport.
    handshake: Option<Handshake>,
    transport: Option<Transport>,
    /// What has come from each process. It is at most one round ahead.
    inboxes: Vec<VecDeque<Packet>>,
    /// What is needed to tell the peers why this process left, since it is only dropped.
    limit: Option<Limit>,
    watch: Watch,
    state_limit: u64,
}

impl AllToAll {
    pub(crate) fn listen(cluster: Cluster, name: &str, state_limit: u64) -> Result<Self, Error> {
        Ok(Self {
            handshake: Some(Handshake::listen(&cluster, name)?),
            transport: None,
            inboxes: vec![VecDeque::new(); cluster.hosts.len()],
            cluster,
            limit: None,
            watch: Watch::default(),
            state_limit,
        })
    }

    /// Tells the peers why this process leaves, and waits until they have heard.
    fn leave(&mut self, kind: u8, contents: &[u8]) {
        if let Some(transport) = self.transport.take() {
            let contents = contents.get(..LONGEST_MESSAGE).unwrap_or(contents);
            transport.send(broadcast(&self.cluster, kind, contents));
            let _ = transport.thread.join();
        }
    }

    fn fail(&mut self, how: &str) {
        let complaint = format!("{} {how}", self.cluster.name(self.cluster.process));
        self.leave(FAILED, complaint.as_bytes());
    }
}

impl Peers for AllToAll {
    fn share(&self) -> Share {
        Share {
            process: self.cluster.process as u64,
            processes: self.cluster.hosts.len() as u64,
        }
    }

    fn join(
        &mut self,
        identity: &Identity,
        depth: u32,
        has_folder: bool,
        watch: &Watch,
    ) -> Result<(), Halt> {
        if let Some(handshake) = &mut self.handshake {
            // A message holds successors, and may hold a goal.
            let longest = LONGEST_MESSAGE + 2 * identity.shape().size;
            let transport =
                Transport::start(self.cluster.clone(), handshake.connect(watch)?, longest);
            let failure = |error| Error::Cluster(format!("cannot start the connections: {error}"));
            (self.handshake, self.transport) = (None, Some(transport.map_err(failure)?));
        }
        let terms = [
            depth.into(),
            has_folder.into(),
            identity.kind(),
            identity.width,
            identity.starts,
        ];
        let own = put_numbers([&terms, &identity.fingerprint[..]].concat());
        for (peer, theirs) in self
            .exchange(&mut |_| own.clone(), watch)?
            .iter()
            .enumerate()
        {
            let difference = match own.iter().zip(theirs).position(|(a, b)| a != b) {
                None => continue,
                Some(..8) => "has another cost bound or depth limit",
                Some(8..16) => "differs in whether it has a work folder",
                Some(16..40) => "runs another problem: its starts or kind of search differ",
                Some(_) => {
                    "runs another problem: some of its states have other successors or goals"
                }
            };
            return Err(Error::Cluster(format!("{} {difference}", self.cluster.name(peer))).into());
        }
        Ok(())
    }

    fn exchange(
        &mut self,
        message_to: &mut dyn FnMut(usize) -> Vec<u8>,
        watch: &Watch,
    ) -> Result<Vec<Vec<u8>>, Halt> {
        let (own, transport) = (
            self.cluster.process,
            self.transport.as_ref().ok_or_else(garbled)?,
        );
        if self.inboxes[own].is_empty() {
            let mut packet = |to| (to, own, MESSAGE, message_to(to).into());
            self.inboxes[own].push_back(packet(own));
            transport.send(self.cluster.peers().map(packet).collect());
        }
        for from in 0..self.inboxes.len() {
            while self.inboxes[from].is_empty() {
                match transport.incoming.recv_timeout(POLL) {
                    Ok(packet) => self.inboxes[packet.1].push_back(packet),
                    Err(RecvTimeoutError::Timeout) => watch.check()?,
                    Err(_) => return Err(garbled().into()),
                }
            }
            match &self.inboxes[from][0] {
                (.., MESSAGE, _) => {}
                (.., STOPPED, limit) => {
                    let limit = limit.first().and_then(|&at| LIMITS.get(usize::from(at)));
                    return Err((*limit.ok_or_else(garbled)?).into());
                }
                (.., complaint) => {
                    return Err(Error::Cluster(String::from_utf8_lossy(complaint).into()).into());
                }
            }
        }
        let packets = self.inboxes.iter_mut().filter_map(VecDeque::pop_front);
        Ok(packets.map(|packet| packet.3.into_vec()).collect())
    }

    fn note(&mut self, halt: Option<&Halt>, cx: &Context) {
        self.watch = Watch::new(cx.watch.deadline, cx.watch.cancel.clone(), None);
        match halt {
            Some(Halt::Limit(limit)) => self.limit = Some(*limit),
            // A run that failed may be kept for long, and the peers should not wait for that.
            Some(Halt::Error(error)) => self.fail(&format!("failed: {}", error.get())),
            _ => self.limit = (cx.expanded >= self.state_limit).then_some(Limit::States),
        }
    }
}

impl Drop for AllToAll {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.fail("panicked");
        }
        let limit = self.limit.or(self.watch.check().err());
        let number = LIMITS.iter().position(|&known| Some(known) == limit);
        self.leave(STOPPED, &[number.unwrap_or(0) as u8]);
    }
}
