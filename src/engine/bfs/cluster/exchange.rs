//! Rounds of messages, as the search's own thread sees them.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::handshake::connect;
use super::transport::{Command, Event, LeaveReason, serve};
use super::{Cluster, Terms};
use crate::runtime::{Error, Halt, Watch};

/// How often the limits are checked while waiting.
const POLL: Duration = Duration::from_millis(10);

/// What has come from one process. It is at most one round ahead.
#[derive(Default)]
struct Inbox {
    messages: VecDeque<Vec<u8>>,
    reason: Option<LeaveReason>,
}

pub(super) struct AllToAll {
    process: usize,
    inboxes: Vec<Inbox>,
    commands: Sender<Command>,
    events: Receiver<Event>,
    transport: JoinHandle<()>,
}

impl AllToAll {
    /// Waits for all the peers to join.
    pub(super) fn open(cluster: &Cluster, terms: Terms, watch: &Watch) -> Result<Self, Halt> {
        let sockets = connect(cluster, terms, watch)?;
        let ((commands, to_do), (tell, events)) = (channel(), channel());
        let own = cluster.clone();
        let unable = |error| format!("cannot start the cluster's connections: {error}");
        let transport = thread::Builder::new()
            .name("statesearch:transport".into())
            .spawn(move || {
                if let Err(error) = serve(&own, sockets, &to_do, &tell) {
                    let _ = tell.send(Event::Broken(unable(error)));
                }
            });
        Ok(Self {
            process: cluster.process,
            inboxes: cluster.hosts.iter().map(|_| Inbox::default()).collect(),
            commands,
            events,
            transport: transport.map_err(|error| Error::Cluster(unable(error)))?,
        })
    }

    fn command(&self, command: Command) {
        // If the transport has ended, the next wait says why.
        let _ = self.commands.send(command);
        self.transport.thread().unpark();
    }

    /// Sends this round's message to each process, this one included.
    pub(super) fn send(&mut self, message_to: impl FnMut(usize) -> Vec<u8>) {
        let mut messages: Vec<_> = (0..self.inboxes.len())
            .map(message_to)
            .enumerate()
            .collect();
        let (_, own) = messages.remove(self.process);
        self.inboxes[self.process].messages.push_back(own);
        self.command(Command::Send(messages));
    }

    /// Waits for this round's message from each process, and hands them to `read`. If either step
    /// meets a limit, the round stays open.
    pub(super) fn receive<T>(
        &mut self,
        watch: &Watch,
        read: impl FnOnce(&[&[u8]]) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        self.wait(watch)?;
        let messages: Vec<_> = self
            .inboxes
            .iter()
            .map(|from| &from.messages[0][..])
            .collect();
        let result = read(&messages)?;
        self.inboxes
            .iter_mut()
            .for_each(|from| drop(from.messages.pop_front()));
        Ok(result)
    }

    fn wait(&mut self, watch: &Watch) -> Result<(), Halt> {
        while let Some(awaited) = self.inboxes.iter().find(|from| from.messages.is_empty()) {
            let complaint = match &awaited.reason {
                Some(LeaveReason::Stopped(limit)) => return Err((*limit).into()),
                Some(LeaveReason::Failed(complaint)) => complaint.clone(),
                None => match self.events.recv_timeout(POLL) {
                    Ok(Event::Message(from, message)) => {
                        self.inboxes[from].messages.push_back(message);
                        continue;
                    }
                    Ok(Event::Left(from, reason)) => {
                        self.inboxes[from].reason = Some(reason);
                        continue;
                    }
                    Err(RecvTimeoutError::Timeout) => {
                        watch.check()?;
                        continue;
                    }
                    Ok(Event::Broken(complaint)) => complaint,
                    Err(RecvTimeoutError::Disconnected) => "a peer sent unreadable data".into(),
                },
            };
            return Err(Error::Cluster(complaint).into());
        }
        Ok(())
    }

    /// Tells the peers why this process leaves, and waits until they have heard.
    pub(super) fn close(self, reason: LeaveReason) {
        self.command(Command::Leave(reason));
        // A panic in the transport has already reached the search as an error.
        let _ = self.transport.join();
    }
}
